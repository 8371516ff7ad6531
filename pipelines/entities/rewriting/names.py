"""Finds whether an English phrase can be said again in the place of a pronoun, and how."""

from collections.abc import Mapping
from dataclasses import dataclass

import regex

from ...languages.lexicon import is_pronoun, look_up
from ...text.spans import Span
from ..results import looks_like_name
from .slots import Slot
from .word_tags import Tag
from .wording import Wording

_LONGEST = 10  # words
_LONGEST_OWNER = 6  # before an ending that belongs to all of it: "the man in the yellow hat's"
# These name no one in particular, so saying them twice says something else.
_QUANTIFIERS = frozenset(
    """no none nobody nothing neither either every everyone everybody everything each any anyone anybody anything
    someone somebody something whoever whatever whichever what which who another all most many much more few fewer
    several some one such half lot lots bit couple number plenty""".split()  # noqa: SIM905
)
_NUMERAL = regex.compile(r"(?i)\d[\d,]*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty")
_ARTICLES = frozenset({"a", "an", "one", "some"})
_RELATIVES = frozenset({"who", "whom", "whose", "which", "that", "where"})
_ASIDES = frozenset({"(", "[", ";", ":", "—", "--"})
_VERBS_WITHOUT_NUMBER = frozenset({"can", "could", "did", "had", "may", "might", "must", "should", "will", "would"})
_CLITICS = frozenset({"'s", "’s", "'", "’"})
_SPEAKERS = frozenset({"i", "me", "my", "mine", "we", "us", "our", "ours", "you", "your", "yours", "thy"})
_NO_PART_OF_A_NAME = regex.compile(r"""["“”‘«»`*_#|<>{}\[\]()\\!?=]|''|\s['’]\w\w""")
_NOUNS = (Tag.NOUN, Tag.PLURAL_NOUN, Tag.NAME, Tag.PLURAL_NAME)


@dataclass(frozen=True)
class Name:
    """A mention without what is added after its noun: a relative clause, an apposition or a possessive ending."""

    wording: Wording
    first: int
    end: int
    head: int  # its noun
    was_restricted: bool  # by words that are cut off, as in "people who smoke"
    had_clitic: bool

    @classmethod
    def of(cls, wording: Wording, mention: Span) -> "Name | None":
        """None for a mention that cannot be repeated."""
        first = mention[0]
        end = _core_end(wording, mention)
        if end - first > _LONGEST_OWNER:
            end = _before_preposition(wording, first, end)
        was_restricted = end < mention[1] and wording.form(end).isalpha()
        had_clitic = end - first > 1 and wording.form(end - 1) in _CLITICS
        end -= had_clitic
        name = cls(wording, first, end, _head(wording, first, end), was_restricted, had_clitic)
        return name if name._is_plain_words() and name._names_one() else None

    def spelled(self, slot: Slot, inner: Mapping[int, str]) -> str | None:
        """As it would stand in a slot, if it can. `inner` has what replaces its own pronouns, by word."""
        if not self._agrees_with(slot) or not self._reads_well_in(slot):
            return None
        opening = inner.get(self.first) or self._opening(slot)
        if opening is None:
            return None
        phrase = opening
        for word in range(self.first + 1, self.end):
            phrase += " " * bool(self.wording.gap_before(word)) + (inner.get(word) or self.wording.form(word))
        if slot.is_capitalised and opening.split()[0].islower() and not self._is_kept_in_lower_case():
            phrase = phrase[0].upper() + phrase[1:]
        if not slot.is_possessive:
            return phrase
        return phrase + self.wording.apostrophe + ("" if self._ends_in_a_plural(slot) else "s")

    @property
    def forms(self) -> list[str]:
        return self.wording.forms[self.first : self.end]

    @property
    def is_indefinite(self) -> bool:
        is_article = self.forms[0].lower() in _ARTICLES and len(self.forms) > 1 and self.forms[1] not in ("of", "to")
        return is_article and not self._is_proper()

    def _is_plain_words(self) -> bool:
        if self.end - self.first > _LONGEST or not self.wording.prose.code.isdisjoint(range(self.first, self.end)):
            return False
        document = self.wording.document
        phrase = document.text[slice(*document.character_span((self.first, self.end)))]
        return phrase[0].isalnum() and not is_pronoun(phrase) and not _NO_PART_OF_A_NAME.search(phrase)

    def _names_one(self) -> bool:
        """Whether it picks out someone or something."""
        lower = [form.lower() for form in self.forms]
        opening = lower[1] if lower[0] in ("a", "an", "not", "almost", "nearly") and len(lower) > 1 else lower[0]
        is_a_name = self.forms[0] == "WHO" or (len(lower) > 1 and self._is_proper())  # as One Direction is
        is_an_article = self.is_indefinite and opening == lower[0]
        return "or" not in lower and (is_a_name or is_an_article or opening not in _QUANTIFIERS)

    def _is_a_noun_phrase(self) -> bool:
        """Corpora also link *it* to a verb: *She sold the boat. It was a shame.*"""
        if self.wording.tags is None:  # one word may be a verb, unless it has a capital of its own
            return len(self.forms) > 1 or (self._is_proper() and self.forms[0] in self.wording.within_clauses)
        return self.wording.tags.chance(self.head, Tag.VERB) < 0.3 and (self._is_proper() or self._head_is(*_NOUNS))

    def _agrees_with(self, slot: Slot) -> bool:
        if slot.is_person and (self.wording.tags is None or looks_like_name(" ".join(self.forms))):
            return True
        if not self._is_a_noun_phrase():
            return False
        is_plural = self._is_plural_noun() or self._head_is(Tag.PLURAL_NAME) or self._is_list()
        if slot.is_plural and not is_plural:
            # "Sam are" is wrong, and "a pair of boots ... them" are the boots; "the team's", for "their", is right.
            if slot.pronoun == "they" and self.wording.form_after(slot.word).lower() not in _VERBS_WITHOUT_NUMBER:
                return False
            return "of" not in self.forms and (slot.pronoun != "them" or not self.is_indefinite)
        return slot.is_plural or not self._is_plural_noun() or (self._is_proper() and len(self.forms) > 1)

    def _reads_well_in(self, slot: Slot) -> bool:
        wording = self.wording
        holds_a_speaker = any(form.lower() in _SPEAKERS and is_pronoun(form) for form in self.forms)
        if holds_a_speaker and wording.voice(self.first) != wording.voice(slot.word):
            return False
        if wording.is_quoted_alone((self.first, self.end)) and not slot.is_person:  # a title; "Ana," is a call
            return False
        if self.had_clitic and not slot.is_person and not self._owns_the_next_word():
            return False  # the ending may be a part of the name: McDonald's
        if slot.has_contraction:  # "Ana's left" is clear, but after a longer phrase it reads as a possessive
            return (self._is_proper() or len(self.forms) <= 2) and not self.forms[-1].endswith("s")
        return not slot.is_possessive or len(self.forms) <= _LONGEST_OWNER

    def _opening(self, slot: Slot) -> str | None:
        """Its first word in the middle of a later sentence; None if the right case cannot be told."""
        form = self.forms[0]
        if self.is_indefinite:
            return "the"
        is_counted = len(self.forms) > 1 and bool(_NUMERAL.fullmatch(form)) and self._is_plural_noun()
        own_case = form.lower() if is_counted else self._in_own_case(slot)
        is_bare = look_up(form).content_form and not self._is_proper()
        if own_case and (is_counted or (self.was_restricted and is_bare)):
            return f"the {own_case}"
        return own_case or (form if slot.is_capitalised and not self.was_restricted else None)

    def _in_own_case(self, slot: Slot) -> str | None:
        form = self.forms[0]
        if not form.istitle() or not self.wording.opens_clause(self.first):
            return form
        if form.lower() == "the" or is_pronoun(form):
            return form.lower()
        tags = self.wording.tags
        if tags is None:
            is_name = self._is_proper() and (len(self.forms) > 1 or not slot.is_plural)
        else:
            is_name = tags.chance(self.first, Tag.NAME, Tag.PLURAL_NAME) > 0.5
            is_name |= looks_like_name(" ".join(self.forms)) and (len(self.forms) > 1 or slot.is_person)
        if is_name or form in self.wording.within_clauses:
            return form
        is_common = tags is not None and tags.chance(self.first, Tag.NOUN, Tag.PLURAL_NOUN) > 0.9
        return form.lower() if is_common or form.lower() in self.wording.within_clauses else None

    def _ends_in_a_plural(self, slot: Slot) -> bool:
        if slot.is_person or not self.forms[-1].endswith("s"):
            return False
        if self.wording.tags is None:
            return slot.is_plural
        return self.wording.tags.chance(self.end - 1, Tag.PLURAL_NOUN, Tag.PLURAL_NAME) > 0.5

    def _is_kept_in_lower_case(self) -> bool:
        """As a name such as pandas is, even where it opens a sentence."""
        opens_sentence = self.first in self.wording.sentence_starts
        return opens_sentence and len(self.forms) == 1 and self.forms[0].islower()

    def _is_proper(self) -> bool:
        tags = self.wording.tags
        has_only_a_capital = len(self.forms) == 1 and self.wording.opens_clause(self.first)
        if has_only_a_capital and tags is not None and tags.chance(self.first, Tag.NOUN, Tag.PLURAL_NOUN) > 0.9:
            return False
        return looks_like_name(" ".join(self.forms))

    def _is_list(self) -> bool:
        joints = [form for form in self.forms[1:] if form == "and" or (form != "," and look_up(form).breaks_phrase)]
        return joints[:1] == ["and"]

    def _is_plural_noun(self) -> bool:
        if self.wording.tags is not None:
            return self._head_is(Tag.PLURAL_NOUN)
        noun = self.wording.form(self.head)
        return noun.islower() and noun.endswith("s") and not noun.endswith(("ss", "us", "is"))

    def _owns_the_next_word(self) -> bool:
        following = self.wording.form_after(self.end)
        tags = self.wording.tags
        if tags is None or not following or not look_up(following).content_form:
            return False
        return tags.chance(self.end + 1, Tag.VERB) < 0.5

    def _head_is(self, *tags: Tag) -> bool:
        return self.wording.tags is not None and self.wording.tags.chance(self.head, *tags) > 0.5


def _core_end(wording: Wording, mention: Span) -> int:
    first, end = mention
    for word in range(first + 1, end):
        form = wording.form(word)
        after_preposition = look_up(wording.form(word - 1)).breaks_phrase and word - 1 > first
        if form in _RELATIVES and after_preposition and form != "that":
            return word - 1  # "the house in which ..."
        if form in _ASIDES or (form in _RELATIVES and not after_preposition):
            return word
        if (form == "," and _opens_aside(wording, word, end)) or _opens_clause(wording, word):
            return word
    return end


def _opens_clause(wording: Wording, word: int) -> bool:
    """One without a relative pronoun: *the robe I brought*, *people hurt by the flood*."""
    tags = wording.tags
    if tags is None or tags.chance(word - 1, Tag.NOUN, Tag.PLURAL_NOUN, Tag.NAME) < 0.9:
        return False
    return wording.form(word).isalpha() and tags.chance(word, Tag.PRONOUN, Tag.VERB) > 0.9


def _before_preposition(wording: Wording, first: int, end: int) -> int:
    """Where a long phrase can end early. What follows *of* is needed."""
    for word in range(first + 2, end):
        form = wording.form(word)
        if form.isalpha() and form != "of" and look_up(form).breaks_phrase and wording.form(word - 1).isalpha():
            return end if looks_like_name(" ".join(wording.forms[first:end])) else word
    return end


def _opens_aside(wording: Wording, comma: int, end: int) -> bool:
    """A comma does, unless it parts adjectives or the members of a list."""
    rest = wording.forms[comma + 1 : end]
    if not rest or rest[0] in _RELATIVES:
        return True
    if "and" in rest and not any(form != "," and look_up(form).breaks_phrase for form in rest[: rest.index("and")]):
        return False
    follows_a_noun = wording.tags is not None and wording.tags.chance(comma - 1, *_NOUNS) > 0.5
    return follows_a_noun or rest[0] in ("a", "an", "the") or wording.form(comma - 1).istitle()


def _head(wording: Wording, first: int, end: int) -> int:
    """The last word before any preposition, and in a list that of its first member."""
    for word in range(first + 1, end):
        if wording.form(word) == "and" and wording.tags and wording.tags.chance(word - 1, *_NOUNS) > 0.5:
            return word - 1
        is_hyphenated = wording.form(word - 1) == "-"
        if wording.form(word) != "," and look_up(wording.form(word)).breaks_phrase and not is_hyphenated:
            return word - 1
    return end - 1
