"""One text's entities, which each new mention may join."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count, repeat

from ....modeling.batch import WordBounds
from ...runtimes.steps.links import LinkScores
from ...text.document import Document
from ...text.spans import WordRange
from ..clusters import Cluster, ScoredMention
from ..known_names import KnownNames
from .choice import Choice, PartLinks
from .dialogue import Dialogue
from .entity import Entity, gender_by_leaning
from .families import Families
from .groups import LISTS_REACH, company_of, counts_a_group, is_we, list_before
from .guesses import NO_GUESS, Guess
from .missed_names import missed_names
from .names import NameIndex
from .narration import Narration
from .offers import Offer, offer_of, without_twins
from .reunions import Reunions
from .seeds import Seeds
from .speaker_cues import Placed, Remark
from .transcript import SpeakersTurn, Transcript

# For a mention that no link places.
_SCORE_OF_A_RULE = 0.9  # by its name, or its speaker
_SCORE_OF_A_GUESS = 0.6  # by a new form of a name, or as a group; and for a name that the model missed

_LEAST_SUSPICION = 0.1  # the share of a link that a shared surname vetoes, from which it is remembered
_LEAST_PROBABILITY_IN_A_TAG = 0.3
_SURE_OF_A_SPEAKER = 0.5
_SURE_BY_BORROWED_WEIGHTS = 0.9
_SURE_OF_A_LINK = 0.5
_BESIDE_A_NAME = 6  # characters
_LARGEST_ABSORBED = 100  # mentions of a nameless entity that turns out to be a known one


class EntityMemory:
    """Reads a text's mentions, all at once or part by part. It keeps the latest mentions' entities, and names."""

    def __init__(self, document: Document, max_recent: int, max_name_words: int) -> None:
        self.document = document
        self.max_recent = max_recent
        self.dialogue = Dialogue(document)
        self.narration = Narration(document.wording)
        self.families = Families(document)
        self.names = NameIndex(max_name_words)
        self.entities: list[Entity | None] = []  # by row; None until a mention is placed
        self.has_given_mentions = False  # if so, none is passed over or added
        self.seeds: Seeds | None = None
        self.transcript = Transcript(document)
        self._clusters: list[Cluster] = [each.mentions for each in dict.fromkeys(self.transcript.speakers.values())]
        self._quoted: dict[WordRange, WordBounds] = {}  # a mention of each quotation's speaker
        self._work_start = 0  # word
        self._is_read = bytearray(len(document.words))  # whether a word is a mention, or in a mention's name

    def seed(self, known: KnownNames) -> None:
        self.seeds = Seeds(known, self.names, self.document.wording, self.document.language)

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
        scores: LinkScores,
        guesses: Sequence[Guess] = (),
    ) -> None:
        """The rows of `scores` are the recent mentions, then these. The scores of contradicted links are lowered."""
        rows = count(len(self.entities))
        self.entities += [None] * len(mentions)
        self.transcript.note_vocatives(mentions)
        offers = list(map(partial(offer_of, self.document), rows, mentions, probabilities, guesses or repeat(NO_GUESS)))
        if not self.has_given_mentions:
            offers = without_twins(offer for offer in offers if not self._is_misread(offer.words))
        links = PartLinks(scores, self.entities)
        # A speaker is often named after the quotation, so its "I" and "you" wait until the rest is placed.
        waiting: dict[int, list[Offer]] = defaultdict(list)
        placed: list[Offer] = []
        for offer in offers:
            pronoun = offer.traits.pronoun
            is_participant = pronoun is not None and pronoun.person < 3 and not pronoun.is_plural
            quotation = self.dialogue.quotation_at(offer.words.first)
            if is_participant and quotation is not None:
                waiting[quotation].append(offer)
                continue
            if counts_a_group(self.document, offer) and not links.is_linked(offer):
                entity = self._place_group(offer, placed)
            elif speakers_turn := self.transcript.turn_at(offer.words.first):
                entity = self._place_in_transcript(offer, speakers_turn, links)
            elif quotation is None:
                entity = self._place_in_narration(offer, links)
            else:
                entity = self._place(offer, self._choose(offer, links))
            entity.is_narrator |= is_participant
            placed.append(offer)
        if mentions and self.dialogue.quotations:
            likely = [offer for offer in placed if offer.probability > _LEAST_PROBABILITY_IN_A_TAG]
            self._read_dialogue(likely, waiting, mentions[-1].first, PartLinks(scores, self.entities))
        self.entities = self.entities[-self.max_recent :]
        self.names.trim()

    def end_work(self, end: int) -> None:
        """At the end of the text, and where another work begins. It takes a second look, and keeps only the names."""
        self.entities = []
        self.dialogue.forget()
        self.narration = Narration(self.document.wording)
        for entity, bearer in Reunions(self.names, self.document.sentence_starts, self._work_start):
            entity.mentions[:] = [each._replace(score=each.score * _SCORE_OF_A_RULE) for each in entity.mentions]
            self._absorb(entity, bearer)
        if not self.has_given_mentions:
            for words, bearer in missed_names(self.document, range(self._work_start, end), self._is_read, self.names):
                if not self.transcript.label_at(words.first):
                    bearer.mentions.insert(-1, ScoredMention(words, _SCORE_OF_A_GUESS))
        self._work_start = end

    def _is_misread(self, words: WordBounds) -> bool:
        return self.transcript.is_misread(words) or self.dialogue.is_cut_by(words)

    def _place_in_narration(self, offer: Offer, links: PartLinks) -> Entity:
        choice = self._choose(offer, links, is_narrated=True)
        pronoun = offer.traits.pronoun
        known = self.narration.holder_of_title(offer.words, offer.traits)
        if pronoun and pronoun.person == 1 and not pronoun.is_plural:
            narrator = self.narration.narrator_at(offer.words.first)
            was_vetoed = choice.entity is None and links.is_linked(offer)
            if narrator and (was_vetoed or self.narration.is_settled(narrator)):
                known = narrator
        if known not in (None, choice.entity):
            choice = choice._replace(entity=known, score=_SCORE_OF_A_RULE, certainty=1.0)
        if choice.entity is None and self.narration.issuer and is_we(offer) and offer.guess.type == "organization":
            choice = Choice(self.narration.issuer, _SCORE_OF_A_GUESS)
        entity = self._place(offer, choice)
        self.narration.note(offer.words, offer.traits, entity)
        return entity

    def _place_in_transcript(self, offer: Offer, turn: SpeakersTurn, links: PartLinks) -> Entity:
        if offer.words == turn.label:  # it is a mention already
            self.entities[offer.row] = turn.speaker
            return turn.speaker
        if known := self.transcript.participant(offer.words, offer.traits, turn):
            return self._join(offer, known, _SCORE_OF_A_RULE)
        barred = turn.speaker if offer.traits.pronoun else None
        return self._place(offer, self._choose(offer, links, barred))

    def _place_group(self, offer: Offer, earlier: list[Offer]) -> Entity:
        """*They both* has an antecedent, so the model has most likely overlooked a list."""
        near = self._as_placed(earlier[-LISTS_REACH:])
        listed = list_before(self.document, offer.words.first, near)
        group = next((each.entity for each in near if each.words == listed), None)
        if listed and group is None and not self.has_given_mentions and not self._is_misread(listed):
            group = Entity([ScoredMention(listed, _SCORE_OF_A_GUESS)])
            self._clusters.append(group.mentions)
        return self._place(offer, Choice(group, _SCORE_OF_A_GUESS if group else offer.probability))

    def _as_placed(self, offers: list[Offer]) -> list[Placed]:
        return [Placed(each.words, each.traits, entity) for each in offers if (entity := self.entities[each.row])]

    def _read_dialogue(
        self, likely: list[Offer], waiting: dict[int, list[Offer]], last_word: int, links: PartLinks
    ) -> None:
        """Attributes a part's quotations, given its `likely` mentions, and places those that were `waiting`."""
        by_words = {offer.words: offer for offer in likely}
        placed = self._as_placed(likely)
        ours: dict[int | None, list[Offer]] = defaultdict(list)  # the forms of "we", by quotation
        for offer in filter(is_we, likely):
            ours[self.dialogue.quotation_at(offer.words.first)].append(offer)
        for number, remark, pronoun in self.dialogue.read(placed, last_word):
            if pronoun and remark.speaker and pronoun.words in by_words:
                self._move(by_words[pronoun.words], remark.speaker, remark.score)
                pronoun.entity = remark.speaker
            for offer in ours[number]:
                if remark.speaker and (company := company_of(offer, remark.speaker, placed)):
                    self._move(offer, company, remark.score * _SCORE_OF_A_RULE)
            for offer in waiting[number]:
                self._place_participant(offer, remark, links)
            if remark.speaker is not None and remark.speaker.mentions:
                self._quoted[remark.quotation.first, remark.quotation.end] = remark.speaker.mentions[0].words
        for narrator, named in self.dialogue.narrators_named():
            named.is_narrator = True
            self._absorb(narrator, named)

    def _move(self, offer: Offer, shown: Entity, score: float) -> None:
        """The *she* of *said she*, or the *we* of a quotation, to the entity that the conversation shows."""
        entity = self.entities[offer.row]
        if entity is not None and entity is not shown:
            mentions = entity.mentions
            del mentions[next(at for at in reversed(range(len(mentions))) if mentions[at].words == offer.words)]
            self._join(offer, shown, score, certainty=score)

    def _place_participant(self, offer: Offer, remark: Remark, links: PartLinks) -> None:
        """Where the remark does not tell who *I* or *you* is, the links do, but the two are never one."""
        is_speaker = offer.traits.pronoun is not None and offer.traits.pronoun.person == 1
        is_borrowed = self.document.language.borrows_speaker_weights
        if is_speaker and remark.score < (_SURE_BY_BORROWED_WEIGHTS if is_borrowed else _SURE_OF_A_SPEAKER):
            linked = self._choose(offer, links, barred=None if is_borrowed else remark.listener)
            if linked.entity is not None and linked.score > _SURE_OF_A_LINK:
                remark.speaker = linked.entity
                if is_borrowed and remark.listener is linked.entity:
                    remark.listener = None
        elif not is_speaker and is_borrowed:
            linked = self._choose(offer, links, barred=remark.speaker)
            if linked.entity is not None and linked.score > _SURE_OF_A_LINK:
                remark.listener = linked.entity
        known = remark.speaker if is_speaker else remark.listener
        if known is not None:
            self._place(offer, Choice(known, remark.score, certainty=remark.score))
        elif is_speaker:
            remark.speaker = self._place(offer, self._choose(offer, links, barred=remark.listener))
        else:
            remark.listener = self._place(offer, self._choose(offer, links, barred=remark.speaker))

    def _choose(
        self, offer: Offer, links: PartLinks, barred: Entity | None = None, is_narrated: bool = False
    ) -> Choice:
        def fit(entity: Entity) -> float:
            if entity is barred or self.narration.rules_out(offer.words, offer.traits, entity, is_narrated):
                return 0.0
            if self._rules_out_name(offer, entity):
                return 0.0
            return entity.fit(offer.traits) * entity.fit_by_first_name(offer.traits)

        return links.choose(offer, fit)

    def _rules_out_name(self, offer: Offer, entity: Entity) -> bool:
        """For a name that the entity could bear, but that may well be a relative's."""
        if (name := offer.traits.name) is None or not entity.names or name in entity.names:
            return False
        gender = self.names.gender_of_first_name(name) or gender_by_leaning(offer.guess.leaning)
        return entity.is_against_first_name(name, gender) or self.families.leave_in_doubt(name, entity)

    def _rules_out_guess(self, offer: Offer, entity: Entity) -> bool:
        """For a new form of a name that no link vouches for. In 王芳问王老师, they are two."""
        if self._rules_out_name(offer, entity):
            return True
        if not offer.traits.counts_characters or not (entity.is_person or offer.traits.gender):
            return False
        is_beside = not entity.named_at.isdisjoint(range(offer.words.first - _BESIDE_A_NAME, offer.words.first))
        return is_beside or entity.fit_by_first_name(offer.traits) < 1

    def _place(self, offer: Offer, choice: Choice) -> Entity:
        """A known name outweighs a link."""
        entity, score, certainty, weights, vetoed = choice
        traits = offer.traits
        seed = self.seeds.named_by(offer.words.as_range(), traits) if self.seeds else None
        if seed is not None and not seed.mentions:
            self._clusters.append(seed.mentions)
        is_ruled_out = partial(self._rules_out_guess, offer)
        bearer = seed or self.names.bearer(traits, offer.words.first, entity, weights, is_ruled_out)
        if bearer is not None and bearer is not entity:
            if entity is not None and _may_be_absorbed(entity, bearer):
                self._absorb(entity, bearer)
            entity = bearer
            score = _SCORE_OF_A_RULE if seed or traits.name in bearer.names else _SCORE_OF_A_GUESS
        if bearer is not None:
            certainty = 1.0 if seed else self.names.certainty(traits, bearer, weights)
        if entity is None:
            entity = Entity()
            self._clusters.append(entity.mentions)
        for other, share in vetoed.items():
            if share > _LEAST_SUSPICION and self.families.leave_in_doubt(traits.name, other):
                entity.suspects.add(other)
        return self._join(offer, entity, score, certainty)

    def _join(self, offer: Offer, entity: Entity, score: float, certainty: float = 1.0) -> Entity:
        words = offer.words
        entity.mentions.append(ScoredMention(words, score, offer.guess.types, certainty))
        entity.learn(offer.traits, offer.guess)
        if offer.traits.name:
            self.names.add(offer.traits.name, entity)
        for word in range(*offer.traits.name_words or (0, 0)):
            self._is_read[word] = True
        self._is_read[words.first] |= words.first == words.last
        for row in offer.twins or [offer.row]:
            self.entities[row] = entity
        return entity

    def _absorb(self, entity: Entity, bearer: Entity) -> None:
        for name in entity.names:
            self.names.add(name, bearer)
        bearer.take_in(entity)
        self.entities[:] = [bearer if each is entity else each for each in self.entities]
        self.dialogue.replace(entity, bearer)
        self.narration.replace(entity, bearer)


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
