"""The entities that the caller named, within one memory."""

from ...languages.base import Language, Traits
from ...languages.wording import Wording
from ...text.spans import WordRange
from ..known_names import KnownNames
from .entity import Entity
from .names import NameIndex


class Seeds:
    """Each enters the memory when it is first named, with all its names, and is never forgotten."""

    def __init__(self, known: KnownNames, index: NameIndex, wording: Wording, language: Language) -> None:
        self.known = known
        self.index = index
        self.wording = wording
        self.language = language
        self.entities: dict[str, Entity] = {}

    def named_by(self, words: WordRange, traits: Traits) -> Entity | None:
        key = self.known.key_of(words, traits, self.wording, self.language) or self._fully_named(traits)
        if key is None:
            return None
        if key not in self.entities:
            self.entities[key] = self._seed(key)
        return self.entities[key]

    def _fully_named(self, traits: Traits) -> str | None:
        """*Miss Ana Lind* is *Ana Lind*. But *Mrs Bo Lind* is not the man *Bo Lind*."""
        keys = self.known.by_full_name.get(traits.name.words, set()) if traits.name else set()
        fitting = [key for key in keys if key in self.entities and self.entities[key].fit(traits)]
        return fitting[0] if len(fitting) == 1 else None

    def _seed(self, key: str) -> Entity:
        entity = Entity(is_given=True)
        for traits in self.known.traits[key]:
            entity.learn(traits)
            if traits.name:
                self.index.add(traits.name, entity)
        return entity
