"""Finds the people who were taken for two, once all bearers of their names are known."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ...languages.base import ProperName
from .entity import Entity, differ_in_epithet, is_form_of, may_be_nickname
from .families import may_stand_for
from .names import NameIndex, clearly_largest

_MOST_SENTENCES_SHARED = 0.05  # of those that name the rarer of two, who may then be one


class Reunions:
    """For the work that starts at `first_word`."""

    def __init__(self, index: NameIndex, sentence_starts: Sequence[int], first_word: int) -> None:
        self.index = index
        self.sentence_starts = sentence_starts
        self.first_word = first_word

    def __iter__(self) -> Iterator[tuple[Entity, Entity]]:
        """An entity, and the one to take it in. The caller unites them before it asks for the next."""
        for entity in sorted(filter(self._is_in_work, self.index.entities()), key=lambda each: len(each.mentions)):
            if entity.is_given or entity.is_narrator or not entity.mentions:
                continue
            sharing = dict.fromkeys(each for name in entity.names for each in self.index.sharing(name))
            others = [each for each in sharing if each is not entity and self._is_in_work(each)]
            fitting = [other for other in others if _are_alike(entity, other) and self._may_be_one(entity, other)]
            usual = entity.usual_name
            exact = [other for other in fitting if usual in other.names]
            only = fitting[0] if len(fitting) == 1 else None
            if bearer := clearly_largest(exact) or only:
                yield entity, bearer

    def _is_in_work(self, entity: Entity) -> bool:
        return bool(entity.mentions) and entity.mentions[-1].words.first >= self.first_word

    def _may_be_one(self, entity: Entity, other: Entity) -> bool:
        name = entity.usual_name
        if name in other.names:
            return True
        # The other may mostly go by a name that says nothing here: Lizzy, who is also Elizabeth Lind.
        telling = [other.usual_name, *(own for own in other.names if len(own.words) > 1)]
        if not other.may_bear(name) or not any(map(entity.may_bear, telling)):
            return False
        return self._is_called_alike(entity, other) and not self._are_named_together(entity, other)

    def _is_called_alike(self, entity: Entity, other: Entity) -> bool:
        for first, second in (entity, other), (other, entity):
            if any(may_stand_for(first.usual_name, full) for full in second.names) and not first.has_full_name:
                # A "Mrs Lind" may as well be the mother of the only other woman of that name.
                is_suggested = first.usual_name.title == "miss" or second in first.suspects or first in second.suspects
                return is_suggested and self._women_who_may_be(first) == [second]
        return any(_are_forms(entity.usual_name, own, entity, other) for own in other.names)

    def _women_who_may_be(self, titled: Entity) -> list[Entity]:
        name = titled.usual_name
        return [
            each
            for each in self.index.sharing(name)
            if self._is_in_work(each) and each.likely_gender == "feminine" and each.may_bear(name)
            if any(may_stand_for(name, full) for full in each.names)
        ]

    def _are_named_together(self, entity: Entity, other: Entity) -> bool:
        """One sentence seldom has two names for one person."""
        own, others = (
            {bisect_right(self.sentence_starts, word) for word in each.named_at - rival.named_at}
            for each, rival in [(entity, other), (other, entity)]
        )
        return len(own & others) > round(_MOST_SENTENCES_SHARED * min(len(own), len(others)))


def _are_alike(entity: Entity, other: Entity) -> bool:
    """Two people, of whom nothing is known that differs."""
    genders = {entity.likely_gender, other.likely_gender} - {None}
    types = {each.type for each in (entity, other) if not each.is_person} - {None, "person"}
    return (entity.is_person or other.is_person) and len(genders) < 2 and not types


def _are_forms(name: ProperName, own: ProperName, entity: Entity, other: Entity) -> bool:
    if differ_in_epithet(name, own):
        return False
    if not is_form_of(name, own):
        # Eliza and Elizabeth may be two, but hardly Eliza Lind and Elizabeth Lind.
        fuller = (full for full in entity.names if len(full.words) > 1 and len(own.words) > 1)
        return any(full.words[-1] == own.words[-1] and may_be_nickname(full, own) for full in fuller)
    if name.title == own.title or not (name.needs_title or own.needs_title):
        return True
    # "Miss Ana" and "Aunt Ana" are a woman who is called Ana.
    titled, plain, bearer = (name, own, other) if name.needs_title else (own, name, entity)
    is_her_first_name = not plain.title and titled.words[0] == plain.words[0] and bearer.likely_gender == "feminine"
    return is_her_first_name and titled.title in ("miss", "aunt")
