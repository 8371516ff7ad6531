"""One text's entities, which each new mention may join."""

import math
from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from ....modeling.batch import WordBounds
from ...languages.base import Traits
from ...runtimes.steps.links import LinkScores
from ...text.document import Document
from ...text.spans import WordRange
from ..clusters import Cluster, ScoredMention
from ..known_names import KnownNames
from .dialogue import Dialogue
from .entity import Entity
from .guesses import NO_GUESS, Guess
from .names import NameIndex
from .narration import Narration
from .seeds import Seeds
from .speaker_cues import Placed, Remark
from .transcript import SpeakersTurn, Transcript

_SCORE_OF_A_RULE = 0.9  # for a mention that a name or a speaker places, and no link
_LEAST_SHARE = 1e-6  # of a link that is looked at
_MOST_GAIN = 10  # times its own probability, that a pronoun's link takes over from contradicted ones
_LEAST_PROBABILITY_IN_A_TAG = 0.3
_SURE_OF_A_SPEAKER = 0.5
_SURE_OF_A_LINK = 0.5
_LARGEST_ABSORBED = 100  # mentions of a nameless entity that turns out to be a known one


class _Mention(NamedTuple):
    row: int  # in the links
    words: WordBounds
    probability: float
    traits: Traits
    guess: Guess


class _Choice(NamedTuple):
    entity: Entity | None
    score: float
    weights: dict[Entity, float]


class EntityMemory:
    """Reads a text's mentions, all at once or part by part. It keeps the latest mentions' entities, and names."""

    def __init__(self, document: Document, max_recent: int, max_name_words: int) -> None:
        self.document = document
        self.max_recent = max_recent
        self.wording = document.wording
        self.dialogue = Dialogue(document)
        self.narration = Narration(self.wording)
        self.names = NameIndex(max_name_words)
        self.entities: list[Entity | None] = []  # by row; None until a mention is placed
        self.has_given_mentions = False  # if so, none is passed over
        self.seeds: Seeds | None = None
        self.transcript = Transcript(document)
        self._clusters: list[Cluster] = [each.mentions for each in dict.fromkeys(self.transcript.speakers.values())]
        self._quoted: dict[WordRange, WordBounds] = {}  # a mention of each quotation's speaker

    def seed(self, known: KnownNames) -> None:
        self.seeds = Seeds(known, self.names, self.wording, self.document.language)

    def forget_all_but_names(self) -> None:
        """Where another work begins."""
        self.entities = []
        self.dialogue.forget()
        self.narration = Narration(self.wording)

    def clusters(self) -> list[Cluster]:
        """Singletons included."""
        return [sorted(cluster) for cluster in self._clusters if cluster]

    def speakers(self) -> dict[WordRange, WordBounds]:
        """For the words of each turn and quotation, a mention of its speaker, if there is one."""
        turns = [turn for turn in self.transcript.turns if turn.speaker.mentions]
        spoken = {self.document.word_range(turn.source.content): turn.speaker.mentions[0].words for turn in turns}
        return self._quoted | spoken

    def read(
        self,
        mentions: Sequence[WordBounds],
        probabilities: Sequence[float],
        links: LinkScores,
        guesses: Sequence[Guess] = (),
    ) -> None:
        """The rows of `links` are the recent mentions, then these. The scores of contradicted links are lowered."""
        first_row = len(self.entities)
        self.entities += [None] * len(mentions)
        shares = links.probabilities()
        # A speaker is often named after the quotation, so its "I" and "you" wait until the rest is placed.
        waiting: dict[int, list[_Mention]] = defaultdict(list)
        likely: list[_Mention] = []
        self.transcript.note_vocatives(mentions)
        for row, found in enumerate(zip(mentions, probabilities, guesses or repeat(NO_GUESS), strict=False), first_row):
            words, probability, guess = found
            if not self.has_given_mentions and self.transcript.is_misread(words):
                continue
            traits = self.document.language.traits_of(self.wording, *words.as_range())
            if not traits.is_named_first(self.wording.form(words.first)):
                guess = Guess(guess.types)  # a job, or a surname after a title, says nothing of gender
            mention = _Mention(row, words, probability, traits, guess)
            pronoun = mention.traits.pronoun
            is_participant = pronoun is not None and pronoun.person < 3 and not pronoun.is_plural
            quotation = self.dialogue.quotation_at(words.first)
            if is_participant and quotation is not None:
                waiting[quotation].append(mention)
                continue
            if speakers_turn := self.transcript.turn_at(words.first):
                entity = self._place_in_transcript(mention, speakers_turn, links, shares)
            elif quotation is None:
                entity = self._place_in_narration(mention, links, shares)
            else:
                entity = self._place(mention, self._choose(mention, links, shares))
            entity.is_narrator |= is_participant
            if probability > _LEAST_PROBABILITY_IN_A_TAG:
                likely.append(mention)
        if mentions and self.dialogue.quotations:
            self._read_dialogue(likely, waiting, mentions[-1].first, links)
        self.entities = self.entities[-self.max_recent :]
        self.names.trim()

    def _place_in_narration(self, mention: _Mention, links: LinkScores, shares: np.ndarray) -> Entity:
        choice = self._choose(mention, links, shares, is_narrated=True)
        pronoun = mention.traits.pronoun
        known = self.narration.holder_of_title(mention.words, mention.traits)
        was_linked = shares[mention.row, 0] < 0.5  # though to someone who cannot be the narrator
        if choice.entity is None and was_linked and pronoun and pronoun.person == 1 and not pronoun.is_plural:
            known = self.narration.narrator_at(mention.words.first)
        if known not in (None, choice.entity):
            choice = choice._replace(entity=known, score=_SCORE_OF_A_RULE)
        entity = self._place(mention, choice)
        self.narration.note(mention.words, mention.traits, entity)
        return entity

    def _place_in_transcript(
        self, mention: _Mention, turn: SpeakersTurn, links: LinkScores, shares: np.ndarray
    ) -> Entity:
        if mention.words == turn.label:  # it is a mention already
            self.entities[mention.row] = turn.speaker
            return turn.speaker
        if known := self.transcript.participant(mention.words, mention.traits, turn):
            return self._join(mention, known, _SCORE_OF_A_RULE)
        barred = turn.speaker if mention.traits.pronoun else None
        return self._place(mention, self._choose(mention, links, shares, barred))

    def _read_dialogue(
        self, likely: list[_Mention], waiting: dict[int, list[_Mention]], last_word: int, links: LinkScores
    ) -> None:
        """Attributes a part's quotations, given its `likely` mentions, and places those that were `waiting`."""
        shares = links.probabilities()
        by_words = {mention.words: mention for mention in likely}
        placed = [Placed(each.words, each.traits, entity) for each in likely if (entity := self.entities[each.row])]
        for number, remark, pronoun in self.dialogue.read(placed, last_word):
            if pronoun and remark.speaker not in (None, pronoun.entity) and pronoun.words in by_words:
                self._move(by_words[pronoun.words], pronoun, remark)
            for mention in waiting[number]:
                self._place_participant(mention, remark, links, shares)
            if remark.speaker is not None and remark.speaker.mentions:
                self._quoted[remark.quotation.first, remark.quotation.end] = remark.speaker.mentions[0].words
        for narrator, named in self.dialogue.narrators_named():
            if not narrator.names or any(map(narrator.may_bear, named.names)):
                named.is_narrator = True
                self._absorb(narrator, named)

    def _move(self, mention: _Mention, pronoun: Placed, remark: Remark) -> None:
        """The *she* of *said she*, to the speaker that the conversation shows."""
        mentions = pronoun.entity.mentions
        index = next((at for at in reversed(range(len(mentions))) if mentions[at].words == mention.words), None)
        if index is not None and remark.speaker is not None:
            del mentions[index]
            pronoun.entity = self._join(mention, remark.speaker, remark.score)

    def _place_participant(self, mention: _Mention, remark: Remark, links: LinkScores, shares: np.ndarray) -> None:
        """Where the remark does not tell who *I* or *you* is, the links do, but the two are never one."""
        is_speaker = mention.traits.pronoun is not None and mention.traits.pronoun.person == 1
        if is_speaker and remark.score < _SURE_OF_A_SPEAKER:
            linked = self._choose(mention, links, shares, barred=remark.listener)
            if linked.entity is not None and linked.score > _SURE_OF_A_LINK:
                remark.speaker = linked.entity
        known = remark.speaker if is_speaker else remark.listener
        if known is not None:
            self._place(mention, _Choice(known, remark.score, {}))
        elif is_speaker:
            remark.speaker = self._place(mention, self._choose(mention, links, shares, barred=remark.listener))
        else:
            remark.listener = self._place(mention, self._choose(mention, links, shares, barred=remark.speaker))

    def _choose(
        self,
        mention: _Mention,
        links: LinkScores,
        shares: np.ndarray,
        barred: Entity | None = None,
        is_narrated: bool = False,
    ) -> _Choice:
        """The most probable entity, with the shares of its mentions summed."""
        unlinked = float(shares[mention.row, 0])
        if unlinked > 0.5 and mention.traits.name is None:
            return _Choice(None, mention.probability, {})
        weights: dict[Entity, float] = defaultdict(float)
        fits: dict[Entity | None, float] = {None: 0.0, barred: 0.0}
        offered = zip(links.candidates[mention.row].tolist(), shares[mention.row, 1:].tolist(), strict=True)
        for slot, (candidate, share) in enumerate(offered):
            if share < _LEAST_SHARE:
                continue
            entity = self.entities[candidate]
            if entity is not None and entity not in fits:
                fits[entity] = entity.fit(mention.traits) * entity.fit_by_first_name(mention.traits)
                if self.narration.rules_out(mention.words, mention.traits, entity, is_narrated):
                    fits[entity] = 0.0
            if entity is not None and fits[entity]:
                weights[entity] += share * fits[entity]
            if fits[entity] != 1:
                links.scores[mention.row, slot] += math.log(fits[entity]) if fits[entity] else -math.inf
        linked = sum(weights.values())
        # A pronoun still needs an antecedent, so what one candidate loses goes to the next.
        gain = min(_MOST_GAIN, (1 - unlinked) / linked) if mention.traits.pronoun and linked else 1.0
        best = max(weights, key=weights.__getitem__, default=None)
        if best is None or gain * weights[best] <= unlinked:
            return _Choice(None, mention.probability, weights)
        return _Choice(best, gain * weights[best] / (gain * linked + unlinked), weights)

    def _place(self, mention: _Mention, choice: _Choice) -> Entity:
        """A known name outweighs a link."""
        entity, score, weights = choice
        seed = self.seeds.named_by(mention.words.as_range(), mention.traits) if self.seeds else None
        if seed is not None and not seed.mentions:
            self._clusters.append(seed.mentions)
        bearer = seed or self.names.bearer(mention.traits, mention.words.first, entity, weights)
        if bearer is not None and bearer is not entity:
            if entity is not None and _may_be_absorbed(entity, bearer):
                self._absorb(entity, bearer)
            entity = bearer
            score = _SCORE_OF_A_RULE
        if entity is None:
            entity = Entity()
            self._clusters.append(entity.mentions)
        return self._join(mention, entity, score)

    def _join(self, mention: _Mention, entity: Entity, score: float) -> Entity:
        entity.mentions.append(ScoredMention(mention.words, score, mention.guess.types))
        entity.learn(mention.traits, mention.guess.leaning)
        if mention.traits.name:
            self.names.add(mention.traits.name, entity)
        self.entities[mention.row] = entity
        return entity

    def _absorb(self, nameless: Entity, bearer: Entity) -> None:
        bearer.mentions[-1:-1] = nameless.mentions  # the bearer's latest stays last
        bearer.vote(nameless.genders)
        nameless.mentions.clear()
        self.entities = [bearer if each is nameless else each for each in self.entities]
        self.dialogue.replace(nameless, bearer)
        self.narration.replace(nameless, bearer)


def _may_be_absorbed(linked: Entity, bearer: Entity) -> bool:
    """As in *A woman came in. She sat down. It was Ana.*"""
    is_small = len(linked.mentions) <= _LARGEST_ABSORBED
    return (
        is_small
        and not linked.names
        and not linked.is_narrator
        and not linked.is_given
        and linked.gender in (None, bearer.gender)
    )
