"""Finds who speaks in a transcript or a chat: from given speakers, or from lines that open with a name."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import regex

from .document import Document, Turn
from .spans import Span

_LONGEST_MEAN_TURN = 600  # words; a book has a few lines that open with a word and a colon
_TURNS_PER_SECTION = 2  # at least, of speakers who come back
_LONGEST_PREAMBLE = 30  # words before the first turn, where no speaker comes back


def speakers_of(document: Document) -> list[str]:
    """One for each sentence: those that were given, or else those of the text's turns, if it has two or more."""
    if document.speakers:
        return document.speakers
    labels = _labels(document)
    return _by_sentence(document, [(label.start(), label["name"].casefold()) for label in labels]) if labels else []


def turns_of(document: Document) -> list[Turn]:
    """Only where the speakers are sure: a form or a mail also has lines that open with a word and a colon."""
    if document.turns is not None:
        return document.turns
    if any(document.speakers):
        return _turns_of_given_speakers(document)
    labels = _labels(document)
    ends = [*(label.start() for label in labels[1:]), len(document.text)]
    turns = [
        Turn(label["name"], label.span("name"), (label.end(), end))
        for label, end in zip(labels, ends, strict=False)
        if label["name"].lower() not in document.language.field_labels
    ]
    if len(turns) < max(2, len(labels) / 2) or len(document.words) > _LONGEST_MEAN_TURN * len(turns):
        return []
    has_returning_speaker = len({turn.speaker for turn in turns}) < len(turns)
    preamble, _ = document.word_range(turns[0].content)
    return turns if has_returning_speaker or preamble <= _LONGEST_PREAMBLE else []


def among_headings(turns: list[Turn], headings: Sequence[Span], code: Sequence[Span]) -> list[Turn]:
    """A manual's lines open with `--option:` or *Default:*. Where sections follow, two speakers must come back."""
    starts_of_code = {start for start, _ in code}
    spoken = [turn for turn in turns if not turn.label or turn.label[0] not in starts_of_code]
    if len(spoken) <= len(turns) / 2:
        return []
    has_sections = any(end > spoken[0].content[0] for _, end in headings)
    returning = [count for count in Counter(turn.speaker for turn in spoken).values() if count > 1]
    return (
        [] if has_sections and (len(returning) < 2 or sum(returning) < _TURNS_PER_SECTION * len(headings)) else spoken
    )


def with_turns(document: Document, turns: list[Turn]) -> Document:
    """Each turn opens a sentence."""
    openings = [((turn.label or turn.content)[0], turn.speaker) for turn in turns]
    first_words = {document.word_range((start, start))[0] for start, _ in openings} - {len(document.words)}
    document = replace(document, sentence_starts=sorted({*document.sentence_starts, *first_words}))
    return replace(document, speakers=_by_sentence(document, openings), turns=turns)


def _labels(document: Document) -> list[regex.Match[str]]:
    labels = list(document.language.turn_pattern.finditer(document.text))
    return labels if len(labels) > 1 else []


def _by_sentence(document: Document, openings: list[tuple[int, str]]) -> list[str]:
    names = ["", *(name for _, name in openings)]
    starts = [start for start, _ in openings]
    return [names[bisect_right(starts, document.words[first][0])] for first in document.sentence_starts]


def _turns_of_given_speakers(document: Document) -> list[Turn]:
    turns = []
    spoken = zip(document.speakers, document.sentence_ranges, strict=True)
    for speaker, run in groupby(spoken, key=lambda each: each[0]):
        sentences = [words for _, words in run]
        if any(map(str.isalnum, speaker)):  # corpora write "-" for no one
            turns.append(Turn(speaker, None, document.character_span((sentences[0][0], sentences[-1][1]))))
    return turns
