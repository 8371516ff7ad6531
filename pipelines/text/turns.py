"""Finds who speaks in a transcript or a chat, from lines that open with a name."""

from bisect import bisect_right

from .document import Document


def speakers_of(document: Document) -> list[str]:
    """One for each sentence: those that were given, or else those of the text's turns, if it has two or more."""
    if document.speakers:
        return document.speakers
    turns = list(document.language.turn_pattern.finditer(document.text))
    if len(turns) < 2:
        return []
    names = ["", *(turn["name"].casefold() for turn in turns)]
    starts = [turn.start() for turn in turns]
    return [names[bisect_right(starts, document.words[first][0])] for first in document.sentence_starts]
