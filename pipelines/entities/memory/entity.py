"""What is known of one entity, and which mentions that rules out."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

from ...languages.base import Gender, ProperName, Traits
from ..clusters import Cluster

# What is left of a link's probability where it is contradicted. Pronouns change, and things have other names.
_AGAINST_GENDER = 0.001
_AGAINST_A_FIRST_NAME = 0.01  # at the least
_AGAINST_A_THINGS_NAME = 0.1
_VOTES_OF_A_TITLE = 3  # or of a noun; a pronoun has one, as it may have been linked wrongly
_SETTLED_SHARE = 0.7  # of the votes for a gender
_LEAST_LEANING = 0.5  # log odds; a name that leans less, as surnames do, tells nothing
_LEANING_WEIGHT = 4.0
_CLEAR_LEANING = 2.5  # such a name draws a pronoun from one that tells nothing
_CLEAR_LEANING_WEIGHT = 2.0
_FOR_A_FIRST_NAME = 50.0  # at the most
_MAX_NAMES = 12
_SHORTEST_NICKNAME = 3  # letters
_PET_ENDING = re.compile(r"(\w)\1\w{1,2}$")  # a doubled letter and what follows it


@dataclass(eq=False)
class Entity:
    mentions: Cluster = field(default_factory=list)
    genders: Counter[Gender] = field(default_factory=Counter)
    gender: Gender | None = None  # the one that has most of the votes
    names: Counter[ProperName] = field(default_factory=Counter)
    is_given: bool = False  # whether the caller named it
    is_narrator: bool = False  # whether it has been "I" or "you" outside any quotation
    leaning: float = 0.0  # the log odds of being feminine, by the most telling of its first names

    @property
    def is_person(self) -> bool:
        return self.gender in ("feminine", "masculine")

    def learn(self, traits: Traits, leaning: float = 0.0) -> None:
        self.leaning = max(self.leaning, leaning, key=abs)
        if traits.gender:
            self.vote(Counter({traits.gender: 1 if traits.pronoun else _VOTES_OF_A_TITLE}))
        if traits.name and (traits.name in self.names or len(self.names) < _MAX_NAMES):
            self.names[traits.name] += 1

    def vote(self, genders: Counter[Gender]) -> None:
        self.genders.update(genders)
        for gender, votes in self.genders.most_common(1):
            self.gender = gender if votes >= _SETTLED_SHARE * self.genders.total() else None

    def fit(self, traits: Traits) -> float:
        """What a link from such a mention is multiplied by: 1 if nothing speaks against it."""
        is_against_gender = traits.gender is not None and self.gender not in (None, traits.gender)
        if traits.name is None or not self.names:
            return _AGAINST_GENDER if is_against_gender else 1.0
        if is_against_gender:  # Lord and Lady Lind
            return 0.0
        if self.may_bear(traits.name):
            return 1.0
        return 0.0 if self.is_person or traits.gender else _AGAINST_A_THINGS_NAME

    def fit_by_first_name(self, traits: Traits) -> float:
        """As `fit`, but never 0, above 1 for a name that clearly agrees, and only until a word states the gender."""
        if self.genders or traits.gender not in ("feminine", "masculine"):
            return 1.0
        against = self.leaning if traits.gender == "masculine" else -self.leaning
        if -against > _CLEAR_LEANING:
            return min(_FOR_A_FIRST_NAME, math.exp(_CLEAR_LEANING_WEIGHT * (-against - _CLEAR_LEANING)))
        excess = max(0.0, against - _LEAST_LEANING)
        return max(_AGAINST_A_FIRST_NAME, math.exp(-_LEANING_WEIGHT * excess))

    def may_bear(self, name: ProperName) -> bool:
        if name in self.names:
            return True
        if any(_are_relatives(name, own) for own in self.names):
            return False
        if self.is_given and any(_is_a_namesake(name, own) for own in self.names):
            return False
        return any(is_form_of(name, own) or _may_be_nickname(name, own) for own in self.names)


def is_form_of(name: ProperName, other: ProperName) -> bool:
    """Whether one shortens the other, as *Darcy* does *Fitzwilliam Darcy*, or is its acronym."""
    shorter, longer = sorted([name, other], key=lambda each: len(each.words))
    return set(shorter.words) <= set(longer.words) or is_acronym_of(name, other)


def is_acronym_of(name: ProperName, other: ProperName) -> bool:
    """Either way round."""
    return name.words == (other.initials,) or other.words == (name.initials,)


def _are_relatives(name: ProperName, other: ProperName) -> bool:
    """Two with one surname: *Mr Lind* and *Mrs Lind*, or *Ana Lind* and *Bo Lind*."""
    if name.words[-1] != other.words[-1]:
        return False
    if name.title and other.title and name.title != other.title:
        return True
    has_first_names = len(name.words) > 1 and len(other.words) > 1
    return has_first_names and not is_form_of(name, other) and not _may_be_nickname(name, other)


def _is_a_namesake(name: ProperName, full: ProperName) -> bool:
    """*Mrs Lind* and *Ana Roe* are not *Ana Lind*, unless the caller says so."""
    if len(full.words) == 1:
        return False
    if len(name.words) == 1:
        return name.needs_title and name.title != full.title and name.words[0] == full.words[-1]
    return name.words[0] == full.words[0] and not is_form_of(name, full)


def _may_be_nickname(name: ProperName, other: ProperName) -> bool:
    """*Beth* and *Lizzy* may be *Elizabeth*, but *Mary* is not *Martha*, nor *Paul* *Paula*."""
    shorter, longer = sorted([name.words[0], other.words[0]], key=len)
    stem = _PET_ENDING.sub(r"\1", shorter)
    return len(stem) >= _SHORTEST_NICKNAME and stem in longer and len(longer) > len(stem) + 1
