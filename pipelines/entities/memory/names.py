"""Recalls entities by name, after an absence of any length."""

from collections.abc import Callable, Iterable, Mapping

from ...languages.base import Gender, ProperName, Traits
from .entity import Entity, differ_in_epithet, is_acronym_of, is_form_of

_MAX_BEARERS = 16  # of one word, such as a common surname
_LINKERS_REACH = 500  # words; within it, the linker knows better whether two things with one name are one
_WEIGHT_WITHOUT_A_LINK = 0.5  # a link's share says little about which of two namesakes is meant
_CLEAR_LEAD = 3  # times the mentions of the next bearer


class NameIndex:
    """Who bears each word of a name. It keeps `max_words`: half the latest, and half the most used."""

    def __init__(self, max_words: int) -> None:
        self.max_words = max_words
        self.bearers: dict[str, list[Entity]] = {}  # the latest last, of words and of their bearers

    def add(self, name: ProperName, entity: Entity) -> None:
        for word in _keys(name):
            others = [each for each in self.bearers.pop(word, []) if each is not entity]
            if len(others) >= _MAX_BEARERS:
                others.remove(min(others, key=_size))
            self.bearers[word] = [*others, entity]

    def entities(self) -> list[Entity]:
        return list(dict.fromkeys(each for bearers in self.bearers.values() for each in bearers))

    def sharing(self, name: ProperName) -> list[Entity]:
        """Those with a name that has its first or last word, or its initials."""
        return list(dict.fromkeys(each for word in _keys(name) for each in self.bearers.get(word, [])))

    def gender_of_first_name(self, name: ProperName) -> Gender | None:
        """That of the people who are called by it alone."""
        alone = ProperName(name.words[:1])
        genders = {each.gender for each in self.bearers.get(name.words[0], []) if alone in each.names}
        return genders.pop() if len(genders) == 1 and len(name.words) > 1 else None

    def bearer(
        self,
        traits: Traits,
        word: int,
        linked: Entity | None,
        weights: Mapping[Entity, float],
        is_ruled_out: Callable[[Entity], bool],
    ) -> Entity | None:
        """Whom a mention's name stands for, if that is surer than its links, which have these `weights`."""
        if (name := traits.name) is None:
            return None
        candidates = [each for each in self.bearers.get(name.words[-1], []) if name in each.names and each.fit(traits)]
        if not candidates and not (linked and linked.names):
            fitting = [each for each in self.sharing(name) if each.fit(traits) == 1 and _has_form_of(each, name)]
            fitting = [each for each in fitting if not _is_first_name_of(each, traits)]
            candidates = _if_told_apart([each for each in fitting if not is_ruled_out(each)], weights)
        # Of two people with one name, the links decide if they can.
        bearer = max(candidates, key=lambda each: (round(weights.get(each, 0), 1), _size(each)), default=None)
        if bearer is None or bearer.is_person or traits.gender:
            return bearer
        is_far = word - bearer.mentions[-1].words.first > _LINKERS_REACH
        is_new_acronym = name not in bearer.names and any(is_acronym_of(name, own) for own in bearer.names)
        return bearer if is_far or is_new_acronym else None

    def certainty(self, traits: Traits, bearer: Entity, weights: Mapping[Entity, float]) -> float:
        """Its share among all who could be called so: by the links' `weights`, and by how often each has been."""
        name = traits.name
        if name is None or len(sharing := self.bearers.get(name.words[-1], [])) < 2:
            return 1.0
        rivals = [each for each in sharing if each is not bearer and each.fit(traits) == 1]
        rivals = [each for each in rivals if name in each.names or _has_form_of(each, name)]
        odds = [(weights.get(each, 0) + _WEIGHT_WITHOUT_A_LINK) * (each.names[name] + 1) for each in [bearer, *rivals]]
        return odds[0] / sum(odds)

    def trim(self) -> None:
        older = list(self.bearers)[: -self.max_words // 2]
        older.sort(key=lambda word: -max(map(_size, self.bearers[word])))
        for word in older[self.max_words // 2 :]:
            del self.bearers[word]


def clearly_largest(entities: Iterable[Entity]) -> Entity | None:
    ranked = sorted(entities, key=_size, reverse=True)
    is_close = len(ranked) > 1 and _size(ranked[0]) <= _CLEAR_LEAD * _size(ranked[1])
    return ranked[0] if ranked and not is_close else None


def _if_told_apart(entities: list[Entity], weights: Mapping[Entity, float]) -> list[Entity]:
    """None if neither the links nor their sizes choose among several."""
    if any(weights.get(each, 0) > 0.01 for each in entities):
        return entities
    return [largest] if (largest := clearly_largest(entities)) else []


def _size(entity: Entity) -> int:
    return len(entity.mentions)


def _keys(name: ProperName) -> list[str]:
    return list(dict.fromkeys(filter(None, [name.words[0], name.words[-1], name.initials])))


def _has_form_of(entity: Entity, name: ProperName) -> bool:
    """A person's name may be cut short. A thing's may not: *York* is not *New York*."""
    if any(is_acronym_of(name, own) for own in entity.names):
        return True
    is_person = entity.is_person or bool(name.title)
    return is_person and any(is_form_of(name, own) and not may_be_a_relative(name, own, entity) for own in entity.names)


def _is_first_name_of(entity: Entity, traits: Traits) -> bool:
    """*Colonel Lind* is not *Lind Berg*, as an office goes with a surname."""
    if traits.name is None or traits.name_words is None or traits.gender or traits.counts_characters:
        return False
    has_office = len(range(*traits.name_words)) > len(traits.name.words)
    return has_office and all(own.words[-1] != traits.name.words[-1] for own in entity.names)


def may_be_a_relative(name: ProperName, own: ProperName, entity: Entity) -> bool:
    """*Mrs Lind* could be the wife or the mother of any *Lind*. But *Miss Ana* is a woman who is called *Ana*."""
    if differ_in_epithet(name, own):
        return True
    if name.title == own.title or not any(each.needs_title and len(each.words) == 1 for each in (name, own)):
        return False
    is_her_first_name = entity.gender == "feminine" and not own.title and own.words[0] == name.words[0]
    return not is_her_first_name or name.title == "lady"
