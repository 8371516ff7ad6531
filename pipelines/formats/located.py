"""What a reader gives for each document."""

from pathlib import Path
from typing import NamedTuple

from ..text.document import Document


class LocatedDocument(NamedTuple):
    """A document and the line at which it begins."""

    document: Document
    path: Path
    line: int
    has_words: bool  # False if the file gave raw text, so that the words are our own
    source: object = None  # the reader's own rows, which a writer of the same format keeps
