"""The speakers of a transcript, who are known before it is read."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from ....modeling.batch import WordBounds
from ...languages.base import ProperName, Traits
from ...languages.wording import Wording
from ...text.document import Document, Turn
from ...text.turns import turns_of
from .entity import Entity


@dataclass
class SpeakersTurn:
    source: Turn
    label: WordBounds | None
    first: int  # word, with the label
    end: int
    speaker: Entity
    listener: Entity | None = None  # unless a vocative says otherwise


class Transcript:
    """A text of another kind has no turns."""

    def __init__(self, document: Document) -> None:
        self.speakers: dict[str, Entity] = {}
        self._bearers: dict[str, list[tuple[ProperName, Entity]]] = defaultdict(list)  # by each word of a name
        turns = turns_of(document)
        names = [name for turn in turns for name in (turn.speaker, turn.listener) if name]
        for name in sorted(dict.fromkeys(names), key=len, reverse=True):  # "Lena" may be short for "Lena Ortiz"
            self._add_speaker(name, document, has_short_forms=turns[0].label is not None)
        self.turns = [self._in_words(turn, document) for turn in turns]
        self._add_listeners(self.turns)
        self._add_listeners(self.turns[::-1])  # the first speaks to whoever answers

    def turn_at(self, word: int) -> SpeakersTurn | None:
        number = bisect_right(self.turns, word, key=lambda turn: turn.first) - 1
        return self.turns[number] if number >= 0 and word < self.turns[number].end else None

    def bearer(self, traits: Traits) -> Entity | None:
        """The one speaker whose name a mention is, in full or cut short."""
        if (name := traits.name) is None:
            return None
        sharing = self._bearers.get(name.words[-1], []) + self._bearers.get(name.words[0], [])
        exact = {entity for own, entity in sharing if own == name}
        fitting = exact or {entity for own, entity in sharing if _is_short_for(name, own) and entity.fit(traits) == 1}
        return fitting.pop() if len(fitting) == 1 else None

    def labels(self) -> Iterator[tuple[WordBounds, Entity]]:
        return ((turn.label, turn.speaker) for turn in self.turns if turn.label)

    def _add_speaker(self, name: str, document: Document, has_short_forms: bool) -> None:
        if name.casefold() in self.speakers:
            return
        traits = _traits_of_label(name, document)
        entity = self.bearer(traits) if has_short_forms else None
        if entity is None:
            entity = Entity(is_narrator=True)
            entity.learn(traits)
            if traits.name:
                for word in traits.name.words:
                    self._bearers[word].append((traits.name, entity))
        self.speakers[name.casefold()] = entity

    def _in_words(self, turn: Turn, document: Document) -> SpeakersTurn:
        first, end = document.word_range(((turn.label or turn.content)[0], turn.content[1]))
        label_words = document.word_range(turn.label) if turn.label else (0, 0)
        label = WordBounds.of_range(label_words) if label_words[0] < label_words[1] else None
        listener = self.speakers[turn.listener.casefold()] if turn.listener else None
        return SpeakersTurn(turn, label, first, end, self.speakers[turn.speaker.casefold()], listener)

    @staticmethod
    def _add_listeners(turns: list[SpeakersTurn]) -> None:
        """Each speaks to the latest other speaker."""
        speaker = None
        other = None
        for turn in turns:
            if turn.speaker is not speaker:
                other = speaker
                speaker = turn.speaker
            turn.listener = turn.listener or other


def _traits_of_label(label: str, document: Document) -> Traits:
    """A role or a number, such as *user* or *Speaker 2*, is no name."""
    language = document.language
    spaced = label.replace("_", " ")
    alone = Document.from_text(spaced.title() if spaced.isupper() or spaced.islower() else spaced, language)
    if len(label) < 2 or not alone.words or alone.forms[0].lower() in language.speaker_roles:
        return Traits()
    # After a first word, its capital is its own.
    wording = Wording(alone.text, [alone.words[0], *alone.words], [0], tags=None)
    return language.traits_of(wording, 1, len(alone.words) + 1)


def _is_short_for(name: ProperName, full: ProperName) -> bool:
    """*Mrs Ortiz* may be Lena Ortiz, but *Ortiz* alone is not taken for *Mrs Ortiz*."""
    return set(name.words) <= set(full.words) and bool(name.title or not full.needs_title)
