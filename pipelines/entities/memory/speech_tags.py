"""Finds quotations, and the mentions in tags such as *said Ana* and *she asked Bo*."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ....modeling.batch import WordBounds
from ...languages.base import Language
from ...languages.wording import Wording
from ...text.document import Document
from ...text.quotations import quotation_ranges
from ...text.segmentation import starts_paragraph

_TAG_REACH = 8  # words between a quotation and its verb
_PAUSES = frozenset(["", ",", ";", ":", "--", "—", "...", "…", "!"])


class Quotation(NamedTuple):
    first: int  # word
    end: int
    turn: int  # equal for the quotations of one paragraph, which have one speaker
    reach: range  # the words in which its tag may lie


class SpeechTag(NamedTuple):
    speaker: WordBounds
    listener: WordBounds | None


def quotations_in(document: Document) -> list[Quotation]:
    ranges = quotation_ranges(document)
    has_paragraphs = "\n" in document.text
    quotations = []
    turn = 0
    for index, (first, end) in enumerate(ranges):
        previous_end = ranges[index - 1][1] if index else 0
        next_first = ranges[index + 1][0] if index + 1 < len(ranges) else len(document.words)
        if has_paragraphs:
            turn += any(starts_paragraph(document.text, document.words, at) for at in range(previous_end, first + 1))
        else:  # only a tag may interrupt a turn
            turn += not 0 < first - previous_end <= _TAG_REACH
        reach = range(max(previous_end, first - _TAG_REACH), min(next_first, end + _TAG_REACH))
        quotations.append(Quotation(first, end, turn, reach))
    return quotations


def is_set_off(wording: Wording, words: WordBounds, language: Language) -> bool:
    """As a vocative is: *Ana, come here*, or *Thanks, Ana.*"""
    before = wording.form_before(words.first).lower()
    after = wording.form_after(words.last)
    is_opened = before in language.greetings or before in language.quotation_marks or before in _PAUSES
    is_closed = after in _PAUSES or after in language.sentence_marks.full_stops
    # Between commas, it may be an apposition or in a list: "my sister, Ana, and Bo".
    is_listed = after == "," and wording.form_after(words.last + 1) in language.conjunctions
    return is_opened and is_closed and not is_listed


class SpeechTagFinder:
    """`mentions` are those outside quotations."""

    def __init__(self, document: Document, wording: Wording, mentions: Iterable[WordBounds]) -> None:
        self.document = document
        self.wording = wording
        self.closing_marks = set(document.language.quotation_marks.values())
        ordered = sorted(mentions)
        # The longest wins: "his wife", not "his".
        self.by_first = {each.first: each for each in ordered}
        self.by_last = {each.last: each for each in reversed(ordered)}

    def tag_of(self, quotation: Quotation) -> SpeechTag | None:
        sides = []
        if self.wording.form(quotation.first - 1) in (",", ":"):
            sides.append(range(quotation.first - 1, quotation.reach.start - 1, -1))
        full_stop = quotation.end - 2
        if self.wording.form(full_stop) != ".":  # or what follows is a sentence of its own
            sides.append(range(quotation.end, quotation.reach.stop))
        tags = (self._tag_at(verb) for side in sides for verb in self._verbs_in(side))
        return next(filter(None, tags), None)

    def _verbs_in(self, words: range) -> Iterator[int]:
        """Up to the end of a sentence or a paragraph."""
        document = self.document
        for word in words:
            form = self.wording.form(word)
            crossed = word if words.step > 0 else word + 1
            if form in document.language.sentence_marks.full_stops:
                return
            if starts_paragraph(document.text, document.words, crossed):
                return
            if form in document.language.speech_verbs:
                yield word

    def _tag_at(self, verb: int) -> SpeechTag | None:
        following = self.by_first.get(verb + 1)
        if self.wording.form(verb - 1) in self.closing_marks:  # "Yes," said Ana
            return SpeechTag(following, None) if following else None
        speaker = self.by_last.get(verb - 1) or self.by_last.get(verb - 2)  # an adverb may come between
        return SpeechTag(speaker, following) if speaker else None
