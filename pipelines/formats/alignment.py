"""Prepares a document for the formats that give mentions in words, not in characters."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import pairwise

from ...configuration.errors import AnaphorError
from ..text.document import Document
from ..text.spans import Span

_CELL = re.compile(r"\S+(?:[ \u00a0\u202f]\S+)*")  # what one column can hold: no tab, break or outer space


def align_words(document: Document) -> Document:
    """Splits words wherever a mention starts or ends inside one, so that no mention has to move."""
    mentions = [span for spans in document.clusters for span in spans]
    cuts = sorted({offset for span in mentions for offset in span})
    words: list[Span] = []
    first_piece = []
    for start, end in document.words:
        first_piece.append(len(words))
        for piece in pairwise([start, *cuts[bisect_right(cuts, start) : bisect_left(cuts, end)], end]):
            words += [cell.span() for cell in _CELL.finditer(document.text, *piece)]
        if len(words) == first_piece[-1]:
            raise unwritable(document, f"word {len(first_piece) - 1} is blank")
    aligned = replace(document, words=words, sentence_starts=[first_piece[i] for i in document.sentence_starts])
    check_alignment(aligned, len(words))
    return aligned


def check_alignment(document: Document, row_count: int) -> None:
    """Refuses a document that cannot be written, as it is, into so many rows of one word each."""
    if len(document.words) != row_count:
        raise unwritable(document, f"it has {len(document.words)} words, and its source has {row_count}")
    starts = {start for start, _ in document.words}
    ends = {end for _, end in document.words}
    for start, end in (span for spans in document.clusters for span in spans):
        if start not in starts or end not in ends or start >= end:
            cause = f"mention [{start}, {end}] ({document.text[start:end]!r}) starts or ends between words"
            raise unwritable(document, f"{cause}; use jsonl")


def sentence_speakers(document: Document) -> list[str]:
    """One speaker for each sentence, fit for a column; empty where unknown."""
    return [one_line(speaker) for speaker in document.speakers] or [""] * len(document.sentence_starts)


def one_line(name: str) -> str:
    return " ".join(name.split())


def unwritable(document: Document, cause: str) -> AnaphorError:
    return AnaphorError(f"cannot write document {document.id or document.text[:30]!r}: {cause}")
