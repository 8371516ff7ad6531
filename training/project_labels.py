"""Makes the corpus `projected_zh`: a model labels NTREX's English, and the labels go over to its Chinese.

python -m anaphor.training.project_labels --output training/corpora/excerpt_labels/projected_zh/ntrex_zh.jsonl
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer, pipeline

from ..checkpoints import checkpoint
from ..pipelines.command_line import Parser, add_data_dir_option, run_command
from ..pipelines.formats.files import DEFAULT_ENCODING
from ..pipelines.text.document import Document
from ..pipelines.text.spans import Span
from .corpora.excerpts import PARAGRAPH_BREAK, excerpt_line
from .corpora.ntrex import CHINESE, ENGLISH, read_ntrex
from .projection import mentions
from .projection.alignment import SentencePair, word_vectors
from .projection.boundaries import in_words
from .projection.cutting import clusters_of, sound_runs

_TEACHER = "span-large-en"
_ENCODER = "google-bert/bert-base-multilingual-cased"
_LAYER = 8  # SimAlign's choice
_SEGMENTER = "FacebookAI/xlm-roberta-base"  # its pieces are mostly Chinese words, and the encoder's are characters


class Aligner:
    def __init__(self) -> None:
        self.segmenter = AutoTokenizer.from_pretrained(_SEGMENTER)
        self.tokenizer = AutoTokenizer.from_pretrained(_ENCODER)
        self.encoder = AutoModel.from_pretrained(_ENCODER, num_hidden_layers=_LAYER).eval()

    def pairs(self, english: list[str], translations: list[list[str]]) -> Iterator[list[SentencePair]]:
        """For each translation of a document."""
        sources = [Document.from_text(sentence, mentions.ENGLISH) for sentence in english]
        vectors = list(map(self._vectors, sources))
        for translation in translations:
            yield [
                SentencePair(source, target, own @ self._vectors(target).T)
                for source, own, target in zip(sources, vectors, map(self._segmented, translation), strict=True)
            ]

    def _segmented(self, sentence: str) -> Document:
        pieces = self.segmenter(sentence, add_special_tokens=False, return_offsets_mapping=True)
        return in_words(sentence, pieces["offset_mapping"])

    @torch.inference_mode()
    def _vectors(self, sentence: Document) -> np.ndarray:
        inputs = self.tokenizer(sentence.text, truncation=True, return_offsets_mapping=True, return_tensors="pt")
        tokens = inputs.pop("offset_mapping")[0, 1:-1].tolist()
        return word_vectors(sentence, tokens, self.encoder(**inputs).last_hidden_state[0, 1:-1].numpy())


def excerpt_lines(pairs: list[SentencePair], clusters: list[list[Span]], work: int) -> Iterator[str]:
    for run in sound_runs(mentions.labelled_sentences(pairs, clusters)):
        yield excerpt_line([sentence.pair.target.text for sentence in run], clusters_of(run), work)


def project(data_dir: str | None, output: Path) -> None:
    versions = [read_ntrex(version, data_dir, DEFAULT_ENCODING) for version in (ENGLISH, *CHINESE)]
    teacher = pipeline("coreference", model=checkpoint(_TEACHER))  # type: ignore[call-overload]
    aligner = Aligner()
    lines: list[str] = []
    for work, (english, *translations) in enumerate(tqdm(list(zip(*versions, strict=True)), disable=None), 1):
        found = teacher(PARAGRAPH_BREAK.join(english), scheme="ontonotes")["clusters"]
        clusters = [[(mention["start"], mention["end"]) for mention in cluster["mentions"]] for cluster in found]
        for pairs in aligner.pairs(english, translations):
            lines += excerpt_lines(pairs, clusters, work)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_text("".join(lines), encoding="utf-8")
    print(f"{output}: {len(lines):,} excerpts")


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(description="Projects a model's labels of English news onto its Chinese translations.")
    add_data_dir_option(parser)
    parser.add_argument("--output", required=True, type=Path, help="gets the labels, as JSON lines")
    arguments = parser.parse_args(argv)
    return run_command(lambda: project(arguments.data_dir, arguments.output))


if __name__ == "__main__":
    sys.exit(main())
