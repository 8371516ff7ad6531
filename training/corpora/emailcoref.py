"""Enron's mail threads (Dakle et al. 2020), which mark only people, organisations, places and files."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from ...pipelines.formats.documents import read_documents
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.text.document import Document
from .holding_out import train_or_dev
from .named import Download, find_files
from .splits import required_split

EMAILCOREF = Download("https://github.com/paragdakle/emailcoref", "Apache 2.0", "Dakle et al. 2020")


def read_emailcoref(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """Every tenth thread of the published training part is dev."""
    split = required_split(split)
    folder = "test" if split == "test" else "train"
    paths = find_files(data_dir, source, f"LREC/{folder}/*.conll", EMAILCOREF.address)
    if split != "test":
        paths = train_or_dev(paths, split)
    return [_in_lines(_without_groups(each)) for path in paths for each in read_documents(path, encoding=encoding)]


def _without_groups(document: Document) -> Document:
    """A *we* or a *you* for several people is in the cluster of each, and here a mention has one."""
    uses = Counter(span for cluster in document.clusters for span in set(cluster))
    clusters = (sorted({span for span in cluster if uses[span] == 1}) for cluster in document.clusters)
    return replace(document, clusters=sorted(filter(None, clusters)))


def _in_lines(document: Document) -> Document:
    """A line for each sentence, as nothing else ends a header or a greeting."""
    lines = [document.text[slice(*document.character_span(words))] for words in document.sentence_ranges]
    return replace(document, text="\n".join(lines))
