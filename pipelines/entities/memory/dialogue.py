"""Follows who speaks, and to whom, from one quotation to the next."""

import math
from bisect import bisect_right
from collections import Counter, deque
from collections.abc import Iterator

from ....modeling.batch import WordBounds
from ...languages.base import ProperName
from ...text.document import Document
from ...text.turns import turns_of
from .entity import Entity
from .speaker_cues import LONGEST_PAUSE, CueFinder, Placed, Remark, is_he_or_she
from .speech_tags import quotations_in

REMARKS_KEPT = 12
_MENTIONS_KEPT = 100  # of the part before
# Training cannot weigh this cue, as its pronouns' links are all right.
_WEIGHT_OF_A_PRONOUNS_LINK = 4.0
_CALLS_OF_A_NARRATOR = 2


class Dialogue:
    """Ranks the entities around each quotation by a sum of trained weights."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.quotations = quotations_in(document)
        self.remarks: deque[Remark] = deque(maxlen=REMARKS_KEPT)
        self._read = 0  # quotations
        self._placed: list[Placed] = []
        self._narrated_names: set[ProperName] = set()
        self._calls: Counter[tuple[Entity, Entity]] = Counter()  # of a narrator, by the name of an entity

    def quotation_at(self, word: int) -> int | None:
        number = bisect_right(self.quotations, word, key=lambda each: each.first) - 1
        return number if number >= 0 and word < self.quotations[number].end else None

    def is_cut_by(self, words: WordBounds) -> bool:
        """Whether a span holds one of a quotation's two marks, and not the other."""
        for number in {self.quotation_at(words.first), self.quotation_at(words.last)}:
            if number is not None:
                quotation = self.quotations[number]
                holds_closing = quotation.is_closed and words.last >= quotation.end - 1
                has_opening_mark = not self.document.wording.form(quotation.first)[0].isalnum()
                if (words.first < quotation.first + has_opening_mark) != holds_closing:
                    return True
        return False

    def read(self, placed: list[Placed], last_word: int) -> Iterator[tuple[int, Remark, Placed | None]]:
        """For each quotation of a part: its number, its remark, and any pronoun that its tag has for the speaker."""
        self._placed = self._placed[-_MENTIONS_KEPT:] + placed
        finder = CueFinder(self.document, self.quotations, self._placed)
        self._narrated_names.update(each.traits.name for each in finder.narrated if each.traits.name)
        if self.remarks:  # the last of the part before may go on into this one
            yield self._read - 1, self.remarks[-1], None
        end = bisect_right(self.quotations, last_word, key=lambda each: each.first)
        for number in range(self._read, end):
            tag = finder.tagged_speaker(number)
            pronoun = tag if tag and is_he_or_she(tag) else None
            remark = self._attribute(finder, number, pronoun)
            self._note_calls(finder, number, remark)
            self.remarks.append(remark)
            self._read = number + 1
            yield number, remark, pronoun

    def narrators_named(self) -> Iterator[tuple[Entity, Entity]]:
        """A narrator, and one who is the same: others call the narrator by that name, which the narration lacks."""
        for (narrator, named), calls in self._calls.most_common():
            is_narrated = not self._narrated_names.isdisjoint(named.names)
            if is_narrated or named.is_narrator or not narrator.mentions or not named.mentions:
                continue
            # A name that is hardly used may be a wrong link, such as to the author on the title page.
            against = 0 if any(map(narrator.may_bear, named.names)) else narrator.names.total()
            is_sure_of_name = narrator.is_given or (against and turns_of(self.document))
            if calls >= _CALLS_OF_A_NARRATOR + against and not is_sure_of_name:
                yield narrator, named

    def forget(self) -> None:
        """All but its place in the text."""
        latest = [Remark(remark.quotation, None, None) for remark in self.remarks][-1:]
        self.remarks = deque(latest, maxlen=REMARKS_KEPT)
        self._placed = []
        self._narrated_names.clear()
        self._calls.clear()

    def replace(self, old: Entity, new: Entity) -> None:
        for remark in self.remarks:
            remark.speaker = new if remark.speaker is old else remark.speaker
            remark.listener = new if remark.listener is old else remark.listener
        for mention in self._placed:
            mention.entity = new if mention.entity is old else mention.entity

    def _attribute(self, finder: CueFinder, number: int, pronoun: Placed | None) -> Remark:
        weights = self.document.language.speaker_weights
        cues = finder.cues(number, self.remarks)
        scores = {entity: math.fsum(weights.get(cue, 0.0) for cue in own) for entity, own in cues.items()}
        if pronoun:
            scores[pronoun.entity] += _WEIGHT_OF_A_PRONOUNS_LINK
        speaker = max(scores, key=scores.__getitem__) if weights else None
        probability = 1 / sum(math.exp(score - scores[speaker]) for score in scores.values())
        return Remark(self.quotations[number], speaker, listener_of(finder, number, speaker, self.remarks), probability)

    def _note_calls(self, finder: CueFinder, number: int, remark: Remark) -> None:
        partners = [each.speaker for each in list(self.remarks)[-2:]]
        partners += [tag.entity for each in finder.answer_to(number) if (tag := finder.tagged_speaker(each))]
        narrator = next((each for each in partners if each and each.is_narrator and each is not remark.speaker), None)
        for mention in finder.addressed(number) if narrator else ():
            if narrator and mention.traits.name and mention.entity is not narrator:
                self._calls[narrator, mention.entity] += 1


def listener_of(finder: CueFinder, number: int, speaker: Entity | None, remarks: deque[Remark]) -> Entity | None:
    """Whom it addresses, or else whom it answers, or else who answers it."""
    candidates: list[Entity | None] = []
    for each in [number, *finder.paragraph_of(number)]:
        candidates += [mention.entity for mention in finder.addressed(each)]
    if remarks and finder.quotations[number].first - remarks[-1].quotation.end <= LONGEST_PAUSE:
        candidates += [remarks[-1].speaker, remarks[-1].listener]
    candidates += [tag.entity for each in finder.answer_to(number) if (tag := finder.tagged_speaker(each))]
    return next((each for each in candidates if each not in (None, speaker)), None)
