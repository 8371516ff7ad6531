"""Trains `EventCorefModel`. A step reads documents that tell like stories, as only those have hard pairs."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
from transformers import pipeline

from ....checkpoints import DEFAULT_MODEL, locate
from ....configuration.errors import AnaphorError
from ....model_cards.card import Score, TrainingData
from ....model_cards.uses import use_of
from ....modeling.events.model import EventCorefModel
from ....pipelines.base import ClusterPipeline
from ....pipelines.entities.results import build_result
from ....pipelines.entities.topics import DocumentSpace, terms_of
from ....pipelines.events import EventCoreferencePipeline
from ....pipelines.features.events import EventFeaturizer, Excerpt, sentences_touching
from ....pipelines.runtimes.tensors import as_tensors
from ....pipelines.text.spans import Span
from ...corpora.corpus import HELD_OUT
from ...corpora.event_records import EventDocument
from ...corpora.holding_out import last_tenth
from ...digest import digest_of
from ...encoder_cache import cached_encoder
from ...evaluation import Result
from ...recipe import COREFERENCE_FIELDS, EVENT_FIELDS, Recipe, Stage
from ..base import Task
from ..exclusion import Exclusion
from ..labels import LabelCount
from ..languages import reading_any_language
from ..noise import with_noise
from ..overlap import ScoredTexts
from ..pieces import Bundle, Piece, bundle
from ..repeats import check_repeats, require_text
from ..splits import Splits
from ..start import load_start
from ..thresholds import set_best_value
from .arguments import needs_arguments, with_arguments
from .compatibility import compatible_pairs, with_clues_hidden
from .examples import EventExample, ExampleGroup, cluster_keys, example_of, fitted, in_parts, labels_of, number_clusters
from .scoring import EventCorpus
from .swapping import ArgumentSwapper

_BATCH_TOKENS = 800
_LOOSER = 0.4  # of the topic threshold, so that a step also has like stories to tell apart
_TRIGGER_THRESHOLDS = [0.5, 0.4, 0.3, 0.2, 0.15, 0.6]  # the default first, as it wins a tie
_LINK_THRESHOLDS = [0.5, 0.4, 0.6, 0.3, 0.7, 0.2]
# Only the order of these scores is trained, and all may crowd at one end.
_MORE_THRESHOLDS = {
    "cosine": [0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.98, 0.99, 0.995, 0.998],
    "distance": [0.8, 0.1, 0.05, 0.03, 0.02, 0.01, 0.005],
    "max_margin": [0.8, 0.85, 0.1, 0.9, 0.05, 0.95],
}
_TOPIC_THRESHOLDS = [0.5, 0.45, 0.4]
Groups = list[list[EventExample]]  # topics, or small collections
_USED_FIELDS = {"batch_tokens", "repeats", "token_masking", "lowercase_share", *EVENT_FIELDS}


class EventTask(Task[EventCorefModel, Bundle[EventExample]]):
    model_class = EventCorefModel

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        super().__init__(recipe, data_dir, encoding)
        read = partial(EventCorpus.read, data_dir=data_dir, encoding=encoding)
        self.splits = Splits(recipe, read, last_tenth)
        check_repeats(recipe, [corpus.name for corpus in self.splits.train])
        self.splits.ensure_dev()
        self.exclusion = Exclusion(recipe, read, data_dir, encoding)
        self.splits.train = list(map(_with_derived_arguments, self.splits.train))

    def data_digest(self) -> str:
        documents = (document for corpus in self.splits.train + self.splits.dev for document in corpus.documents)
        return digest_of([each.text, each.events, each.entities, each.annotated] for each in documents)

    def drop_excluded(self) -> None:
        splits = self.splits
        splits.drop_excluded(self.exclusion)
        given = [corpus for corpus in splits.dev + splits.test if corpus.split not in ("train", HELD_OUT)]
        splits.drop_scored(ScoredTexts(text for corpus in given for text in corpus.texts))
        if not any(corpus.documents for corpus in splits.train):
            raise AnaphorError("every training document is in the dev or test data too")

    def training_texts(self) -> list[list[str]]:
        return [corpus.texts for corpus in self.splits.train]

    def notes(self) -> list[str]:
        return super().notes() + self.label_count.notes()

    def build_model(self) -> EventCorefModel:
        documents = [document for corpus in self.splits.train for document in corpus.documents]
        event_clusters, shared = self._cluster_numbers("events")
        entity_clusters, _ = self._cluster_numbers("entities")
        values = _attribute_values(documents)
        attributes = {name: sorted(own) or ["event"] for name, own in values.items()}
        labels = {"types": attributes.pop("type"), "attributes": attributes, "training_clusters": 1 + shared}
        settings = {} if self.recipe.model else labels
        model, self.tokenizer = load_start(self.model_class, self.recipe, settings | self.recipe.config)
        for name in values["type"] - set(model.config.types):
            raise AnaphorError(f"the model does not know the event type {name!r}; for new types, start from --encoder")
        self.featurizer = EventFeaturizer(self.tokenizer, model.config)
        self.label_count = LabelCount(model.config.max_mention_width, links_wide_ones=True)
        collections = defaultdict(list)
        examples = []
        terms = []  # for each example, those of its whole document
        names = [corpus.name for corpus in self.splits.train for _ in corpus.documents]
        for marked, name, own_events, own_entities in zip(
            documents, names, event_clusters, entity_clusters, strict=True
        ):
            for part in in_parts(fitted(marked, self.label_count)):
                example = replace(example_of(part, own_events, own_entities, self.featurizer), corpus=name)
                if marked.collection:
                    collections[marked.collection].append(example)
                else:
                    examples.append(example)
                    terms.append(terms_of(marked.document))
        topics = DocumentSpace(terms).topics(_LOOSER * _TOPIC_THRESHOLDS[0])
        self.topics = [[examples[index] for index in topic] for topic in topics]
        self.collections = list(collections.values())
        self.first_free_cluster = 1 + max((number for own in event_clusters for number in own), default=0)
        return model

    @cached_property
    def swapper(self) -> ArgumentSwapper:
        examples = [example for topic in self.topics for example in topic]
        return ArgumentSwapper(examples, self.featurizer, self.first_free_cluster)

    def _cluster_numbers(self, kind: str) -> tuple[list[list[int]], int]:
        """For each document's marks, and how many clusters are not singletons."""
        keys = [
            [key and (number, key) for key in own]
            for number, corpus in enumerate(self.splits.train)
            for own in cluster_keys(corpus.documents, kind)
        ]
        numbers, shared = number_clusters(key for own in keys for key in own if key)
        return [[numbers.get(key, 0) for key in own] for own in keys], shared

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Bundle[EventExample]]:
        capacity = stage.batch_tokens or _BATCH_TOKENS
        runs = []
        # Each reading is bundled alone, so that no document meets its own repeat.
        for topics in _readings(self.topics, stage, random):
            shuffled = (topics[index] for index in random.permutation(len(topics)))
            runs += bundle((topic[index] for topic in shuffled for index in random.permutation(len(topic))), capacity)
        swapped = list(self.swapper.collections(stage.argument_swapping, random)) if stage.argument_swapping else []
        for collections in [*_readings(self.collections, stage, random), swapped]:
            groups = (ExampleGroup(collections[index]) for index in random.permutation(len(collections)))
            runs += [[example for group in run for example in group.examples] for run in bundle(groups, capacity)]
        require_text(runs)
        return [Bundle(runs[index], int(random.integers(2**31))) for index in random.permutation(len(runs))]

    def collate(self, stage: Stage, examples: Sequence[Bundle[EventExample]]) -> dict[str, object]:
        documents = [document for example in examples for document in example.pieces]
        labels = labels_of(documents)
        random = np.random.default_rng(examples[0].seed)
        if stage.compatibility:
            labels = replace(labels, pairs=compatible_pairs(documents))
            documents = [with_clues_hidden(each, self.featurizer) for each in documents]
        return {
            "batch": as_tensors(self.featurizer.collate([self._noisy(each, stage, random) for each in documents])),
            "labels": labels,
        }

    def _noisy(self, example: EventExample, stage: Stage, random: np.random.Generator) -> Excerpt:
        piece = with_noise(Piece(example.excerpt.words, {}, complete=False), stage, self.featurizer.plain, random)
        return replace(example.excerpt, words=piece.words)

    def evaluate(self, model: EventCorefModel, split: Literal["dev", "test"]) -> list[Score]:
        events = self._pipeline(model)
        with reading_any_language(model.config):
            if split == "test":
                return [score for corpus in self.splits.test for score in all_scores(corpus, events)]
            return [score for corpus in self.splits.dev for score in _quick_scores(corpus, events)]

    def while_scoring(self, model: EventCorefModel) -> AbstractContextManager[None]:
        return cached_encoder(model)

    def tune(self, model: EventCorefModel) -> None:
        events = self._pipeline(model)
        config = model.config

        def choose(setting: str, candidates: list[float], kind: str) -> None:
            corpora = [corpus for corpus in self.splits.dev if corpus.links(kind)]
            set_value = partial(setattr, config, setting)
            set_best_value(set_value, candidates, lambda corpus: _link_score(corpus, events, kind).value, corpora)

        more = _MORE_THRESHOLDS.get(config.pair_scorer) or _MORE_THRESHOLDS.get(config.link_loss, [])
        with reading_any_language(config):
            set_trigger = partial(setattr, config, "trigger_threshold")
            set_best_value(set_trigger, _TRIGGER_THRESHOLDS, lambda corpus: corpus.trigger_f1(events), self.splits.dev)
            choose("entity_threshold", _LINK_THRESHOLDS, "entities")
            choose("event_threshold", _LINK_THRESHOLDS + more, "events")
            choose("topic_threshold", _TOPIC_THRESHOLDS, "events")

    def card_fields(self, model: EventCorefModel) -> dict[str, Any]:
        data = []
        for corpus in self.splits.train:
            sentences = (
                each for marked in corpus.documents for each in sentences_touching(marked.document, marked.annotated)
            )
            words = sum(end - first for first, end in sentences)
            data.append(TrainingData(corpus.name, corpus.labels, len(corpus.documents), words, *corpus.terms))
        limits = [
            "The encoder reads one sentence at a time, and an event's arguments lie in its sentence.",
            "In a large collection, a mention is compared only with a few hundred that are most like it.",
            "Word splitting and stems are made for English.",
            "A mention's score is the model's own probability, and is not calibrated.",
        ]
        stages = [
            stage.model_dump(mode="json", exclude=COREFERENCE_FIELDS - _USED_FIELDS) for stage in self.recipe.plan()
        ]
        return {"data": data, "schemes": [], "limits": limits, "stages": stages, "use": use_of(type(model).__name__)}

    def _pipeline(self, model: EventCorefModel) -> EventCoreferencePipeline:
        return EventCoreferencePipeline(model, self.tokenizer, device=model.device)


def all_scores(corpus: EventCorpus, events: ClusterPipeline) -> Iterator[Score]:
    """Within each document, the default model clusters the entities first."""
    options = {"model": locate(DEFAULT_MODEL), "device": events.device, "runtime": "torch"}
    coref = pipeline("coreference", cross_document_model=events, **options)  # type: ignore[call-overload]
    coref.model.config.languages = events.model.config.languages  # it only serves the model that is scored
    with cached_encoder(events.model):  # several jobs read the same sentences
        yield from corpus.all_scores(events, coref)


def _readings(groups: Groups, stage: Stage, random: np.random.Generator) -> list[Groups]:
    """What an epoch reads a first time, a second time, and so on."""
    if not stage.repeats:
        return [groups]
    readings: dict[int, Groups] = defaultdict(list)
    for group in groups:
        chance = random.random()  # one for the group, or a fraction of a repeat would thin out its pairs
        counts = [int(stage.repeats.get(example.corpus, 1) + chance) for example in group]
        for reading in range(max(counts)):
            readings[reading].append([each for each, count in zip(group, counts, strict=True) if count > reading])
    return list(readings.values())


def _quick_scores(corpus: EventCorpus, events: EventCoreferencePipeline) -> Iterator[Score]:
    yield from (_link_score(corpus, events, kind) for kind in ("events", "entities") if corpus.links(kind))
    yield Score(corpus.name, corpus.split, "raw text, exact spans", "trigger F1", corpus.trigger_f1(events))


def _link_score(corpus: EventCorpus, events: EventCoreferencePipeline, kind: str) -> Score:
    requests = corpus.with_gold_mentions(kind)
    gold = corpus.gold(kind)
    if kind == "events":
        found = corpus.found_across(events, requests)
        conditions = "gold mentions"
    else:
        given: list[dict[Hashable, list[Span]]] = [{} for _ in requests]
        for (index, span), cluster in gold.items():
            given[index].setdefault(cluster, []).append(span)

        def link(members: list[int], **_: bool) -> list[Result]:
            own = [requests[index] for index in members]
            clusters = [list(given[index].values()) for index in members]
            predictions = events.linker.link("entity", [each.document for each in own], clusters, True, True)
            return list(map(build_result, own, predictions))

        found = corpus.found_across(link, range(len(requests)))
        conditions = "gold clusters within each document"
    return next(corpus.conll(f"cross-document {kind}", conditions, gold, found))


def _with_derived_arguments(corpus: EventCorpus) -> EventCorpus:
    if not any(map(needs_arguments, corpus.documents)):
        return corpus
    documents = [with_arguments(each) if needs_arguments(each) else each for each in corpus.documents]
    return replace(corpus.with_documents(documents), labels="given; arguments model-labelled, from a parse")


def _attribute_values(documents: Sequence[EventDocument]) -> dict[str, set[str]]:
    """By attribute, "type" first."""
    values: dict[str, set[str]] = {"type": set()}
    for marked in documents:
        for event in marked.events:
            for name, value in event.attributes.items():
                values.setdefault(name, set()).add(value)
    return values
