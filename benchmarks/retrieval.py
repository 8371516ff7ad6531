"""How often a question finds the sentence that answers it, among sentences that are raw or stand alone.

python benchmarks/retrieval.py --data-dir corpora --runtime onnx [--retrievers bm25]
"""

import re
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np
import torch
from common import add_model_options, load_coreference
from scipy.sparse import csr_array
from transformers import AutoModel, AutoTokenizer

from anaphor import CoreferencePipeline
from anaphor.checkpoints import DEFAULT_MODEL
from anaphor.pipelines.command_line import run_command
from anaphor.training.corpora.questions import Question, read_question_split

SPLITS = {"squad": "dev", "xquad": "test"}
ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
TOP = 5
SATURATION = 1.2  # BM25's k1
LENGTH_WEIGHT = 0.75  # and its b
RESAMPLES = 10_000
BATCH_SIZE = 64

Retriever = Callable[[Sequence[str], Sequence[str]], np.ndarray]  # questions, chunks -> [questions, chunks] scores


class Collection(NamedTuple):
    chunks: dict[str, list[str]]  # each sentence, by the form that it is indexed in
    questions: list[str]
    answers: np.ndarray  # [questions] the sentence in which the answer starts
    articles: np.ndarray  # [questions]


def collect(articles: list[list[Question]], coref: CoreferencePipeline) -> Collection:
    """Each article is resolved whole, and without its title."""
    titles: list[str] = []
    raw: list[str] = []
    resolved: list[str] = []
    answers = []
    for questions in articles:
        passages = list(dict.fromkeys(question.passage for question in questions))
        offsets = dict(zip(passages, accumulate((len(each) + 2 for each in passages), initial=0), strict=False))
        result = coref("\n\n".join(passages), chunks="sentences")
        ends = [chunk["end"] for chunk in result["chunks"]]
        starts = [offsets[question.passage] + question.answers[0][0] for question in questions]
        answers += (len(raw) + np.searchsorted(ends, starts, side="right")).tolist()
        titles += [unquote(questions[0].title).replace("_", " ")] * len(ends)
        raw += [result["text"][chunk["start"] : chunk["end"]] for chunk in result["chunks"]]
        resolved += [chunk["resolved_text"] for chunk in result["chunks"]]

    def titled(chunks: list[str]) -> list[str]:
        return [f"{title}: {chunk}" for title, chunk in zip(titles, chunks, strict=True)]

    chunks = {"raw": raw, "title": titled(raw), "resolved": resolved, "both": titled(resolved)}
    asked = [question for questions in articles for question in questions]
    numbers = np.array([question.article for question in asked])
    return Collection(chunks, [question.text for question in asked], np.array(answers), numbers)


def bm25(questions: Sequence[str], chunks: Sequence[str]) -> np.ndarray:
    """As Lucene has it, over words in lower case, with no stems and no stop list."""
    columns: dict[str, int] = {}
    counts = [Counter(re.findall(r"\w+", text.lower())) for text in [*chunks, *questions]]
    cells = [
        (row, columns.setdefault(word, len(columns)), count)
        for row, own in enumerate(counts)
        for word, count in own.items()
    ]
    rows, words, values = np.array(cells).T
    table = csr_array((values.astype(np.float32), (rows, words)), shape=(len(counts), len(columns)))
    weights = table[: len(chunks)].tocoo()
    lengths = weights.sum(axis=1)
    holders = np.bincount(weights.col, minlength=len(columns))
    rarity = np.log(1 + (len(chunks) - holders + 0.5) / (holders + 0.5))
    damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths / lengths.mean())
    weights.data = rarity[weights.col] * weights.data / (weights.data + damping[weights.row])
    return (table[len(chunks) :] @ weights.T).toarray()


class MiniLm:
    """Cosines of mean-pooled vectors. A text that several forms share is encoded once."""

    def __init__(self) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(ENCODER)
        self.model = AutoModel.from_pretrained(ENCODER).eval()
        self.vectors: dict[str, np.ndarray] = {}

    def __call__(self, questions: Sequence[str], chunks: Sequence[str]) -> np.ndarray:
        new = sorted({*questions, *chunks} - self.vectors.keys(), key=lambda text: (len(text), text))
        for first in range(0, len(new), BATCH_SIZE):
            texts = new[first : first + BATCH_SIZE]
            self.vectors |= zip(texts, self._encoded(texts), strict=True)
        asked, indexed = (np.stack([self.vectors[text] for text in texts]) for texts in (questions, chunks))
        return asked @ indexed.T

    @torch.inference_mode()
    def _encoded(self, texts: list[str]) -> np.ndarray:
        tokens = self.tokenizer(texts, padding=True, truncation=True, max_length=256, return_tensors="pt")
        states = self.model(**tokens).last_hidden_state  # [texts, tokens, size]
        sums = (states * tokens["attention_mask"][..., None]).sum(dim=1)
        return torch.nn.functional.normalize(sums).numpy()


@cache
def retriever_named(name: str) -> Retriever:
    return bm25 if name == "bm25" else MiniLm()


def hits(scores: np.ndarray, answers: np.ndarray) -> np.ndarray:
    """[questions] Whether the answer's sentence is among the best. A tie counts against it."""
    own = scores[np.arange(len(answers)), answers]
    return (scores >= own[:, None]).sum(axis=1) <= TOP


def gain(after: np.ndarray, before: np.ndarray, articles: np.ndarray) -> str:
    """With a paired bootstrap's 95% interval. It draws articles, as one's questions share its names."""
    _, groups, sizes = np.unique(articles, return_inverse=True, return_counts=True)
    totals = np.bincount(groups, weights=after.astype(int) - before)
    draws = np.random.default_rng(0).integers(len(sizes), size=(RESAMPLES, len(sizes)))
    low, high = np.percentile(100 * totals[draws].sum(axis=1) / sizes[draws].sum(axis=1), [2.5, 97.5])
    return f"{100 * totals.sum() / sizes.sum():+.1f} ({low:+.1f} to {high:+.1f})"


def table_row(corpus: str, retriever: str, collection: Collection) -> str:
    retrieve = retriever_named(retriever)
    found = {
        form: hits(retrieve(collection.questions, chunks), collection.answers)
        for form, chunks in collection.chunks.items()
    }
    recalls = [f"{100 * own.mean():.1f}" for own in found.values()]
    pairs = [("resolved", "raw"), ("both", "title")]
    gains = [gain(found[after], found[before], collection.articles) for after, before in pairs]
    sizes = [f"{len(collection.questions):,}", f"{len(collection.chunks['raw']):,}"]
    return f"| {' | '.join([corpus, *sizes, retriever, *recalls, *gains])} |"


def report(arguments: Namespace) -> None:
    coref = load_coreference(arguments)
    forms = "raw | title | resolved | both | resolved over raw | both over title"
    print(f"| corpus | questions | sentences | retriever | {forms} |\n{'| --- ' * 10}|")
    for corpus in arguments.corpora:
        questions = read_question_split(corpus, SPLITS[corpus], arguments.data_dir)
        answered = (question for question in questions if question.answers)
        articles = [list(own) for _, own in groupby(answered, key=lambda question: question.article)]
        collection = collect(articles[:: arguments.every], coref)
        for retriever in arguments.retrievers:
            print(table_row(corpus, retriever, collection), flush=True)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", nargs="+", choices=SPLITS, default=list(SPLITS))
    parser.add_argument("--retrievers", nargs="+", choices=["bm25", "minilm"], default=["bm25", "minilm"])
    add_model_options(parser, DEFAULT_MODEL)
    arguments = parser.parse_args()
    return run_command(lambda: report(arguments))


if __name__ == "__main__":
    raise SystemExit(main())
