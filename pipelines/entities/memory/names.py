"""Recalls entities by name, after an absence of any length."""

from collections.abc import Mapping

from ...languages.base import ProperName, Traits
from .entity import Entity, is_acronym_of, is_form_of

_MAX_BEARERS = 16  # of one word, such as a common surname
_LINKERS_REACH = 500  # words; within it, the linker knows better whether two things with one name are one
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

    def bearer(
        self, traits: Traits, word: int, linked: Entity | None, weights: Mapping[Entity, float]
    ) -> Entity | None:
        """Whom a mention's name stands for, if that is surer than its links, which have these `weights`."""
        if (name := traits.name) is None:
            return None
        candidates = [each for each in self.bearers.get(name.words[-1], []) if name in each.names]
        if not candidates and not (linked and linked.names):
            candidates = self._with_another_form(name, traits, weights)
        # Of two people with one name, the links decide if they can.
        bearer = max(candidates, key=lambda each: (round(weights.get(each, 0), 1), _size(each)), default=None)
        if bearer is None or bearer.is_person or traits.gender:
            return bearer
        is_far = word - bearer.mentions[-1].words.first > _LINKERS_REACH
        is_new_acronym = name not in bearer.names and any(is_acronym_of(name, own) for own in bearer.names)
        return bearer if is_far or is_new_acronym else None

    def trim(self) -> None:
        older = list(self.bearers)[: -self.max_words // 2]
        older.sort(key=lambda word: -max(map(_size, self.bearers[word])))
        for word in older[self.max_words // 2 :]:
            del self.bearers[word]

    def _with_another_form(self, name: ProperName, traits: Traits, weights: Mapping[Entity, float]) -> list[Entity]:
        """Those that have a longer or a shorter form of the name. None if nothing chooses among several."""
        sharing = dict.fromkeys(each for word in _keys(name) for each in self.bearers.get(word, []))
        fitting = [each for each in sharing if each.fit(traits) == 1 and _has_form_of(each, name)]
        if len(fitting) < 2 or any(weights.get(each, 0) > 0.01 for each in fitting):
            return fitting
        first, second, *_ = sorted(fitting, key=_size, reverse=True)
        return [first] if _size(first) > _CLEAR_LEAD * _size(second) else []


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


def may_be_a_relative(name: ProperName, own: ProperName, entity: Entity) -> bool:
    """*Mrs Lind* could be the wife or the mother of any *Lind*. But *Miss Ana* is a woman who is called *Ana*."""
    if name.title == own.title or not any(each.needs_title and len(each.words) == 1 for each in (name, own)):
        return False
    is_her_first_name = entity.gender == "feminine" and not own.title and own.words[0] == name.words[0]
    return not is_her_first_name
