"""Finds the columns of the word and the speaker. CoNLL's relatives agree only that the brackets come last."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

Row = list[str]
Sentence = list[Row]

BLANKS = ("", "-", "_")
# As in CoNLL-2012, whose rows open with the document, its part and the word's number.
_USUAL_WORD_COLUMN = 3
_USUAL_SPEAKER_COLUMN = 9
_NAME_BRACKETS = re.compile(r"\(\w+\*\)?|\*\)")  # `(PERSON*` and `*)`
_LEAST_SHARE_OF_NUMBERS = 0.9


class Columns(NamedTuple):
    word: int
    speaker: int | None


def split_columns(line: str) -> Row:
    line = line.strip()
    return re.split(r" *\t *" if "\t" in line else " +", line)


def find_columns(sentences: Sequence[Sentence], width: int) -> Columns:
    """From what the rows hold. `width` is that of the widest, as a last column may be empty."""
    word = _word_column(sentences, width)
    has_speakers = word == _USUAL_WORD_COLUMN and width > _USUAL_SPEAKER_COLUMN + 1
    # Without the columns of predicates, the named entities may stand there.
    if has_speakers and not any(map(_NAME_BRACKETS.fullmatch, _cells(sentences, _USUAL_SPEAKER_COLUMN))):
        return Columns(word, _USUAL_SPEAKER_COLUMN)
    return Columns(word, None)


def _word_column(sentences: Sequence[Sentence], width: int) -> int:
    """The first whose cells change from row to row, unlike a document's or a speaker's name, and are not numbers."""
    usual = max(0, min(_USUAL_WORD_COLUMN, width - 2))
    are_numbers = [_holds_numbers(_cells(sentences, column)) for column in range(width - 1)]
    candidates = (column for column in range(width - 1) if not are_numbers[column] and _changes(sentences, column))
    first = next(candidates, usual)
    if first > usual and are_numbers[1 : usual + 1] == [True, True, False]:
        return usual  # CoNLL-2012 with its words masked, as in OntoNotes' skeleton files
    if first < usual and not are_numbers[usual] and _variety(sentences, usual) > 2 * _variety(sentences, first):
        return usual  # tags before the words
    return first


def _cells(sentences: Sequence[Sentence], column: int) -> list[str]:
    return [row[column] for sentence in sentences for row in sentence if column < len(row)]


def _holds_numbers(cells: list[str]) -> bool:
    """Counts, offsets, and ids such as `3-4` or `s1_t2`."""
    return sum(cell[-1:].isdigit() for cell in cells) >= _LEAST_SHARE_OF_NUMBERS * len(cells)


def _changes(sentences: Sequence[Sentence], column: int) -> bool:
    differs = [one != other for sentence in sentences for one, other in pairwise(_cells([sentence], column))]
    return 2 * sum(differs) > len(differs)


def _variety(sentences: Sequence[Sentence], column: int) -> int:
    return len(set(_cells(sentences, column)))
