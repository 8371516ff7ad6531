"""Trains `EventCorefModel`. A step reads documents that tell like stories, as only those have hard pairs."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from hashlib import sha256
from statistics import fmean
from typing import Any, Literal

import numpy as np
from transformers import pipeline

from ....checkpoints import DEFAULT_MODEL, locate
from ....configuration.card_uses import use_of
from ....configuration.errors import AnaphorError
from ....model_cards.card import Score, TrainingData
from ....modeling.events.model import EventCorefModel
from ....pipelines.entities.results import build_result
from ....pipelines.entities.topics import find_topics, terms_of
from ....pipelines.events import EventCoreferencePipeline
from ....pipelines.features.events import EventFeaturizer, sentences_touching
from ....pipelines.runtimes.tensors import as_tensors
from ....pipelines.text.spans import Span
from ...corpora.events import EVENT_CORPORA
from ...encoder_cache import cached_encoder
from ...recipe import COREFERENCE_FIELDS, Recipe, Source, Stage
from ..base import Task
from ..exclusion import Exclusion
from ..labels import LabelCount
from ..languages import reading_any_language
from ..noise import with_noise
from ..overlap import ScoredTexts
from ..pieces import Piece, bundle
from ..start import load_start
from .arguments import needs_arguments, with_arguments
from .compatibility import compatible_pairs, with_clues_hidden
from .examples import Example, cluster_keys, example_of, fitted, in_parts, labels_of, number_clusters
from .scoring import EventCorpus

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
_USED_FIELDS = {"batch_tokens", "token_masking", "lowercase_share", "compatibility"}


class EventTask(Task):
    model_class = EventCorefModel

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        self.recipe = recipe
        self.model_class.config_class.check_settings(recipe.config)

        def labelled_texts(source: Source) -> list[str]:
            return [each.text for each in EventCorpus.read(source, "test", data_dir, encoding).documents]

        self.train, self.dev, self.test = (
            [EventCorpus.read(source, split, data_dir, encoding) for source in getattr(recipe, split)]
            for split in ("train", "dev", "test")
        )
        if not self.dev:
            self.train, self.dev = map(list, zip(*map(_hold_out, self.train), strict=True))
        self.exclusion = Exclusion(recipe, labelled_texts, data_dir, encoding)
        self.derived = {corpus.name for corpus in self.train if any(map(needs_arguments, corpus.documents))}
        for corpus in self.train:
            corpus.documents[:] = [with_arguments(each) if needs_arguments(each) else each for each in corpus.documents]

    def data_digest(self) -> str:
        digest = sha256()
        for each in (document for corpus in self.train + self.dev for document in corpus.documents):
            digest.update(ascii([each.text, each.events, each.entities, each.annotated]).encode())
        return digest.hexdigest()

    def drop_excluded(self) -> None:
        self.exclusion.apply(self.train, self.dev, "documents", _hold_out)
        given = [corpus for corpus in self.dev + self.test if corpus.split not in ("train", "held-out")]
        scored = ScoredTexts(each.text for corpus in given for each in corpus.documents)
        for corpus in self.train:
            if corpus.name in EVENT_CORPORA:  # public corpora draw on the same sources
                corpus.documents[:] = [each for each in corpus.documents if not scored.overlap(each.text)]
        if not any(corpus.documents for corpus in self.train):
            raise AnaphorError("every training document is in the dev or test data too")

    def training_texts(self) -> list[list[str]]:
        return [[document.text for document in corpus.documents] for corpus in self.train]

    def notes(self) -> list[str]:
        return super().notes() + self.label_count.notes()

    def build_model(self) -> Any:
        documents = [document for corpus in self.train for document in corpus.documents]
        (events, shared), (entities, _) = self._cluster_numbers("events"), self._cluster_numbers("entities")
        values: dict[str, set[str]] = {"type": set()}
        for name, value in (
            each for marked in documents for event in marked.events for each in event.attributes.items()
        ):
            values.setdefault(name, set()).add(value)
        attributes = {name: sorted(own) or ["event"] for name, own in values.items()}
        labels = {"types": attributes.pop("type"), "attributes": attributes, "training_clusters": 1 + shared}
        settings = {} if self.recipe.model else labels
        model, self.tokenizer = load_start(self.model_class, self.recipe, settings | self.recipe.config)
        for name in values["type"] - set(model.config.types):
            raise AnaphorError(f"the model does not know the event type {name!r}; for new types, start from --encoder")
        self.featurizer = EventFeaturizer(self.tokenizer, model.config)
        self.label_count = LabelCount(model.config.max_mention_width, links_wide_ones=True)
        kept = [
            (marked, example_of(part, own_events, own_entities, self.featurizer))
            for marked, own_events, own_entities in zip(documents, events, entities, strict=True)
            for part in in_parts(fitted(marked, self.label_count))
        ]
        terms = [terms_of(marked.document) for marked, _ in kept]
        topics = find_topics(terms, [0] * len(kept), _LOOSER * _TOPIC_THRESHOLDS[0], 0)
        self.topics = [[kept[index][1] for index in topic] for topic in topics]
        return model

    def _cluster_numbers(self, kind: str) -> tuple[list[list[int]], int]:
        """For each document's marks, and how many clusters are not singletons."""
        keys = [
            [key and (number, key) for key in own]
            for number, corpus in enumerate(self.train)
            for own in cluster_keys(corpus.documents, kind)
        ]
        numbers, shared = number_clusters(key for own in keys for key in own if key)
        return [[numbers.get(key, 0) for key in own] for own in keys], shared

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Any]:
        topics = (self.topics[index] for index in random.permutation(len(self.topics)))
        documents = (topic[index] for topic in topics for index in random.permutation(len(topic)))
        bundles = bundle(documents, stage.batch_tokens or _BATCH_TOKENS)
        return [(bundles[index], int(random.integers(2**31))) for index in random.permutation(len(bundles))]

    def collate(self, stage: Stage, examples: Sequence[Any]) -> dict[str, Any]:
        documents = [each for bundled, _ in examples for each in bundled]
        labels, random = labels_of(documents), np.random.default_rng(examples[0][1])
        if stage.compatibility:
            labels = replace(labels, pairs=compatible_pairs(documents))
            documents = [with_clues_hidden(each, self.featurizer) for each in documents]
        return {
            "batch": as_tensors(self.featurizer.collate([self._noisy(each, stage, random) for each in documents])),
            "labels": labels,
        }

    def _noisy(self, example: Example, stage: Stage, random: np.random.Generator) -> Any:
        piece = with_noise(Piece(example.excerpt.words, {}, complete=False), stage, self.featurizer.plain, random)
        return replace(example.excerpt, words=piece.words)

    def validate(self, model: Any, stage: Stage) -> list[Score]:
        return self.evaluate(model, "dev")

    def evaluate(self, model: Any, split: Literal["dev", "test"]) -> list[Score]:
        events = self._pipeline(model)
        with reading_any_language(model.config):
            if split == "test":
                return [score for corpus in self.test for score in all_scores(corpus, events)]
            return [score for corpus in self.dev for score in _quick_scores(corpus, events)]

    def while_tuning(self, model: Any) -> AbstractContextManager[None]:
        return cached_encoder(model)

    def tune(self, model: Any) -> None:
        events = self._pipeline(model)

        def choose(name: str, values: list[float], kind: str | None) -> None:
            scores = []
            for value in values if (corpora := [each for each in self.dev if not kind or each.links(kind)]) else []:
                setattr(model.config, name, value)
                scores.append(
                    fmean(_linked(each, events, kind).value if kind else each.trigger_f1(events) for each in corpora)
                )
            if scores:
                setattr(model.config, name, values[scores.index(max(scores))])

        more = _MORE_THRESHOLDS.get(model.config.pair_scorer) or _MORE_THRESHOLDS.get(model.config.link_loss, [])
        with reading_any_language(model.config):
            choose("trigger_threshold", _TRIGGER_THRESHOLDS, None)
            choose("entity_threshold", _LINK_THRESHOLDS, "entities")
            choose("event_threshold", _LINK_THRESHOLDS + more, "events")
            choose("topic_threshold", _TOPIC_THRESHOLDS, "events")

    def card_fields(self, model: Any) -> dict[str, Any]:
        data = []
        for corpus in self.train:
            terms = EVENT_CORPORA[corpus.name][1].terms if corpus.name in EVENT_CORPORA else ("", "")
            ranges = [
                each for marked in corpus.documents for each in sentences_touching(marked.document, marked.annotated)
            ]
            labels = "given; arguments model-labelled, from a parse" if corpus.name in self.derived else "given"
            data.append(TrainingData(corpus.name, labels, len(corpus.documents), sum(b - a for a, b in ranges), *terms))
        limits = [
            "The encoder reads one sentence at a time, and an event's arguments lie in its sentence.",
            f"Mentions are compared within one topic, of at most {model.config.max_topic_words:,} words.",
            "Word splitting and stems are made for English.",
            "A mention's score is the model's own probability, and is not calibrated.",
        ]
        stages = [
            stage.model_dump(mode="json", exclude=COREFERENCE_FIELDS - _USED_FIELDS) for stage in self.recipe.plan()
        ]
        return {"data": data, "schemes": [], "limits": limits, "stages": stages, "use": use_of(type(model).__name__)}

    def _pipeline(self, model: Any) -> EventCoreferencePipeline:
        return EventCoreferencePipeline(model, self.tokenizer, device=model.device)


def all_scores(corpus: EventCorpus, events: EventCoreferencePipeline) -> Iterator[Score]:
    """Within each document, the default model clusters the entities first."""
    options = {"model": locate(DEFAULT_MODEL), "device": events.device, "runtime": "torch"}
    coref = pipeline("coreference", cross_document_model=events, **options)  # type: ignore[call-overload]
    coref.model.config.languages = events.model.config.languages  # it only serves the model that is scored
    with cached_encoder(events.model):  # several jobs read the same sentences
        yield from corpus.all_scores(events, coref)


def _quick_scores(corpus: EventCorpus, events: Any) -> Iterator[Score]:
    yield from (_linked(corpus, events, kind) for kind in ("events", "entities") if corpus.links(kind))
    yield Score(corpus.name, corpus.split, "raw text, exact spans", "trigger F1", corpus.trigger_f1(events))


def _linked(corpus: EventCorpus, events: Any, kind: str) -> Score:
    requests, gold = corpus.with_gold_mentions(kind), corpus.gold(kind)
    if kind == "events":
        conditions, results = "gold mentions", events(requests, cross_document=True, singletons=True)
    else:
        given: list[dict[Any, list[Span]]] = [{} for _ in requests]
        for (index, span), cluster in gold.items():
            given[index].setdefault(cluster, []).append(span)
        documents, clusters = [each.document for each in requests], [list(each.values()) for each in given]
        results = map(build_result, requests, events.linker.link("entity", documents, clusters, True, True))
        conditions = "gold clusters within each document"
    return next(corpus.conll(f"cross-document {kind}", conditions, gold, corpus.found(list(results))))


def _hold_out(corpus: EventCorpus) -> tuple[EventCorpus, EventCorpus]:
    """The last tenth, as neighbouring documents are likelier to share events."""
    if len(corpus.documents) < 2:
        raise AnaphorError(f"{corpus.name} has one document, so none can be held out; give --dev-file")
    cut = len(corpus.documents) * 9 // 10
    return replace(corpus, documents=corpus.documents[:cut]), EventCorpus(
        corpus.name, "held-out", corpus.documents[cut:]
    )
