"""The shapes of words and the kinds of pronouns that the languages of western Europe share."""

from collections.abc import Iterable
from enum import IntEnum

import regex

from .base import Pronoun

# A letter that continues a word.
LETTER = r"[[\w\u00ad]--[\p{Han}\p{Hiragana}\p{Katakana}]]"
DASHES = frozenset(["—", "–", "―", "--", "-"])


def listed(words: str) -> frozenset[str]:
    """A word with an apostrophe is there with either kind."""
    return frozenset(words.split() + words.replace("'", "’").split())


def word_pattern(abbreviations: Iterable[str], *own_shapes: str, unjoined: str = "(?!)") -> regex.Pattern[str]:
    """A hyphen or an apostrophe joins two parts into one word, unless the rest matches `unjoined` from there."""
    shapes = [
        r"(?:https?://|www\.)[\w/.~%?=&#+:-]*[\w/]",
        r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+",
        r"(?:\p{L}{1,2}\.){2,}(?!\p{L})",  # EE.UU., z.B.
        r"\L<abbreviations>\.(?!\.)",
        r"\p{Lu}\.(?=-?\s*\p{Lu}|\s+(?:de|du|van|von)\s)",  # an initial
        rf"\d+(?:[.,:]\d+)+{LETTER}*",
        *own_shapes,
        rf"{LETTER}+(?:(?!{unjoined})['’&-]{LETTER}+)*",
        r"\.{2,}|-{2,}",
        r"(?![\s\u200b\ufeff\p{Cc}])\X",
    ]
    spellings = {spelling for each in abbreviations for spelling in (each, each[0].upper() + each[1:])}
    return regex.compile("|".join(shapes), regex.VERSION1, abbreviations=sorted(spellings))


class Kind(IntEnum):
    """The word classes of the models. Those that English has keep its numbers, so that training on it carries over."""

    ME = 1
    WE = 2
    YOU = 3
    HE = 5
    SHE = 6
    IT = 7
    THEY = 8
    THIS = 9
    THAT = 10
    THESE = 11
    THERE = 12
    ONE = 13
    WHO = 14
    YOU_ALL = 21
    ANY_THIRD = 22  # the form leaves gender or number open, as *su* and *sie* do
    ONESELF = 23


PRONOUN_OF_KIND = {
    Kind.ME: Pronoun(1),
    Kind.WE: Pronoun(1, is_plural=True),
    Kind.YOU: Pronoun(2),
    Kind.YOU_ALL: Pronoun(2, is_plural=True),
    Kind.HE: Pronoun(3, gender="masculine"),
    Kind.SHE: Pronoun(3, gender="feminine"),
    Kind.IT: Pronoun(3, gender="neuter"),
    Kind.THEY: Pronoun(3, is_plural=True),
    Kind.ANY_THIRD: Pronoun(3),
    Kind.ONESELF: Pronoun(3, is_reflexive=True),
}
