"""What must not be replaced or repeated in any language: code, markup, titles and another speaker's words."""

from bisect import bisect_right
from functools import cached_property

import regex

from ...languages.base import Name, Slot, Title
from ...languages.guess import foreign_language
from ...languages.wording import Wording
from ...text.prose import Prose
from ...text.turns import speakers_of

_LONGEST_REPEATED = 10  # words
_NEAR = 100  # characters
_NO_PART_OF_A_NAME = regex.compile(r"""^[^\w《]|["“”‘«»「」『』（）`*_#|<>{}\[\]()\\!?=]|''|\s['’]\w\w|\w-[\r\n]""")
# Not a part of `-it`, `it.next()`, `f(it)`, `he/she` or `she-wolf`.
_FREE_START = regex.compile(r"""(?<=(?:^|[\s\ufeff\u200b—–…]|[\w.,!?]--|\.\.\.)[("'“‘«`]*)""")
_FREE_END = regex.compile(r"""(?:['’]s)?[.,;:!?)"'”’»]*(?:$|[\s\u200b—–…]|--|(?<=\.\.)|\[\d+\])""")


class Guards:
    def __init__(self, prose: Prose, wording: Wording, skip_foreign_sentences: bool) -> None:
        self.prose = prose
        self.document = prose.clean
        self.wording = wording
        self.skip_foreign_sentences = skip_foreign_sentences
        self._is_foreign: dict[int, bool] = {}  # by sentence

    def may_replace(self, slot: Slot) -> bool:
        first, end = slot.words
        if any(word in self.prose.locked or word in self.prose.code for word in range(first, end)):
            return False
        if self._is_only_spoken_of(first, end) or self._holds_markup(first, end) or not self._stands_free(first, end):
            return False
        return not (self.skip_foreign_sentences and self._is_in_foreign_sentence(first))

    def may_repeat(self, name: Name) -> bool:
        if isinstance(name, Title):
            return True
        words = range(name.first, name.end)
        longest = _LONGEST_REPEATED * self.document.language.words_per_english_word
        if len(words) > longest or not self.prose.code.isdisjoint(words):
            return False
        if self._is_a_label(name):
            return False
        phrase = self.wording.phrase(name.first, name.end)
        return not self.document.language.is_pronoun(phrase) and not _NO_PART_OF_A_NAME.search(phrase)

    def may_put(self, name: Name, slot: Slot) -> bool:
        is_title = self.wording.is_quoted_alone(name.first, name.end) and not slot.pronoun.is_for_one_person
        is_misattributed = self._holds_a_speaker(name) and self._voice(name.first) != self._voice(slot.word)
        return not (
            is_title or is_misattributed or self._is_the_speaker(name, slot) or self._is_anticipated(name, slot)
        )

    def _is_a_label(self, name: Name) -> bool:
        """As the heading *Quick start* is."""
        forms = map(str.lower, self.wording.forms[name.first : name.end])
        if self.document.language.section_words.isdisjoint(forms):
            return False
        return any(first <= name.first < end for first, end in self.prose.headings)

    def _holds_markup(self, first: int, end: int) -> bool:
        """A name for *the [company](...)* would leave half a link."""
        start, stop = self.prose.in_place.character_span((first, end))
        return self.prose.in_place.text[start:stop] != self.wording.phrase(first, end)

    def _is_only_spoken_of(self, first: int, end: int) -> bool:
        """As in a title, or in a list of words: *Pronouns: she, her*."""
        neighbours = self.wording.form_before(first) + self.wording.form_after(end - 1)
        return not any(map(str.isalnum, neighbours)) or self.wording.is_in_short_quotation(first)

    def _is_the_speaker(self, name: Name, slot: Slot) -> bool:
        """No one speaks of themselves as *she*."""
        speaker = self._voice(slot.word)[1]
        return (
            slot.pronoun.is_for_one_person
            and speaker.casefold() == self.wording.phrase(name.first, name.end).casefold()
        )

    def _stands_free(self, first: int, end: int) -> bool:
        if not self.document.language.word_separator:  # no word has space around it
            return True
        start, stop = self.document.character_span((first, end))
        # The marks that only some languages have are read as plain ones.
        offset = max(0, start - _NEAR)
        near = self.document.text[offset : stop + _NEAR].translate(self.document.language.plain_marks)
        return bool(_FREE_START.match(near, start - offset) and _FREE_END.match(near, stop - offset))

    def _is_in_foreign_sentence(self, word: int) -> bool:
        """Other languages have the same words: *hin und her*."""
        sentence = self._sentence_of(word)
        if sentence not in self._is_foreign:
            text = self.wording.phrase(*self._sentences[sentence])
            self._is_foreign[sentence] = foreign_language(text, [self.document.language.code]) is not None
        return self._is_foreign[sentence]

    def _is_anticipated(self, name: Name, slot: Slot) -> bool:
        """Whether the text is about to bring the name in: *Her name is Ana*, *It was a fox*."""
        if slot.word > name.first:
            return False
        return name.is_indefinite or self._sentence_of(slot.word) == self._sentence_of(name.first)

    def _holds_a_speaker(self, name: Name) -> bool:
        """As *my brother* does."""
        language = self.document.language
        forms = filter(language.is_pronoun, self.wording.forms[name.first : name.end])
        return any(pronoun.person < 3 for form in forms if (pronoun := language.pronouns.get(form.lower())))

    def _voice(self, word: int) -> tuple[int, str]:
        """Equal for two words in which *I* is the same person."""
        return self.document.quotation_numbers[word], self._speakers[self._sentence_of(word)] if self._speakers else ""

    def _sentence_of(self, word: int) -> int:
        return bisect_right(self.document.sentence_starts, word) - 1

    @cached_property
    def _sentences(self) -> list[tuple[int, int]]:
        return self.document.sentence_ranges

    @cached_property
    def _speakers(self) -> list[str]:
        return speakers_of(self.document)
