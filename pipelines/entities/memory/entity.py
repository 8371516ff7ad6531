"""What is known of one entity, and which mentions that rules out."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

from ...languages.base import ELDER, YOUNGER, Gender, ProperName, Traits
from ..clusters import Cluster
from .guesses import NO_GUESS, Guess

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
_TELLING_LEANING = 2.0  # such a first name is not taken for a new name of someone of the other gender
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
    types: Counter[str] = field(default_factory=Counter)  # of its mentions that are no pronouns
    named_at: set[int] = field(default_factory=set)  # the last word of each use of a name
    suspects: "set[Entity]" = field(default_factory=set)  # whom it was linked to, but a shared surname left in doubt

    @property
    def is_person(self) -> bool:
        return self.gender in ("feminine", "masculine")

    @property
    def type(self) -> str | None:
        return max(self.types, key=self.types.__getitem__, default=None)

    @property
    def seems_human(self) -> bool:
        return self.is_person or self.type == "person"

    @property
    def likely_gender(self) -> Gender | None:
        """By its first name, if no word states it."""
        return self.gender or gender_by_leaning(self.leaning)

    @property
    def usual_name(self) -> ProperName:
        """Of one that has a name."""
        return max(self.names, key=self.names.__getitem__)

    @property
    def has_full_name(self) -> bool:
        return any(len(name.words) > 1 for name in self.names)

    def learn(self, traits: Traits, guess: Guess = NO_GUESS) -> None:
        self.leaning = max(self.leaning, guess.leaning, key=abs)
        if guess.type and not traits.pronoun:
            self.types[guess.type] += 1
        if traits.name_words:
            self.named_at.add(traits.name_words[1] - 1)
        if traits.gender:
            self.vote(Counter({traits.gender: 1 if traits.pronoun else _VOTES_OF_A_TITLE}))
        if traits.name and (traits.name in self.names or len(self.names) < _MAX_NAMES):
            self.names[traits.name] += 1

    def take_in(self, other: "Entity") -> None:
        """The other is left without mentions and names."""
        # Its own latest stays last, unless the other has a later one.
        self.mentions[-1:] = sorted([*self.mentions[-1:], *other.mentions], key=lambda mention: mention.words)
        self.vote(other.genders)
        self.leaning = max(self.leaning, other.leaning, key=abs)
        self.names += other.names
        self.types += other.types
        self.named_at |= other.named_at
        self.suspects |= other.suspects
        other.mentions.clear()
        other.names.clear()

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

    def is_against_first_name(self, name: ProperName, gender: Gender | None) -> bool:
        """As *Mr Lind* is against *Caroline Lind*, unless he has been called *Caroline* before."""
        if not self.is_person or gender in (None, "neuter", self.gender):
            return False
        return bool(self.names) and all(own.words[0] != name.words[0] for own in self.names)

    def may_bear(self, name: ProperName) -> bool:
        if name in self.names:
            return True
        if any(_are_relatives(name, own) for own in self.names):
            return False
        if self.is_given and any(_is_a_namesake(name, own) for own in self.names):
            return False
        return any(is_form_of(name, own) or may_be_nickname(name, own) for own in self.names)


def gender_by_leaning(leaning: float) -> Gender | None:
    if abs(leaning) < _TELLING_LEANING:
        return None
    return "feminine" if leaning > 0 else "masculine"


def is_form_of(name: ProperName, other: ProperName) -> bool:
    """Whether one shortens the other, as *Darcy* does *Fitzwilliam Darcy*, or is its acronym."""
    shorter, longer = sorted([name, other], key=lambda each: len(each.words))
    return set(shorter.words) <= set(longer.words) or is_acronym_of(name, other)


def is_acronym_of(name: ProperName, other: ProperName) -> bool:
    """Either way round."""
    return name.words == (other.initials,) or other.words == (name.initials,)


def differ_in_epithet(name: ProperName, other: ProperName) -> bool:
    """王老师 and 王医生 may be one, but their names are no reason to think so."""
    return bool(name.epithet and other.epithet) and name.epithet != other.epithet


def _are_relatives(name: ProperName, other: ProperName) -> bool:
    """Two with one surname: *Mr Lind* and *Mrs Lind*, or *Ana Lind* and *Bo Lind*."""
    if name.words[-1] != other.words[-1]:
        return False
    if name.title and other.title and name.title != other.title:
        return True
    if {name.epithet, other.epithet} == {ELDER, YOUNGER}:
        return True
    has_first_names = len(name.words) > 1 and len(other.words) > 1
    return has_first_names and not is_form_of(name, other) and not may_be_nickname(name, other)


def _is_a_namesake(name: ProperName, full: ProperName) -> bool:
    """*Mrs Lind*, *Lady Ana* and *Ana Roe* are not *Ana Lind*, unless the caller says so."""
    if len(full.words) == 1:
        return False
    if len(name.words) == 1 and name.title in ("lady", "lord") and not full.title:
        return name.words[0] in full.words
    if len(name.words) == 1:
        return name.needs_title and name.title != full.title and name.words[0] == full.words[-1]
    return name.words[0] == full.words[0] and not is_form_of(name, full)


def may_be_nickname(name: ProperName, other: ProperName) -> bool:
    """*Beth* and *Lizzy* may be *Elizabeth*, but *Mary* is not *Martha*, nor *Paul* *Paula*."""
    shorter, longer = sorted([name.words[0], other.words[0]], key=len)
    stem = _PET_ENDING.sub(r"\1", shorter)
    return len(stem) >= _SHORTEST_NICKNAME and stem in longer and len(longer) > len(stem) + 1
