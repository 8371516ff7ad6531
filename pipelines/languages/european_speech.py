"""Speech that a dash opens, and tags such as *dit-il* that stand inside speech with no mark to set them off."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

from .european_words import DASHES
from .wording import Wording

_Words = tuple[int, int]
_BEFORE_A_TAG = DASHES | {",", "!", "?", "…", "..."}
_AFTER_A_TAG = frozenset(",.;:")
_INVERSION_MARKS = ("-", "-t-")  # dit-il, ajouta-t-elle
_LONGEST_SPEECH = 1000  # words


@dataclass(frozen=True)
class SpeechStyle:
    """How one language prints speech."""

    verbs: frozenset[str]
    clitics: frozenset[str] = frozenset()  # stand between a verb and what precedes it: *lui dit*, *le preguntó*
    resumes_after_tag: bool = True  # or what follows the tag is narration, as in Norwegian news
    has_tags_within_marks: bool = False
    has_tags_in_dashes: bool = False

    def speech_in(self, wording: Wording, marked: list[_Words]) -> list[_Words]:
        """The quotations in marks and the lines that a dash opens, without their tags."""
        lines = self._spoken_lines(wording)
        pieces = [piece for line in lines for piece in self._around_tags(wording, *line)]
        for first, end in marked:
            following = bisect_right(lines, first, key=lambda line: line[0])
            if following and first < lines[following - 1][1]:
                continue
            if following < len(lines):  # French opens a conversation with a mark, and goes on with dashes
                end = min(end, lines[following][0])
            pieces += self._around_tags(wording, first, end) if self.has_tags_within_marks else [(first, end)]
        return sorted(pieces)

    def subject_of(self, wording: Wording, verb: int) -> int:
        """A subject follows the verb that opens its clause."""
        before = self._opening(wording, verb) - 1
        if wording.form(before)[:1].isalnum():
            return before
        return verb + 1 + (wording.form(verb + 1) in _INVERSION_MARKS)

    def _opening(self, wording: Wording, verb: int) -> int:
        """Of a verb with its clitics."""
        while wording.form(verb - 1).lower() in self.clitics:
            verb -= 1
        return verb

    def _spoken_lines(self, wording: Wording) -> list[_Words]:
        """A hyphen or a short dash may be a list's bullet, so one of those lines must have a tag."""
        dashes = (word for word, form in enumerate(wording.forms) if form in DASHES)
        lines = [(word, _end_of_line(wording, word)) for word in dashes if _opens_line(wording, word)]
        lines = [(first, end) for first, end in lines if end - first > 1]
        is_speech = any(wording.form(first) == "—" or self._tag_in(wording, first, end) for first, end in lines)
        return lines if is_speech else []

    def _around_tags(self, wording: Wording, first: int, end: int) -> Iterator[_Words]:
        while tag := self._tag_in(wording, first, end):
            yield first, tag[0]
            first = tag[1]
            if not self.resumes_after_tag or not any(form[0].isalnum() for form in wording.forms[first:end]):
                return
        yield first, end

    def _tag_in(self, wording: Wording, first: int, end: int) -> _Words | None:
        """The first, with the punctuation that ends it."""
        for word in range(first + 2, end):
            form = wording.form(word)
            if self.has_tags_in_dashes and form in DASHES:
                closing = next((at for at in range(word + 1, end) if wording.form(at) in DASHES), end - 1)
                return word, min(end, closing + 1 + (wording.form(closing + 1) in _AFTER_A_TAG))
            opening = self._opening(wording, word) if form in self.verbs else first
            if opening > first + 1 and wording.form(opening - 1) in _BEFORE_A_TAG:
                closing = next((at for at in range(word, end) if wording.form(at) in _AFTER_A_TAG), end - 1)
                return opening, closing + 1
        return None


def _opens_line(wording: Wording, word: int) -> bool:
    return word == 0 or any(mark in wording.gap_before(word) for mark in "\r\n")


def _end_of_line(wording: Wording, first: int) -> int:
    """A line that was wrapped within a sentence goes on."""
    last = min(len(wording.forms), first + _LONGEST_SPEECH)
    for word in range(first + 1, last):
        if _opens_line(wording, word) and (word in wording.sentence_starts or wording.form(word) in DASHES):
            return word
    return last
