"""Event coreference: find triggers and their arguments, then cluster entities and events in turn."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from ...configuration.events import TASKS, EventCorefConfig
from ..base import AnaphorModel
from ..batch import GoldMentions
from ..layers.losses import detection_loss
from ..layers.mentions import Mentions
from ..layers.windows import WindowReader
from .arguments import knowing, partners_of
from .batch import UNKNOWN, EventBatch, EventLabels
from .consistency import Consistency
from .encoders import PooledEncoder, RoleEncoder, Structure
from .finder import EventFinder, Found
from .graph import GraphEncoder
from .linker import Linker, confidences, mirrored
from .table import Table, Words, compare_by, partner_sums, span_means

_EVENT_ENCODERS = {"pooled": PooledEncoder, "roles": RoleEncoder, "graph": GraphEncoder, "dense_graph": GraphEncoder}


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


@dataclass
class _Side:
    """The triggers or the entities, as clustering stands."""

    table: Table
    clusters: Tensor  # [mentions]
    scores: Any = None  # [mentions, mentions] once they are linked
    compared: Any = None  # the scorer's vectors


class EventCorefModel(AnaphorModel):
    config_class = EventCorefConfig

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        self.reader = WindowReader(self.encoder.get_input_embeddings().weight.shape[1])
        self.finder = EventFinder(config)
        self.event_encoder, self.entity_encoder = _EVENT_ENCODERS[config.event_encoder](config), PooledEncoder(config)
        methods = config.pair_scorer, config.link_loss, config.cluster_decoder
        self.event_linker = Linker(config, *methods, is_constrained=config.argument_use == "constraint")
        usual = "similarities", "pair_classification", "average_linkage"
        self.entity_linker = Linker(config, *(methods if config.entities_alike else usual))
        self.consistency = Consistency(config) if config.consistency else None
        self.post_init()

    def forward(
        self,
        batch: EventBatch,
        triggers: GoldMentions | None = None,
        entities: GoldMentions | None = None,
        labels: EventLabels | None = None,
    ) -> EventCorefOutput:
        """Given mentions replace the detector's, in the documents that they label.

        Given `entities` are clustered whether or not the events need that, starting from their own clusters.
        Two of those in one document merge only if other documents speak for it.
        """
        tokens = self.reader(self.encoder, batch)  # [tokens, hidden]
        words = Words.of(tokens, self.get_input_embeddings()(batch.input_ids).detach(), batch)
        # Pooling and scores stay in float32, so weights of half precision need their inputs cast.
        with nullcontext() if self.dtype == torch.float32 else torch.autocast(self.device.type, self.dtype):
            if labels is not None:
                return self._learn(tokens, words, batch, labels)
            return self._predict(tokens, words, batch, triggers, entities)

    def _predict(
        self,
        tokens: Tensor,
        words: Words,
        batch: EventBatch,
        triggers: GoldMentions | None,
        entities: GoldMentions | None,
    ) -> EventCorefOutput:
        config = self.config
        found = self.finder(tokens, words.states, batch, config.trigger_threshold, triggers, entities)
        *_, (events, named) = self._rounds(words, found, entities, batch)
        return EventCorefOutput(
            trigger_attributes=torch.stack([logits[:, 1:].argmax(1) for logits in found.attributes], dim=1),
            arguments=found.arguments,
            **_fields("trigger", found.triggers, events),
            **_fields("entity", found.entities, named),
        )

    def _rounds(
        self, words: Words, found: Found, given: GoldMentions | None, batch: EventBatch
    ) -> Iterator[tuple[_Side, _Side]]:
        """Both sides after each round. Each is linked in the light of the other's clusters (Barhom et al. 2019)."""
        config = self.config
        start, documents = _first_mentions(found.entities, batch, given), batch.documents[found.entities.starts]
        triggers, entities = self._tables(words, found, batch)
        events, named = _Side(triggers, torch.arange(len(triggers), device=start.device)), _Side(entities, start)
        for _ in range(config.rounds):
            if given is not None or config.events_need_entities:
                scores, compared = self.entity_linker(knowing(named.table, events.table, events.clusters), words.states)
                open_scores = (
                    scores if given is None else scores.masked_fill(documents[:, None] == documents, -torch.inf)
                )
                clusters = self.entity_linker.decode(open_scores, config.entity_threshold, named.clusters)
                named = _Side(named.table, clusters, scores, compared)
            structure = Structure(words.states, found.triggers, found.entities, found.arguments, named.clusters, batch)
            table = knowing(replace(events.table, vectors=self.event_encoder(structure)), named.table, named.clusters)
            scores, compared = self.event_linker(table, words.states)
            if self.consistency is not None:
                scores = mirrored(scores + self.consistency(table, named.scores))
            clusters = self.event_linker.decode(scores, config.event_threshold, events.clusters)
            yield (events := _Side(table, clusters, scores, compared)), named

    def _tables(self, words: Words, found: Found, batch: EventBatch) -> tuple[Table, Table]:
        """The triggers' vectors are plain ones, until the entities have clusters."""
        trigger, entity, role = found.arguments.T
        sides = [
            (found.triggers, found.entities, trigger, entity, self.event_encoder, found.attributes),
            (found.entities, found.triggers, entity, trigger, self.entity_encoder, []),
        ]
        tables = []
        for own, others, owners, partners, encoder, attributes in sides:
            partners = partners_of(owners, partners, role, len(own.starts))
            by_role = partner_sums(span_means(words.embeddings, others.starts, others.ends), partners)
            fields = compare_by(words, own, by_role, batch)
            tables.append(Table(encoder.pool(words.states, own), partners=partners, attributes=attributes, **fields))
        return tables[0], tables[1]

    def _learn(self, tokens: Tensor, words: Words, batch: EventBatch, labels: EventLabels) -> EventCorefOutput:
        found, losses = self.finder.learn(tokens, words.states, batch, labels)
        if not self.config.joint:
            words = replace(words, states=words.states.detach())
            found = replace(found, attributes=[logits.detach() for logits in found.attributes])
        rounds = list(self._rounds(words, found, labels.entities, batch))
        for task, linker, gold, side in [
            ("event_links", self.event_linker, labels.triggers, 0),
            ("entity_links", self.entity_linker, labels.entities, 1),
        ]:
            by_round = [linker.loss(each[side].scores, each[side].compared, gold.clusters) for each in rounds]
            losses[task] = torch.stack(by_round).mean()
        events = rounds[-1][0]
        if labels.pairs is not None:
            scores = events.scores.masked_fill(labels.pairs == UNKNOWN, -torch.inf)
            losses["event_links"] = detection_loss(scores, labels.pairs == 1)
        if self.consistency is not None:
            losses["attributes"] = losses["attributes"] + self.consistency.loss(events.table, labels.triggers.clusters)
        weighted = [self.config.loss_weights.get(task, 1.0) * losses[task] for task in TASKS]
        return EventCorefOutput(loss=torch.stack(weighted).sum() / batch.sentences[-1], losses=losses)


def _first_mentions(mentions: Mentions, batch: EventBatch, given: GoldMentions | None) -> Tensor:
    """[mentions] the clusters that are given within each document; any other mention is alone."""
    spans, documents = torch.stack([mentions.starts, mentions.ends], dim=1).tolist(), batch.documents[mentions.starts]
    known = {} if given is None else dict(zip(map(tuple, given.spans.tolist()), given.clusters.tolist(), strict=True))
    firsts: dict[tuple[int, int], int] = {}
    keys = [known.get(tuple(span)) or -1 - index for index, span in enumerate(spans)]
    pairs = enumerate(zip(documents.tolist(), keys, strict=True))
    return documents.new_tensor([firsts.setdefault(pair, index) for index, pair in pairs])


def _fields(kind: str, mentions: Mentions, side: _Side) -> dict[str, Any]:
    alone = mentions.probabilities
    return {
        f"{kind}_spans": torch.stack([mentions.starts, mentions.ends], dim=1),
        f"{kind}_clusters": side.clusters,
        f"{kind}_scores": alone if side.scores is None else confidences(side.scores, side.clusters, alone),
    }
