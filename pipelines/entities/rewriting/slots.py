"""Finds whether an English pronoun stands where a name could, and in which case."""

from dataclasses import dataclass

import regex

from .word_tags import Tag
from .wording import Wording

# "I" and "you" stay, as their verbs would no longer agree; so do reflexives, which a name would make another person.
_PLAIN = frozenset({"he", "him", "she", "it", "they", "them"})
_POSSESSIVE = frozenset({"his", "hers", "its", "their", "theirs"})
THIRD_PERSON = _PLAIN | _POSSESSIVE | {"her"}

_SURE = 0.9  # of the case of "her"
# Not a part of `-it`, `it.next()`, `f(it)`, `he/she` or `she-wolf`.
_FREE_START = regex.compile(r"""(?<=(?:^|[\s\ufeff\u200b—–…]|[\w.,!?]--|\.\.\.)[("'“‘«`]*)""")
_FREE_END = regex.compile(r"""(?:['’]s)?[.,;:!?)"'”’»]*(?:$|[\s\u200b—–…]|--|(?<=\.\.)|\[\d+\])""")
_ENDS_CLAUSE = frozenset(["", ".", ",", ";", ":", "!", "?", ")", "”", "’", "»", "''", "...", "…"])
_UGLY_AFTER_A_NAME = regex.compile(r"(?i)['’](?:re|ve|ll|d)")
_FLOATING_QUANTIFIERS = frozenset({"all", "both", "each", "who", "whom"})  # "ate them all", "he who waits"
_NEGATIONS = frozenset({"n't", "n’t", "not"})


@dataclass(frozen=True)
class Slot:
    word: int
    pronoun: str  # in lower case
    is_possessive: bool
    is_capitalised: bool
    has_contraction: bool  # "He's"

    @property
    def is_plural(self) -> bool:
        return self.pronoun.startswith("the")

    @property
    def is_person(self) -> bool:
        return not self.pronoun.startswith(("it", "the"))


def slot_at(wording: Wording, word: int) -> Slot | None:
    """None for a word that is no pronoun to replace, and in any doubt."""
    form = wording.form(word)
    pronoun = form.lower()
    # In capitals it may be an abbreviation: IT, HE.
    if pronoun not in THIRD_PERSON or form not in (pronoun, pronoun.title()) or word in wording.prose.locked:
        return None
    following = wording.form_after(word)
    if _UGLY_AFTER_A_NAME.fullmatch(following) or (following in _FLOATING_QUANTIFIERS and pronoun in _PLAIN):
        return None
    if not _stands_free(wording, word) or _is_in_title(wording, word) or _is_set_phrase(wording, word):
        return None
    is_possessive = _is_her_possessive(wording, word) if pronoun == "her" else pronoun in _POSSESSIVE
    if is_possessive is None:
        return None
    return Slot(word, pronoun, is_possessive, form != pronoun, following in ("'s", "’s"))


def _stands_free(wording: Wording, word: int) -> bool:
    start, end = wording.document.words[word]
    return bool(_FREE_START.match(wording.document.text, start) and _FREE_END.match(wording.document.text, end))


def _is_in_title(wording: Wording, word: int) -> bool:
    """As in *She Loves You*, *Her Majesty*, *Death Becomes Her* and "it"."""
    if wording.is_quoted_alone((word, word + 1)):
        return True
    if not wording.form(word).istitle():
        return False
    follows_a_word = wording.form_before(word).isalpha() and wording.gap_before(word) == " "
    return follows_a_word or wording.form_after(word).istitle()


def _is_set_phrase(wording: Wording, word: int) -> bool:
    """As in *his or her*, and the tag in *…, isn't it?*"""
    for side in -1, 1:
        if wording.form(word + side) in ("or", "/") and wording.form(word + 2 * side).lower() in THIRD_PERSON:
            return True
    verb = word - 1 - (wording.form(word - 1) in _NEGATIONS)
    end = word + 1 + (wording.form(word + 1) in _NEGATIONS)
    return wording.form(verb - 1) == "," and wording.form(end) == "?"


def _is_her_possessive(wording: Wording, word: int) -> bool | None:
    following = wording.form_after(word)
    if following in _ENDS_CLAUSE or (following in ('"', "'") and not wording.gap_before(word + 1)):
        return False
    if wording.tags is None:
        return None
    if wording.tags.chance(word, Tag.POSSESSIVE) >= _SURE:
        return True
    return False if wording.tags.chance(word, Tag.PRONOUN) >= _SURE else None
