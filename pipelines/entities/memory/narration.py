"""What a text's own voice, outside its quotations, says of who is who."""

from collections import Counter
from weakref import WeakKeyDictionary

from ....modeling.batch import WordBounds
from ...languages.base import Traits
from ...languages.wording import Wording
from .entity import Entity
from .groups import is_organization

_SETTLED_USES = 8  # of a grammatical person, after which an entity does not change it
_NARRATORS_REACH = 1000  # words
_REACH_OF_A_USE = 100  # one who has said I all along is back after a chapter of others' speech
_TITLES_REACH = 3000


class Narration:
    def __init__(self, wording: Wording) -> None:
        self.wording = wording
        self._persons: WeakKeyDictionary[Entity, Counter[int]] = WeakKeyDictionary()
        self.issuer: Entity | None = None  # the first organisation that it names, as a press release does its own
        self._narrator: tuple[int, Entity] | None = None  # with the word of its latest mention
        self._holders: dict[str, tuple[int, Entity]] = {}  # the same, for each title

    def note(self, words: WordBounds, traits: Traits, entity: Entity) -> None:
        if person := self._person(words, traits):
            self._persons.setdefault(entity, Counter())[person] += 1
        if self.issuer is None and is_organization(entity):
            self.issuer = entity
        if person == 1:
            self._narrator = words.first, entity
        if traits.name and traits.name_words and traits.name_words[1] - traits.name_words[0] > len(traits.name.words):
            self._holders[self.wording.form(traits.name_words[0]).title()] = words.first, entity
        elif title := self._title_alone(words, traits):
            self._holders[title] = words.first, entity

    def rules_out(self, words: WordBounds, traits: Traits, entity: Entity, is_narrated: bool) -> bool:
        """The *I* of a narration is not its *he* or *she*, and a mere link gives it no name."""
        if (uses := self._persons.get(entity)) is None:
            return False
        usual, count = uses.most_common(1)[0]
        person = self._person(words, traits)
        if count < _SETTLED_USES or person in (None, usual):
            return False
        return is_narrated if person == 1 else traits.name not in entity.names

    def is_settled(self, narrator: Entity) -> bool:
        return self._persons.get(narrator, Counter())[1] >= _SETTLED_USES

    def narrator_at(self, word: int) -> Entity | None:
        uses = self._persons.get(self._narrator[1], Counter())[1] if self._narrator else 0
        return _if_near(self._narrator, word, max(_NARRATORS_REACH, _REACH_OF_A_USE * uses))

    def holder_of_title(self, words: WordBounds, traits: Traits) -> Entity | None:
        """*The Colonel* is whoever was last called so, with or without a name."""
        return _if_near(self._holders.get(self._title_alone(words, traits)), words.first, _TITLES_REACH)

    def replace(self, old: Entity, new: Entity) -> None:
        if self._narrator and self._narrator[1] is old:
            self._narrator = self._narrator[0], new
        self.issuer = new if self.issuer is old else self.issuer
        if old in self._persons:
            self._persons.setdefault(new, Counter()).update(self._persons.pop(old))

    def _title_alone(self, words: WordBounds, traits: Traits) -> str:
        title = self.wording.form(words.last)
        return title if traits.name is None and words.last == words.first + 1 and title.istitle() else ""

    def _person(self, words: WordBounds, traits: Traits) -> int | None:
        """Of *I*, *he*, *she*, names and titles."""
        if (pronoun := traits.pronoun) is None:
            return 3 if traits.name or self._title_alone(words, traits) else None
        is_singular_first = pronoun.person == 1 and not pronoun.is_plural
        return pronoun.person if is_singular_first or pronoun.is_for_one_person else None


def _if_near(latest: tuple[int, Entity] | None, word: int, reach: int) -> Entity | None:
    """One that was absorbed has no mentions."""
    return latest[1] if latest and word - latest[0] <= reach and latest[1].mentions else None
