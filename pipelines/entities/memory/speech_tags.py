"""Finds quotations, and the mentions in tags such as *said Ana* and *she asked Bo*."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ....modeling.batch import WordBounds
from ...languages.base import Language
from ...languages.wording import Wording
from ...text.document import Document
from ...text.segmentation import starts_paragraph
from ...text.spans import WordRange

_TAG_REACH = 8  # words between a quotation and its verb
_MOST_QUOTATIONS_IN_A_PARAGRAPH = 6  # on average
_CLOSING_MARKS = "\"'”’»"
_OPENING_MARKS = "\"'“‘«`「『"
_PAUSES = frozenset(["", ",", ";", ":", "--", "—", "...", "…", "!", *"，；：", "……", "——"])


class Quotation(NamedTuple):
    first: int  # word
    end: int
    paragraph: range  # of words
    reach: range  # the words in which its tag may lie
    is_closed: bool  # a speech of several paragraphs closes only its last


class SpeechTag(NamedTuple):
    speaker: WordBounds
    listener: WordBounds | None


def quotations_in(document: Document) -> list[Quotation]:
    ranges = document.quotations
    paragraph_starts = [*_paragraph_starts(document, ranges), len(document.words)] if ranges else []
    quotations = []
    for index, (first, end) in enumerate(ranges):
        previous_end = ranges[index - 1][1] if index else 0
        next_first = ranges[index + 1][0] if index + 1 < len(ranges) else len(document.words)
        following = bisect_right(paragraph_starts, first)
        paragraph = range(paragraph_starts[following - 1], paragraph_starts[following])
        reach = range(max(previous_end, first - _TAG_REACH), min(next_first, end + _TAG_REACH))
        last = document.wording.form(end - 1)
        is_closed = not last.strip(_CLOSING_MARKS) or last in document.language.quotation_marks.values()
        quotations.append(Quotation(first, end, paragraph, reach, is_closed))
    return quotations


def _paragraph_starts(document: Document, quotations: list[WordRange]) -> list[int]:
    """Where no blank lines part them, line ends do. Without those, only a tag may interrupt a paragraph's speech."""
    text = document.text
    words = document.words
    starts = [word for word in document.sentence_starts if starts_paragraph(text, words, word)]
    if len(starts) * _MOST_QUOTATIONS_IN_A_PARAGRAPH > len(quotations) and len(starts) > 1:
        return starts
    line_starts = [word for word in document.sentence_starts[1:] if "\n" in text[words[word - 1][1] : words[word][0]]]
    if line_starts:
        return [0, *line_starts]
    sentence_starts = document.sentence_starts
    starts = [0]
    for (_, previous_end), (first, _) in pairwise(quotations):
        if not 0 < first - previous_end <= _TAG_REACH:
            starts.append(max(previous_end, sentence_starts[bisect_right(sentence_starts, first) - 1]))
    return starts


def is_set_off(wording: Wording, words: WordBounds, language: Language) -> bool:
    """As a vocative is: *Ana, come here*, or *Thanks, Ana.*"""
    before = wording.form_before(words.first).lower()
    after = wording.form_after(words.last)
    is_opened = before in language.greetings or before in _PAUSES or before[0] in _OPENING_MARKS
    is_opened = is_opened or before in language.clause_openers
    is_closed = after in _PAUSES or after in language.sentence_marks.full_stops
    # Between commas, it may be an apposition or in a list: "my sister, Ana, and Bo".
    is_listed = after == "," and wording.form_after(words.last + 1) in language.conjunctions
    return is_opened and is_closed and not is_listed


class SpeechTagFinder:
    """`mentions` are those outside quotations."""

    def __init__(self, document: Document, mentions: Iterable[WordBounds]) -> None:
        self.document = document
        self.wording = document.wording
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
        if (subject := self.document.language.subject_of(self.wording, verb)) is not None:
            found = (self.by_first if subject > verb else self.by_last).get(subject)
            return SpeechTag(found, self._listener_at(max(verb, found.last) + 1)) if found else None
        following = self.by_first.get(verb + 1)
        if not self.wording.form(verb - 1).strip(_CLOSING_MARKS + ","):  # "Yes," said Ana
            return SpeechTag(following, self._listener_at(following.last + 1)) if following else None
        speaker = self.by_last.get(verb - 1) or self.by_last.get(verb - 2)  # an adverb may come between
        return SpeechTag(speaker, self._listener_at(verb + 1) or following) if speaker else None

    def _listener_at(self, word: int) -> WordBounds | None:
        return self.by_first.get(word + 1) if self.wording.form(word) in self.document.language.listener_marks else None
