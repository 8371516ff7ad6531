"""Event coreference: find triggers and their arguments, then cluster entities and events in turn."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from ...configuration.events import TASKS, EventCorefConfig
from ..base import AnaphorModel
from ..batch import GoldMentions
from ..layers.losses import detection_loss
from ..layers.mentions import Mentions
from ..layers.windows import WindowReader, embedding_size_of
from .arguments import partners_of, with_partner_clusters
from .batch import UNKNOWN, EventBatch, EventLabels, Guidance, MentionKind
from .consistency import Consistency
from .encoders import EventStructure, PooledEncoder, RoleEncoder
from .finder import EventFinder, FoundEvents
from .graph import GraphEncoder
from .linker import ScoredPairs, TopicLinker, confidences, mirrored
from .packing import Columns, packed, unpacked
from .table import TopicTable
from .tabulation import WordVectors, tabulate

_EVENT_ENCODERS: dict[str, type[PooledEncoder]] = {
    "pooled": PooledEncoder,
    "roles": RoleEncoder,
    "graph": GraphEncoder,
    "dense_graph": GraphEncoder,
}
_DEFAULT_METHODS = ("similarities", "pair_classification", "average_linkage")  # scorer, loss and decoder


@dataclass
class EventCorefOutput(ModelOutput):
    """With labels, only the losses are set. A cluster is named by its first mention's index."""

    loss: Tensor | None = None
    losses: dict[str, Tensor] | None = None  # by task, before their weights
    trigger_spans: Tensor | None = None  # [triggers, 2] first and last word
    trigger_attributes: Tensor | None = None  # [triggers, attributes] each value's index
    trigger_clusters: Tensor | None = None  # [triggers]
    trigger_scores: Tensor | None = None  # [triggers]
    arguments: Tensor | None = None  # [arguments, 3] trigger, entity and role
    entity_spans: Tensor | None = None  # [entities, 2]
    entity_clusters: Tensor | None = None  # [entities]
    entity_scores: Tensor | None = None  # [entities]


@dataclass(frozen=True)
class _Clustering:
    """The triggers or the entities, as their clustering stands."""

    table: TopicTable
    guidance: Guidance
    pairs: ScoredPairs | None = None  # once they are linked

    @classmethod
    def each_alone(cls, table: TopicTable) -> "_Clustering":
        return cls(table, Guidance(torch.arange(len(table), device=table.keys.device)))

    @property
    def clusters(self) -> Tensor:
        return self.guidance.start

    def linked(self, linker: TopicLinker, pairs: ScoredPairs, threshold: float) -> "_Clustering":
        clusters = linker.decode(pairs.scores, threshold, self.guidance)
        return _Clustering(self.table, replace(self.guidance, start=clusters), pairs)

    def mention_scores(self, alone: Tensor) -> Tensor:
        return alone if self.pairs is None else confidences(self.pairs.scores, self.clusters, alone)


class _Round(NamedTuple):
    events: _Clustering
    entities: _Clustering


class EventCorefModel(AnaphorModel):
    """Finds the triggers of events with their types and arguments, and clusters them.

    It takes and gives tensors. The event pipeline runs it on text.

    Args:
        config: Picks the method for each step. `from_pretrained` and `from_encoder` make one.

    Example:
        >>> import anaphor
        >>> from transformers import AutoTokenizer, pipeline
        >>> folder = anaphor.checkpoint("event-small-en")
        >>> model = anaphor.EventCorefModel.from_pretrained(folder)
        >>> events = pipeline("event-coreference", model=model, tokenizer=AutoTokenizer.from_pretrained(folder))
        >>> result = events("An earthquake shook Chile. The earthquake lasted a minute.")
        >>> [mention["text"] for mention in result["clusters"][0]["mentions"]]
        ['earthquake', 'earthquake']
    """

    config: EventCorefConfig

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        self.reader = WindowReader(embedding_size_of(self.encoder))
        self.finder = EventFinder(config)
        self.event_encoder = _EVENT_ENCODERS[config.event_encoder](config)
        self.entity_encoder = PooledEncoder(config)
        methods = (config.pair_scorer, config.link_loss, config.cluster_decoder)
        entity_methods = methods if config.entities_alike else _DEFAULT_METHODS
        self.event_linker = TopicLinker(config, *methods, is_constrained=config.argument_use == "constraint")
        self.entity_linker = TopicLinker(config, *entity_methods)
        self.consistency = Consistency(config) if config.consistency else None
        self.post_init()

    def forward(
        self,
        batch: EventBatch,
        triggers: GoldMentions | None = None,
        entities: GoldMentions | None = None,
        labels: EventLabels | None = None,
    ) -> EventCorefOutput:
        """Reads some documents, and compares all their mentions with each other.

        Args:
            batch: The documents, from `EventFeaturizer`.
            triggers: Replace the detector's, in the documents that they label.
            entities: The same, for entities. They are clustered whether or not the events need that, starting from
                their own clusters. Two of those in one document merge only if other documents speak for it.
            labels: What to learn. With them, the output has only the losses.

        Example:
            >>> import anaphor
            >>> from anaphor.pipelines.features.events import EventFeaturizer
            >>> from anaphor.pipelines.runtimes.tensors import as_tensors
            >>> from transformers import AutoTokenizer
            >>> folder = anaphor.checkpoint("event-small-en")
            >>> model = anaphor.EventCorefModel.from_pretrained(folder)
            >>> featurizer = EventFeaturizer(AutoTokenizer.from_pretrained(folder), model.config)
            >>> document = anaphor.Document.from_text("An earthquake shook Chile.")
            >>> batch = as_tensors(featurizer.collate([featurizer.encode(document)]))
            >>> model(batch).trigger_spans.tolist()
            [[1, 1], [2, 2]]
        """
        tokens, words = self._encode(batch)
        with self._casting():
            if labels is not None:
                return self._learn(tokens, words, batch, labels)
            return self._predict(tokens, words, batch, triggers, entities)

    def read(
        self, batch: EventBatch, triggers: GoldMentions | None = None, entities: GoldMentions | None = None
    ) -> dict[str, Columns | Tensor]:
        """The first half of `forward`: the `triggers` and the `entities`, packed for `link`, and the `arguments`.

        Its arguments are those of `forward`.
        """
        tokens, words = self._encode(batch)
        with self._casting():
            found = self.finder(tokens, words.states, batch, self.config.trigger_threshold, triggers, entities)
            events, named = self._start(words, found, entities, batch)
            if self.config.needs_parse:  # a document's graph has edges between the mentions of one entity
                named = self._link_entities(named, events)
            trigger_table = self._described(words, found, batch, events.table, named.clusters)
        return {
            "triggers": packed(trigger_table, found.triggers),
            "entities": packed(named.table, found.entities),
            "arguments": found.arguments,
        }

    def link(self, kind: MentionKind, triggers: Columns, entities: Columns, guidance: Guidance) -> dict[str, Tensor]:
        """The second half of `forward`, for mentions of any batches: their `clusters` and `scores`.

        Args:
            kind: Which of the two to cluster. The others are only their partners, and may be none.
            triggers: Rows of what `read` gave, with the columns that `unpacked` asks for.
            entities: The same.
            guidance: For those that are clustered.
        """
        events = _Clustering.each_alone(unpacked(triggers))
        named = _Clustering.each_alone(unpacked(entities))
        with self._casting():
            if kind == "trigger":
                *_, (linked, _) = self._rounds(replace(events, guidance=guidance), named, False)
            else:
                *_, (_, linked) = self._rounds(events, replace(named, guidance=guidance), True)
        alone = (triggers if kind == "trigger" else entities)["probabilities"]
        return {"clusters": linked.clusters, "scores": linked.mention_scores(alone)}

    def _encode(self, batch: EventBatch) -> tuple[Tensor, WordVectors]:
        tokens = self.reader(self.encoder, batch)  # [tokens, hidden]
        embeddings = self.get_input_embeddings()(batch.input_ids).detach()
        return tokens, WordVectors.of(tokens, embeddings, batch)

    def _casting(self) -> AbstractContextManager:
        """Pooling and scores stay in float32, so weights of half precision need their inputs cast."""
        return nullcontext() if self.dtype == torch.float32 else torch.autocast(self.device.type, self.dtype)

    def _predict(
        self,
        tokens: Tensor,
        words: WordVectors,
        batch: EventBatch,
        triggers: GoldMentions | None,
        entities: GoldMentions | None,
    ) -> EventCorefOutput:
        found = self.finder(tokens, words.states, batch, self.config.trigger_threshold, triggers, entities)
        *_, last = self._rounds_of_batch(words, found, entities, batch)
        best_values = [logits[:, 1:].argmax(1) for logits in found.attributes]  # leaving out that of no event
        return EventCorefOutput(
            trigger_spans=found.triggers.spans,
            trigger_attributes=torch.stack(best_values, dim=1),
            trigger_clusters=last.events.clusters,
            trigger_scores=last.events.mention_scores(found.triggers.probabilities),
            arguments=found.arguments,
            entity_spans=found.entities.spans,
            entity_clusters=last.entities.clusters,
            entity_scores=last.entities.mention_scores(found.entities.probabilities),
        )

    def _learn(self, tokens: Tensor, words: WordVectors, batch: EventBatch, labels: EventLabels) -> EventCorefOutput:
        found, losses = self.finder.learn(tokens, words.states, batch, labels)
        if not self.config.joint:
            words = replace(words, states=words.states.detach())
            found = replace(found, attributes=[logits.detach() for logits in found.attributes])

        rounds = list(self._rounds_of_batch(words, found, labels.entities, batch))
        event_pairs = [each.events.pairs for each in rounds if each.events.pairs]
        entity_pairs = [each.entities.pairs for each in rounds if each.entities.pairs]
        losses["event_links"] = _mean_loss(self.event_linker, event_pairs, labels.triggers)
        losses["entity_links"] = _mean_loss(self.entity_linker, entity_pairs, labels.entities)
        if labels.pairs is not None:
            scores = event_pairs[-1].scores.masked_fill(labels.pairs == UNKNOWN, -torch.inf)
            losses["event_links"] = detection_loss(scores, labels.pairs == 1)
        if self.consistency is not None:
            anaphoricity_loss = self.consistency.loss(rounds[-1].events.table, labels.triggers.clusters)
            losses["attributes"] = losses["attributes"] + anaphoricity_loss

        weighted = [self.config.loss_weights.get(task, 1.0) * losses[task] for task in TASKS]
        sentence_count = batch.sentences[-1]
        return EventCorefOutput(loss=torch.stack(weighted).sum() / sentence_count, losses=losses)

    def _rounds_of_batch(
        self, words: WordVectors, found: FoundEvents, given_entities: GoldMentions | None, batch: EventBatch
    ) -> Iterator[_Round]:
        events, entities = self._start(words, found, given_entities, batch)
        describe = partial(self._described, words, found, batch)
        return self._rounds(events, entities, given_entities is not None, describe)

    def _rounds(
        self,
        events: _Clustering,
        entities: _Clustering,
        wants_entities: bool,
        describe: Callable[[TopicTable, Tensor], TopicTable] | None = None,
    ) -> Iterator[_Round]:
        """Both sides after each round. Each is linked in the light of the other's clusters (Barhom et al. 2019)."""
        for _ in range(self.config.rounds):
            if wants_entities or self.config.events_need_entities:
                entities = self._link_entities(entities, events)
            if describe is not None:
                events = replace(events, table=describe(events.table, entities.clusters))
            events = self._link_events(events, entities)
            yield _Round(events, entities)

    def _start(
        self, words: WordVectors, found: FoundEvents, given_entities: GoldMentions | None, batch: EventBatch
    ) -> _Round:
        """Before any link. The triggers' vectors are plain ones, until entities have clusters."""
        trigger, entity, role = found.arguments.T
        fillers = partners_of(trigger, entity, role, len(found.triggers.starts))
        filled = partners_of(entity, trigger, role, len(found.entities.starts))
        size = self.config.view_size
        triggers = tabulate(found.triggers, found.entities, fillers, self.event_encoder, words, batch, size)
        entities = tabulate(found.entities, found.triggers, filled, self.entity_encoder, words, batch, size)

        guidance = Guidance(_given_clusters(found.entities, given_entities, batch))
        if given_entities is not None:  # their clusters are already complete within their documents
            documents = batch.documents[found.entities.starts]
            guidance = replace(guidance, bias=torch.where(documents[:, None] == documents, -torch.inf, 0.0))
        events = _Clustering.each_alone(replace(triggers, attributes=found.attributes))
        return _Round(events, _Clustering(entities, guidance))

    def _described(
        self, words: WordVectors, found: FoundEvents, batch: EventBatch, table: TopicTable, entity_clusters: Tensor
    ) -> TopicTable:
        """The triggers' table, with all that needs their words."""
        structure = EventStructure(
            words.states, found.triggers, found.entities, found.arguments, entity_clusters, batch
        )
        table = replace(table, vectors=self.event_encoder(structure))
        return replace(table, surroundings=self.event_linker.scorer.look_around(table, structure, words.embeddings))

    def _link_entities(self, entities: _Clustering, events: _Clustering) -> _Clustering:
        pairs = self.entity_linker(with_partner_clusters(entities.table, events.table, events.clusters))
        return entities.linked(self.entity_linker, pairs, self.config.entity_threshold)

    def _link_events(self, events: _Clustering, entities: _Clustering) -> _Clustering:
        table = with_partner_clusters(events.table, entities.table, entities.clusters)
        scores, compared = self.event_linker(table)
        if self.consistency is not None and entities.pairs is not None:
            scores = mirrored(scores + self.consistency(table, entities.pairs.scores))
        return events.linked(self.event_linker, ScoredPairs(scores, compared), self.config.event_threshold)


def _mean_loss(linker: TopicLinker, by_round: list[ScoredPairs], gold: GoldMentions) -> Tensor:
    return torch.stack([linker.loss(pairs, gold.clusters) for pairs in by_round]).mean()


def _given_clusters(mentions: Mentions, given: GoldMentions | None, batch: EventBatch) -> Tensor:
    """[mentions] the clusters that are given within each document, named by their first mention. Others are alone."""
    numbers: dict[tuple[int, int], int] = {}  # by first and last word
    if given is not None:
        numbers = dict(zip(map(tuple, given.spans.tolist()), given.clusters.tolist(), strict=True))
    documents = batch.documents[mentions.starts]
    first_mentions: dict[tuple[int, int], int] = {}  # by document and given number
    clusters = []
    for index, (document, span) in enumerate(zip(documents.tolist(), mentions.spans.tolist(), strict=True)):
        number = numbers.get(tuple(span))
        clusters.append(first_mentions.setdefault((document, number), index) if number else index)
    return documents.new_tensor(clusters)
