"""Time and peak memory on LitBank's texts joined into one, and what joining and reading in parts cost in accuracy.

python benchmarks/books.py --texts 10 --data-dir corpora    # each size in a process of its own
python benchmarks/books.py --texts 500 --data-dir corpora   # they repeat after 100
python benchmarks/books.py --split dev --data-dir corpora
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from itertools import cycle, islice

from common import add_model_options, describe_peak_memory, load_coreference, timed

from anaphor import CoreferencePipeline, Document
from anaphor.checkpoints import DEFAULT_MODEL
from anaphor.configuration.span import SMALLEST_PART
from anaphor.pipelines.entities.results import spans_of
from anaphor.training.corpora.sources import read_corpus
from anaphor.training.evaluation import read_labelled
from anaphor.training.metrics import score_clusters
from anaphor.training.recipe import SPLITS


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, DEFAULT_MODEL)
    job = parser.add_mutually_exclusive_group(required=True)
    job.add_argument("--texts", type=int, help="joins so many")
    job.add_argument("--split", choices=SPLITS, help="scores it joined, whole, and in the smallest parts")
    arguments = parser.parse_args()
    coref = load_coreference(arguments)
    if arguments.texts:
        measure(coref, arguments)
    else:
        compare(coref, arguments)


def measure(coref: CoreferencePipeline, arguments: Namespace) -> None:
    documents = [each for split in SPLITS for each in read_corpus("litbank", split, data_dir=arguments.data_dir)]
    documents = list(islice(cycle(documents), arguments.texts))
    text = "\n\n".join(each.text for each in documents)
    words = sum(len(each.words) for each in documents)
    coref("A first call sets things up.")
    result, time = timed(lambda: coref(text))
    last = max(cluster["mentions"][-1]["end"] for cluster in result["clusters"])
    print(f"{words:,} words: {time:.1f} s; {describe_peak_memory()}")
    print(f"the last mention ends {len(text) - last:,} characters before the text does")


def compare(coref: CoreferencePipeline, arguments: Namespace) -> None:
    corpus = read_labelled("litbank", arguments.split, arguments.data_dir, "utf-8")
    print(f"joined into one: CoNLL F1 {100 * joined_score(coref, corpus.documents):.1f}")
    longest = max(len(each.words) for each in corpus.documents)
    for size in (longest, SMALLEST_PART):
        coref.model.config.update({"words_per_part": size})
        scores = corpus.score(corpus.predict(coref, corpus.documents))
        print(f"parts of {size:,} words: CoNLL F1 {100 * scores['conll']:.1f} ({corpus.conditions})")


def joined_score(coref: CoreferencePipeline, documents: Sequence[Document]) -> float:
    """Nothing marks the seams, and any link across one is wrong."""
    sentences = []
    keys = []
    offset = 0
    for document in documents:
        forms = document.forms
        sentences += [forms[first:end] for first, end in document.sentence_ranges]
        keys += [[(offset + start, offset + end) for start, end in cluster] for cluster in document.clusters]
        offset += len(document.text) + 1
    result = coref({"sentences": sentences}, scheme="litbank", singletons=True)
    return score_clusters([keys], [spans_of(result)])["conll"]


if __name__ == "__main__":
    main()
