"""Finds the mentions in a tag that is a clause of its own, and opens with its speaker: 张三笑着对李四说."""

from collections.abc import Iterator

from ....modeling.batch import WordBounds
from .speech_tags import Quotation, SpeechTag, SpeechTagFinder

COLONS = (":", "：")
COMMAS = (",", "，")
_CLAUSE_ENDS = frozenset([*COLONS, *COMMAS, ";", "；"])
_LONGEST_TAG = 60  # words
_LONGEST_PHRASE = 4  # words, of those that a language lists


class ClauseTagFinder(SpeechTagFinder):
    def tag_of(self, quotation: Quotation) -> SpeechTag | None:
        return self._tag_before(quotation) or self._tag_after(quotation)

    def _tag_before(self, quotation: Quotation) -> SpeechTag | None:
        """A colon will do without a verb. Without a subject, the last clause has that of an earlier one."""
        has_colon = self.wording.form(quotation.first - 1) in COLONS
        first = quotation.first - has_colon  # it may end the line before
        while quotation.first - first < _LONGEST_TAG and self.wording.form_before(first):
            if self.document.quotation_numbers[first - 1]:
                break
            first -= 1
        clauses = list(self._clauses(first, quotation.first))
        if not clauses or not (has_colon or self._ends_in_speech(clauses[-1])):
            return None
        return self._tag_in(clauses)

    def _tag_after(self, quotation: Quotation) -> SpeechTag | None:
        """The sentence after it, on the same line, unless that brings in the next quotation."""
        wording = self.wording
        stop = min(quotation.end + _LONGEST_TAG, quotation.paragraph.stop)
        first = quotation.end + (wording.form(quotation.end) in COMMAS)
        end = first
        while end < stop and not self.document.quotation_numbers[end] and "\n" not in wording.gap_before(end):
            if wording.form(end) in self.document.language.sentence_marks.full_stops:
                break
            end += 1
        if wording.form(end - 1) in COLONS:
            return None
        clauses = list(self._clauses(first, end))
        spoken = next((index for index, clause in enumerate(clauses) if self._ends_in_speech(clause)), None)
        return None if spoken is None else self._tag_in(clauses[: spoken + 1])

    def _clauses(self, first: int, end: int) -> Iterator[range]:
        for word in range(first, end + 1):
            if word == end or self.wording.form(word) in _CLAUSE_ENDS:
                if first < word:
                    yield range(first, word)
                first = word + 1

    def _ends_in_speech(self, clause: range) -> bool:
        """In a verb of speech, or in one and whoever is asked or told."""
        listener = self.by_last.get(clause[-1])
        ends = [clause.stop, listener.first] if listener else [clause.stop]
        return any(self._length_before(end, self.document.language.speech_verbs) for end in ends)

    def _tag_in(self, clauses: list[range]) -> SpeechTag | None:
        """The last clause has the verb."""
        subjects = filter(None, map(self._subject_of, reversed(clauses)))
        if (speaker := next(subjects, None) or self._before_the_verb(clauses[-1])) is None:
            return None
        marks = self.document.language.listener_marks
        after_marks = (word for word in clauses[-1] if word > speaker.last and self._length_before(word, marks))
        return SpeechTag(speaker, next(filter(None, map(self.by_first.get, after_marks)), None))

    def _subject_of(self, clause: range) -> WordBounds | None:
        word = clause.start
        while length := self._length_from(word, self.document.language.linking_words):
            word += length
        return self.by_first.get(word) if word in clause else None

    def _before_the_verb(self, clause: range) -> WordBounds | None:
        language = self.document.language
        verb = clause.stop
        while length := self._length_before(verb, language.speech_verbs):  # 说道
            verb -= length
        mention = self.by_last.get(verb - 1)
        return mention if mention and not self._length_before(mention.first, language.listener_marks) else None

    def _length_from(self, first: int, phrases: frozenset[str]) -> int:
        """In words, of the longest of the phrases that starts there, or 0."""
        lengths = range(_LONGEST_PHRASE, 0, -1)
        return next((each for each in lengths if "".join(self.wording.forms[first : first + each]) in phrases), 0)

    def _length_before(self, end: int, phrases: frozenset[str]) -> int:
        lengths = range(min(end, _LONGEST_PHRASE), 0, -1)
        return next((each for each in lengths if "".join(self.wording.forms[end - each : end]) in phrases), 0)
