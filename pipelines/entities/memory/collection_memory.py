"""A collection's entities: those of its documents, united by names and descriptions where nothing contradicts it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import cast

from ...languages.base import ProperName, Traits
from .entity import Entity, is_acronym_of, is_form_of
from .names import NameIndex, may_be_a_relative
from .profiles import Description, Profile

_LEAD_OF_THE_ONE_MEANT = 2  # times the mentions of the next entity that fits
_SMALLEST_CAST = 4  # names of people, for a story to be known by them
_MAX_DESCRIBED = 16  # descriptions that are remembered for one noun
# How alike two descriptions must be.
_LIKENESS_IN_A_TOPIC = 0.3
_LIKENESS_IN_A_STORY = 0.7


@dataclass(eq=False)
class SharedEntity(Entity):
    profiles: list[Profile] = field(default_factory=list)
    documents: set[int] = field(default_factory=set)
    dates: set[str] = field(default_factory=set)

    def take(self, profile: Profile) -> None:
        self.profiles.append(profile)
        self.documents.add(profile.document)
        self.dates |= profile.dates
        self.mentions += profile.entity.mentions
        self.vote(profile.entity.genders)
        self.learn(Traits(name=profile.name))

    def contradicts(self, other: "SharedEntity") -> bool:
        if self.gender and other.gender and self.gender != other.gender:
            # One wrong "it" does not outweigh a full name.
            shares_full_name = any(len(name.words) > 1 and name in self.names for name in other.names)
            return (self.is_person and other.is_person) or not shares_full_name
        if self.dates and other.dates and self.dates.isdisjoint(other.dates):
            return True
        return bool(self.names) and not all(map(self.may_bear, other.names))


class CollectionMemory:
    """Unites entities within each topic, then within each story, and last by name alone.

    It is given all profiles at once, so that a short name is judged when all its bearers are known.
    """

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.entities = {profile: SharedEntity() for profile in profiles}
        for profile, entity in self.entities.items():
            entity.take(profile)
        self.casts: dict[int, set[str]] = defaultdict(set)  # by story, the last word of each person's name
        for profile in profiles:
            if profile.name and profile.may_be_person:
                self.casts[profile.story].add(profile.name.words[-1])

        shareable = [profile for profile in profiles if not profile.is_private]
        for topic in _profiles_by(lambda profile: profile.topic, shareable):
            self._unite_by_name(topic)
            self._unite_by_description(topic, _LIKENESS_IN_A_TOPIC)
        for story in _profiles_by(lambda profile: profile.story, shareable):
            self._unite_by_name(story)
            self._unite_by_description([each for each in story if each.entity.is_person], _LIKENESS_IN_A_STORY)
            self._unite_pronouns_with_protagonists(story)
        self._unite_by_name(shareable)

    def entity_of(self, profile: Profile) -> SharedEntity | Profile:
        """Two of one document are united only if another document speaks for it."""
        entity = self.entities[profile]
        return entity if len(entity.documents) > 1 else profile

    def propose(self, profiles: Iterable[Profile]) -> None:
        """Another model takes these for one entity. They are united as far as nothing contradicts it."""
        apart: list[Profile] = []
        for profile in sorted(profiles, key=self._mention_count, reverse=True):
            if not profile.is_private and not any(self._unite(other, profile) for other in apart):
                apart.append(profile)

    def _mention_count(self, profile: Profile) -> int:
        return len(self.entities[profile].mentions)

    def _unite(self, first: Profile, second: Profile) -> bool:
        """Whether they are one now."""
        small, large = sorted([self.entities[first], self.entities[second]], key=lambda each: len(each.profiles))
        if small is large:
            return True
        if large.contradicts(small):
            return False
        for profile in small.profiles:
            large.take(profile)
            self.entities[profile] = large
        return True

    def _unite_by_name(self, profiles: Sequence[Profile]) -> None:
        named = [(profile.name, profile) for profile in profiles if profile.name]
        # Those that tell the most come first.
        named.sort(key=lambda each: (-len(each[0].words), not each[0].title, not each[1].entity.is_person, each[0]))
        index = NameIndex(max_words=len(named))
        for name, profile in named:
            words = (name.words[0], name.words[-1], name.initials)
            sharing = (cast(SharedEntity, each) for word in words for each in index.bearers.get(word, []))
            known = {self.entities[each.profiles[0]]: each.profiles[0] for each in sharing}  # some were united since
            fitting = [other for other in known.values() if self._may_be_called(other, name, profile)]
            exact = [other for other in fitting if name in self.entities[other].names]
            bearer = max(exact, key=self._mention_count) if exact else self._clearly_largest(fitting)
            if bearer is not None and self.entities[profile] not in known:
                self._unite(bearer, profile)
            index.add(name, self.entities[profile])

    def _may_be_called(self, other: Profile, name: ProperName, profile: Profile) -> bool:
        """Whether the entity of `other` may be the one that `profile` calls so."""
        known = self.entities[other]
        new = self.entities[profile]
        if known.contradicts(new) or (len(name.words) == 1 and self._have_other_casts(other.story, profile.story)):
            return False
        if name in known.names:
            return True
        if any(is_acronym_of(name, own) for own in known.names):
            return other.story == profile.story
        # A thing's name cannot be cut short: York is not New York.
        is_person = known.is_person or new.is_person or other.may_be_person
        return is_person and any(
            is_form_of(name, own) and not may_be_a_relative(name, own, known) for own in known.names
        )

    def _have_other_casts(self, story: int, other_story: int) -> bool:
        """As two novels have, which may each have an Ana."""
        first = self.casts[story]
        second = self.casts[other_story]
        return story != other_story and min(len(first), len(second)) >= _SMALLEST_CAST and len(first & second) <= 1

    def _clearly_largest(self, profiles: Iterable[Profile]) -> Profile | None:
        ranked = sorted(profiles, key=self._mention_count, reverse=True)
        counts = list(map(self._mention_count, ranked[:2]))
        if not ranked or (len(counts) == 2 and counts[0] < _LEAD_OF_THE_ONE_MEANT * counts[1]):
            return None
        return ranked[0]

    def _unite_by_description(self, profiles: Sequence[Profile], least_likeness: float) -> None:
        described: dict[str, list[tuple[Description, Profile]]] = defaultdict(list)  # by head
        for profile in sorted(profiles, key=lambda each: (each.name is None, -len(each.entity.mentions))):
            descriptions = list(dict.fromkeys(profile.descriptions))
            offers = [
                (own.likeness_to(description), self._mention_count(other), other)
                for own in descriptions
                for description, other in described[own.head]
            ]
            for likeness, _, other in sorted(offers, key=lambda offer: offer[:2], reverse=True):
                if likeness < least_likeness or self._unite(other, profile):
                    break
            for own in descriptions:
                if len(described[own.head]) < _MAX_DESCRIBED:
                    described[own.head].append((own, profile))

    def _unite_pronouns_with_protagonists(self, profiles: Sequence[Profile]) -> None:
        """A *she* whom her document never introduces is the woman that the story is about, if there is one."""
        for gender in ("feminine", "masculine"):
            people = [profile for profile in profiles if self.entities[profile].gender == gender]
            introduced = {self.entities[profile]: profile for profile in people if profile.has_nouns}
            protagonist = self._clearly_largest(introduced.values())
            if protagonist is None or len(self.entities[protagonist].documents) == 1:
                continue
            for profile in people:
                if not profile.has_nouns:
                    self._unite(protagonist, profile)


def _profiles_by(key: Callable[[Profile], int], profiles: Iterable[Profile]) -> list[list[Profile]]:
    groups = defaultdict(list)
    for profile in profiles:
        groups[key(profile)].append(profile)
    return list(groups.values())
