"""Makes small collections from a corpus's sentences: an event, the same in other words, and a look-alike.

A corpus of topics has few pairs that differ only in who, where or when, so a model would not learn to look.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import TypeVar

import numpy as np

from ....configuration.events import ROLES
from ....pipelines.features.events import EventFeaturizer
from ....pipelines.languages.base import Language
from ....pipelines.text.document import Document
from ....pipelines.text.spans import WordRange
from .examples import EventExample

Item = TypeVar("Item")
_PARTICIPANTS = ("arg0", "arg1")
_REVERSAL_SHARE = 0.3  # of the look-alikes of an event with two named participants
_DONORS_TRIED = 5


@dataclass(frozen=True)
class _Sentence:
    """As an `EventExample`, with its words counted from 0."""

    forms: list[str]
    language: Language
    triggers: np.ndarray
    entities: np.ndarray
    arguments: np.ndarray

    def words_of(self, entity: int) -> WordRange:
        first, last, _ = self.entities[entity].tolist()
        return first, last + 1

    def is_free(self, entity: int) -> bool:
        """Whether no other mark overlaps it."""
        first, end = self.words_of(entity)
        marks = np.concatenate([self.triggers[:, :2], self.entities[:, :2]])
        return np.count_nonzero((marks[:, 0] < end) & (marks[:, 1] >= first)) == 1

    def rewritten(self, changes: Mapping[WordRange, Sequence[str]]) -> "_Sentence":
        """Each range lies within one entity."""
        forms = list(self.forms)
        triggers = self.triggers.copy()
        entities = self.entities.copy()
        for (first, end), words in sorted(changes.items(), reverse=True):
            forms[first:end] = words
            for marks in triggers, entities:
                marks[marks[:, 0] >= end, 0] += len(words) - (end - first)
                marks[marks[:, 1] >= end - 1, 1] += len(words) - (end - first)
        return replace(self, forms=forms, triggers=triggers, entities=entities)


@dataclass(frozen=True)
class _Detail:
    """The name or the date in an argument."""

    sentence: _Sentence
    trigger: int
    entity: int
    role: str
    kind: str  # only details of one kind are swapped: "participant", "location", or a date's unit
    words: WordRange

    @property
    def forms(self) -> list[str]:
        return self.sentence.forms[slice(*self.words)]

    @property
    def fact(self) -> tuple[int, str, int]:
        """The event's cluster, the role and the entity's cluster."""
        return self.sentence.triggers[self.trigger, 2], self.role, self.sentence.entities[self.entity, 2]


class ArgumentSwapper:
    """`first_cluster` and the numbers after it are free for the look-alikes."""

    def __init__(self, examples: Sequence[EventExample], featurizer: EventFeaturizer, first_cluster: int) -> None:
        self.featurizer = featurizer
        self.first_cluster = first_cluster
        self.sentences = [sentence for example in examples for sentence in _sentences_of(example)]
        self.details = [detail for sentence in self.sentences for detail in _details_of(sentence)]
        self.by_kind: dict[str, list[_Detail]] = defaultdict(list)
        self.by_fact: dict[tuple[int, str, int], list[_Detail]] = defaultdict(list)
        for detail in self.details:
            self.by_kind[detail.kind].append(detail)
            self.by_fact[detail.fact].append(detail)
        self.wordings: dict[int, list[list[str]]] = defaultdict(list)  # by an entity's cluster
        for sentence in self.sentences:
            for first, last, cluster in sentence.entities.tolist():
                if cluster and not sentence.language.is_pronoun(sentence.forms[first]):
                    self.wordings[cluster].append(sentence.forms[first : last + 1])

    def collections(self, per_sentence: float, random: np.random.Generator) -> Iterator[list[EventExample]]:
        """Participants, places and times get equal shares."""
        dates = [detail for detail in self.details if detail.role == "time"]
        pools = [pool for pool in (self.by_kind["participant"], self.by_kind["location"], dates) if pool]
        new_clusters = count(self.first_cluster)
        for _ in range(round(per_sentence * len(self.sentences)) if pools else 0):
            detail = _any_of(_any_of(pools, random), random)
            if look_alike := self._look_alike(detail, new_clusters, random):
                yield [self._example(each) for each in (look_alike, *self._true_reports(detail, random))]

    def _look_alike(
        self, detail: _Detail, new_clusters: Iterator[int], random: np.random.Generator
    ) -> _Sentence | None:
        """The events that had the detail become new ones. Of the others there is no telling."""
        sentence = detail.sentence
        opposites = [
            other
            for other in _details_of(sentence)
            if other.trigger == detail.trigger and {other.role, detail.role} == set(_PARTICIPANTS)
        ]
        if opposites and random.random() < _REVERSAL_SHARE:
            changes = {detail.words: opposites[0].forms, opposites[0].words: detail.forms}
            changed_events = [detail.trigger]
        else:
            donors = (_any_of(self.by_kind[detail.kind], random) for _ in range(_DONORS_TRIED))
            donor = next((each for each in donors if _are_unrelated(each, detail)), None)
            if donor is None:
                return None
            changes = {detail.words: donor.forms}
            changed_events = sentence.arguments[sentence.arguments[:, 1] == detail.entity, 0].tolist()
        changed = sentence.rewritten(changes)
        changed.triggers[:, 2] = 0
        changed.triggers[changed_events, 2] = [next(new_clusters) for _ in changed_events]
        changed.entities[:, 2] = 0
        return changed

    def _true_reports(self, detail: _Detail, random: np.random.Generator) -> list[_Sentence]:
        """Two that state the detail. One is nearly the sentence, so that a near copy is no sign of a conflict."""
        sentence = detail.sentence
        others = [
            entity
            for _, entity, role in sentence.arguments.tolist()
            if ROLES[role] in _PARTICIPANTS and entity != detail.entity and sentence.is_free(entity)
        ]
        reworded = sentence
        if others and (wordings := self.wordings.get(sentence.entities[entity := _any_of(others, random), 2])):
            reworded = sentence.rewritten({sentence.words_of(entity): _any_of(wordings, random)})
        witnesses = [each.sentence for each in self.by_fact[detail.fact] if each.sentence is not sentence]
        return [reworded, _any_of(witnesses, random) if witnesses and all(detail.fact) else sentence]

    def _example(self, sentence: _Sentence) -> EventExample:
        excerpt = self.featurizer.encode(Document.from_sentences([sentence.forms], language=sentence.language))
        marks = (sentence.triggers, sentence.entities, sentence.arguments)
        return EventExample(excerpt, *marks, marks_entities=True, marks_arguments=True)


def _any_of(items: Sequence[Item], random: np.random.Generator) -> Item:
    return items[int(random.integers(len(items)))]


def _are_unrelated(donor: _Detail, detail: _Detail) -> bool:
    *_, own_entity = detail.fact
    *_, other_entity = donor.fact
    is_same_entity = bool(own_entity) and own_entity == other_entity
    return not is_same_entity and set(donor.forms).isdisjoint(detail.sentence.forms)


def _sentences_of(example: EventExample) -> Iterator[_Sentence]:
    """Those with an argument."""
    words = example.excerpt.words
    sentences = words.columns["sentences"]
    trigger_sentences = sentences[example.triggers[:, 0]]
    entity_sentences = sentences[example.entities[:, 0]]
    trigger, entity, _ = example.arguments.T
    for number in np.unique(trigger_sentences[trigger]):
        first, end = np.searchsorted(sentences, [number, number + 1])
        triggers = example.triggers[trigger_sentences == number]
        entities = example.entities[entity_sentences == number]
        if max(triggers[:, 1].max(), entities[:, 1].max(initial=0)) >= end:  # a mark runs on into the next
            continue
        triggers[:, :2] -= first
        entities[:, :2] -= first
        arguments = example.arguments[(trigger_sentences[trigger] == number) & (entity_sentences[entity] == number)]
        arguments -= [np.searchsorted(trigger_sentences, number), np.searchsorted(entity_sentences, number), 0]
        yield _Sentence(words.spellings[first:end], words.language, triggers, entities, arguments)


def _details_of(sentence: _Sentence) -> Iterator[_Detail]:
    """Only those that the sentence states once, of events whose cluster is known."""
    forms = sentence.forms
    language = sentence.language
    wording = Document.from_sentences([forms], language=language).wording
    is_headline = not any(form.islower() and language.stem_of(form).weight for form in forms)  # so all have capitals
    for trigger, entity, number in sentence.arguments.tolist():
        if not sentence.triggers[trigger, 2] or not sentence.is_free(entity):
            continue
        role = ROLES[number]
        first, end = sentence.words_of(entity)
        if role == "time":
            dates = ((word, language.date_at(wording, word)) for word in range(first, end))
            found = [(date.unit, (word, word + 1)) for word, date in dates if date]
        else:
            named = [word for word in range(first, end) if _is_name(forms[word], language)]
            is_name = bool(named) and named[-1] > 0 and not is_headline  # the first word has a capital anyway
            kind = "participant" if role in _PARTICIPANTS else role
            found = [(kind, (named[0], named[-1] + 1))] if is_name else []
        for kind, (start, stop) in found:
            if forms[stop - 1] not in forms[:start] + forms[stop:]:
                yield _Detail(sentence, trigger, entity, role, kind, (start, stop))


def _is_name(form: str, language: Language) -> bool:
    return form[0].isupper() and bool(language.facts(form).content_form)
