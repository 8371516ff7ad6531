"""The speakers of a transcript, who are known before it is read."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ....modeling.batch import WordBounds
from ...languages.base import ProperName, Traits
from ...text.document import Document, Turn
from ...text.turns import turns_of
from ..clusters import ScoredMention
from .entity import Entity, differ_in_epithet
from .speech_tags import is_set_off

_SCORE_OF_A_LABEL = 0.99
_LONGEST_INTRODUCTION = 3  # words


@dataclass
class SpeakersTurn:
    source: Turn
    label: WordBounds | None
    first: int  # word, with the label
    end: int
    speaker: Entity
    listener: Entity | None = None  # unless a vocative says otherwise
    answerer: Entity | None = None  # the next other speaker


class Transcript:
    """A text of another kind has no turns."""

    def __init__(self, document: Document) -> None:
        self.speakers: dict[str, Entity] = {}
        self._bearers: dict[str, list[tuple[ProperName, Entity]]] = defaultdict(list)  # by each word of a name
        self._wording = document.wording
        self._language = document.language
        self._vocatives: list[tuple[int, Entity]] = []  # by their first word
        self._sentence_starts = document.sentence_starts
        turns = turns_of(document)
        names = [name for turn in turns for name in (turn.speaker, turn.listener) if name]
        for name in sorted(dict.fromkeys(names), key=len, reverse=True):  # "Lena" may be short for "Lena Ortiz"
            self._add_speaker(name, document, has_short_forms=turns[0].label is not None)
        self.turns = [self._in_words(turn, document) for turn in turns]
        answerers = _latest_others(self.turns[::-1])[::-1]
        for turn, previous, answerer in zip(self.turns, _latest_others(self.turns), answerers, strict=True):
            turn.answerer = turn.listener or answerer or previous
            turn.listener = turn.listener or previous or answerer
        for turn in self.turns:
            if turn.label:
                turn.speaker.mentions.append(ScoredMention(turn.label, _SCORE_OF_A_LABEL))

    def turn_at(self, word: int) -> SpeakersTurn | None:
        number = bisect_right(self.turns, word, key=lambda turn: turn.first) - 1
        return self.turns[number] if number >= 0 and word < self.turns[number].end else None

    def label_at(self, word: int) -> WordBounds | None:
        turn = self.turn_at(word)
        return turn.label if turn and turn.label and word <= turn.label.last else None

    def bearer(self, traits: Traits) -> Entity | None:
        """The one speaker whose name a mention is, in full or cut short."""
        if (name := traits.name) is None:
            return None
        sharing = self._bearers.get(name.words[-1], []) + self._bearers.get(name.words[0], [])
        exact = {entity for own, entity in sharing if own == name}
        fitting = exact or {entity for own, entity in sharing if _is_short_for(name, own) and entity.fit(traits) == 1}
        return fitting.pop() if len(fitting) == 1 else None

    def note_vocatives(self, mentions: Sequence[WordBounds]) -> None:
        """Of the next part, those that name a speaker."""
        self._vocatives = []
        for words in mentions if self.turns else ():
            if (turn := self.turn_at(words.first)) and is_set_off(self._wording, words, self._language):
                bearer = self.bearer(self._language.traits_of(self._wording, *words.as_range()))
                if bearer is not None and bearer is not turn.speaker:
                    self._vocatives.append((words.first, bearer))

    def is_misread(self, words: WordBounds) -> bool:
        """Whether a span runs on from the name that opens a turn, or into a vocative: *Ana: I*, *your plan, Ana*."""
        if (label := self.label_at(words.first)) and words != label:
            return True
        following = bisect_right(self._vocatives, words.first, key=lambda vocative: vocative[0])
        return (
            following < len(self._vocatives)
            and self._vocatives[following][0] == words.last
            and (self._wording.form(words.last - 1) == ",")
        )

    def participant(self, words: WordBounds, traits: Traits, turn: SpeakersTurn) -> Entity | None:
        """The speaker that a mention stands for, if the turn or a name tells."""
        pronoun = traits.pronoun
        if pronoun is None:
            return self.bearer(traits) or (turn.speaker if self._introduces(words, traits, turn) else None)
        if pronoun.is_plural or pronoun.person == 3:
            return None
        if pronoun.person == 1:
            return turn.speaker
        is_group = self._wording.form_after(words.last) in self._language.group_words
        return None if is_group else self._listener_at(words.first, turn)

    def _introduces(self, words: WordBounds, traits: Traits, turn: SpeakersTurn) -> bool:
        """Whether a speaker with no name gives one: *I'm Ana*, but not *I'm Ana's*."""
        around = self._wording.form(words.last) + self._wording.form_after(words.last)
        if traits.name is None or turn.speaker.names or self._language.without_possessive(around) != around:
            return False
        before = self._wording.forms[max(turn.first, words.first - _LONGEST_INTRODUCTION) : words.first]
        said = "".join(f" {self._language.spelling(form).lower()}" for form in before)
        return said.endswith(self._language.introductions)

    def _listener_at(self, word: int, turn: SpeakersTurn) -> Entity | None:
        """Whom the turn has last addressed by the end of a word's sentence, or else whom it answers or asks."""
        following = bisect_right(self._sentence_starts, word)
        sentence_end = self._sentence_starts[following] if following < len(self._sentence_starts) else turn.end
        latest = bisect_left(self._vocatives, sentence_end, key=lambda vocative: vocative[0]) - 1
        if latest >= 0 and self._vocatives[latest][0] >= turn.first:
            return self._vocatives[latest][1]
        return turn.answerer if self._wording.form(sentence_end - 1) in ("?", "？") else turn.listener

    def _add_speaker(self, name: str, document: Document, has_short_forms: bool) -> None:
        if name.casefold() in self.speakers:
            return
        traits = _traits_of_label(name, document)
        entity = self.bearer(traits) if has_short_forms and not (traits.name and traits.name.epithet) else None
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


def _latest_others(turns: list[SpeakersTurn]) -> list[Entity | None]:
    """For each turn, the latest other speaker."""
    others: list[Entity | None] = [None]
    for before, turn in pairwise(turns):
        others.append(others[-1] if turn.speaker is before.speaker else before.speaker)
    return others[: len(turns)]


def _traits_of_label(label: str, document: Document) -> Traits:
    """A role or a number, such as *user* or *Speaker 2*, is no name."""
    language = document.language
    spaced = label.replace("_", " ")
    alone = Document.from_text(spaced.title() if spaced.isupper() or spaced.islower() else spaced, language)
    if len(label) < 2 or not alone.words or alone.forms[0].lower() in language.speaker_roles:
        return Traits()
    return language.traits_of(alone.wording.as_lone_name(), 0, len(alone.words))


def _is_short_for(name: ProperName, full: ProperName) -> bool:
    """*Mrs Ortiz* may be Lena Ortiz, but *Ortiz* alone is not taken for *Mrs Ortiz*."""
    is_a_part = set(name.words) <= set(full.words) and not differ_in_epithet(name, full)
    return is_a_part and bool(name.title or not full.needs_title)
