"""KoCoNovel (Kim et al. 2024): the characters of Korean stories. It measures a language that a model never saw."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import BaseModel

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.json_lines import read_records
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .holding_out import split_by_work
from .named import Download, find_files
from .splits import required_split

KOCONOVEL = Download("https://github.com/storidient/KoCoNovel", "CC BY-SA 4.0", "Kim et al. 2024")
_WRONG_OFFSETS = "42_Youth"


class _Chunk(BaseModel):
    doc_id: str
    text: str


class _Labels(BaseModel):
    doc_id: str
    reader_separate: list[list[tuple[int, int, str, str]]]  # what a reader knows so far, with a group as an entity


def read_koconovel(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """A document is one of the chunks in which the stories come."""
    if (split := required_split(split)) == "train":
        raise AnaphorError(f"{source} is kept for measuring a language that no model trained on; use dev or test")
    paths = find_files(data_dir, source, "jsonl/*/coref.jsonl", KOCONOVEL.address)
    paths = [path for path in paths if path.parent.name != _WRONG_OFFSETS]
    documents: list[Document] = []
    for path in split_by_work(paths, split, lambda path: path.parent.name):
        chunks = read_records(path.with_name("text.jsonl"), encoding, _Chunk.model_validate)
        documents += read_records(path, encoding, partial(_document, {each.doc_id: each.text for each in chunks}))
    return documents


def _document(texts: dict[str, str], values: object) -> Document:
    labels = _Labels.model_validate(values)
    if labels.doc_id not in texts:
        raise AnaphorError(f"text.jsonl has no chunk {labels.doc_id!r}")
    document = Document.from_text(texts[labels.doc_id])
    clusters = ({_whole_words(document, (start, end)) for start, end, *_ in each} for each in labels.reader_separate)
    return replace(document, clusters=sorted(map(sorted, clusters)), id=labels.doc_id)


def _whole_words(document: Document, span: Span) -> Span:
    """With their particles, as no rule here can cut those off."""
    first, end = document.word_range(span)
    if first >= end:
        raise AnaphorError(f"the chunk has no words from {span[0]} to {span[1]}")
    return document.character_span((first, end))
