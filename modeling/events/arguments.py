"""Which entities fill a trigger's roles, and what follows from that for two mentions."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import ROLES
from ..layers.blocks import DISTANCE_BUCKETS, bucket, projection, ranges, rows
from ..layers.mentions import Mentions
from ..layers.pooling import group_means
from .batch import NO_PARTNER, EventBatch
from .table import TopicTable, partner_sums

_ARGUMENT_REACH = 40  # words between a trigger and its argument
_PARTNERS = 3  # in one role
_DISTANCE_GAIN = 16  # embeddings start far smaller than vectors


class RoleLabeller(nn.Module):
    """Gives a role, or none, to each entity near a trigger in its sentence."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.trigger = projection(input_size, size, dropout)
        self.entity = projection(2 * input_size, size, dropout)
        # In words, in triggers and in entities, as the nearest of each is the likeliest.
        self.distances = nn.Embedding(3 * 2 * DISTANCE_BUCKETS, size)
        self.output = nn.Sequential(nn.Linear(3 * size, size), nn.ReLU(), nn.Linear(size, 1 + len(ROLES)))

    def forward(
        self, words: Tensor, triggers: Mentions, entities: Mentions, batch: EventBatch
    ) -> tuple[Tensor, Tensor]:
        """Pairs [pairs, 2] of trigger and entity, and their logits [pairs, 1 + roles], with none first."""
        pairs = _nearby_pairs(triggers, entities, batch)
        trigger, entity = pairs.T
        trigger_vectors = rows(self.trigger(rows(words, triggers.starts)), trigger)  # [pairs, size]
        entity_ends = torch.cat([rows(words, entities.starts), rows(words, entities.ends)], dim=1)
        entity_vectors = rows(self.entity(entity_ends), entity)
        distances = _DISTANCE_GAIN * self.distances(_distance_buckets(pairs, triggers, entities)).sum(0)
        parts = [trigger_vectors * entity_vectors, trigger_vectors + distances, entity_vectors + distances]
        return pairs, self.output(torch.cat(parts, dim=1)).float()


def _nearby_pairs(triggers: Mentions, entities: Mentions, batch: EventBatch) -> Tensor:
    """[pairs, 2] of a trigger and an entity within its reach and its sentence."""
    first = torch.searchsorted(entities.starts, triggers.starts - _ARGUMENT_REACH)
    stop = torch.searchsorted(entities.starts, triggers.starts + _ARGUMENT_REACH)
    trigger, entity = ranges(first, stop - first)
    same_sentence = batch.sentences[triggers.starts[trigger]] == batch.sentences[entities.starts[entity]]
    return torch.stack([trigger, entity], dim=1)[same_sentence]


def _distance_buckets(pairs: Tensor, triggers: Mentions, entities: Mentions) -> Tensor:
    """[3, pairs] rows of `RoleLabeller.distances`. Each unit has a run of buckets for either direction."""
    trigger, entity = pairs.T
    trigger_start = triggers.starts[trigger]
    entity_start = entities.starts[entity]
    in_words = entity_start - trigger_start
    in_triggers = torch.searchsorted(triggers.starts, entity_start) - trigger
    in_entities = entity - torch.searchsorted(entities.starts, trigger_start)
    buckets = []
    for unit, distance in enumerate([in_words, in_triggers, in_entities]):
        run = 2 * unit + (distance < 0)
        buckets.append(run * DISTANCE_BUCKETS + bucket(distance.abs()))
    return torch.stack(buckets)


def role_loss(pairs: Tensor, logits: Tensor, arguments: Tensor, is_known: Tensor) -> Tensor:
    """`arguments` is [arguments, 3] as in the labels, and `is_known` [pairs]."""
    matches = (pairs[:, None] == arguments[:, :2]).all(2)  # [pairs, arguments]
    wanted = functional.pad(matches * (1 + arguments[:, 2]), (1, 0)).amax(1)  # [pairs] 0 for no role
    return functional.cross_entropy(logits[is_known], wanted[is_known], reduction="sum")


def chosen_arguments(pairs: Tensor, logits: Tensor) -> Tensor:
    """[arguments, 3] trigger, entity and role."""
    best = logits.argmax(1)
    return torch.cat([pairs, best[:, None] - 1], dim=1)[best > 0]


def partners_of(owners: Tensor, others: Tensor, roles: Tensor, count: int) -> Tensor:
    """[count, roles, _PARTNERS], from one side's view of the arguments."""
    slots, order = (owners * len(ROLES) + roles).sort(stable=True)
    ranks = torch.arange(len(slots), device=slots.device) - torch.searchsorted(slots, slots)  # within a slot
    kept = ranks < _PARTNERS
    table = slots.new_full((count * len(ROLES), _PARTNERS), NO_PARTNER)
    table[slots[kept], ranks[kept]] = others[order][kept]
    return table.view(count, len(ROLES), _PARTNERS)


def with_partner_clusters(table: TopicTable, others: TopicTable, clusters: Tensor) -> TopicTable:
    """The table, told the other side's `clusters` [others] (Barhom et al. 2019)."""
    cluster_means = rows(group_means(others.vectors, clusters, len(others)), clusters)  # [others, size]
    counts = (table.partners != NO_PARTNER).sum(2, keepdim=True).clamp(min=1)
    slots = partner_sums(cluster_means, table.partners) / counts  # [mentions, roles, size]
    partner_clusters = functional.pad(clusters, (1, 0), value=NO_PARTNER)[table.partners - NO_PARTNER]
    return replace(table, slots=slots.flatten(1), partner_clusters=partner_clusters)


def role_agreement(later: TopicTable, earlier: TopicTable) -> tuple[Tensor, Tensor]:
    """Two [later, earlier, roles]: whether both fill the role, and whether any two of its fillers corefer."""
    own = later.partner_clusters  # [later, roles, partners]
    other = earlier.partner_clusters
    assert own is not None and other is not None
    shared = (own[:, None, :, 0] != NO_PARTNER) & (other[None, :, :, 0] != NO_PARTNER)
    agrees = torch.zeros_like(shared)
    for filler in own.unbind(2):
        agrees |= (filler[:, None, :, None] == other).any(3) & (filler[:, None] != NO_PARTNER)
    return shared, agrees


def conflicts(later: TopicTable, earlier: TopicTable) -> Tensor:
    """[later, earlier] whether they share a role whose fillers are different entities (Lu and Ng 2021)."""
    shared, agrees = role_agreement(later, earlier)
    return (shared & ~agrees).any(2)


def argument_features(use: str, later: TopicTable, earlier: TopicTable) -> Tensor:
    """[later, earlier, ARGUMENT_FEATURES[use]] booleans."""
    if use == "features":
        shared, _ = role_agreement(later, earlier)
        return torch.stack([shared.any(2), conflicts(later, earlier)], dim=2)
    if use == "slots":
        _, agrees = role_agreement(later, earlier)
        return agrees
    return later.keys.new_zeros(len(later), len(earlier), 0, dtype=torch.bool)


ARGUMENT_FEATURES = {"none": 0, "constraint": 0, "features": 2, "slots": len(ROLES)}
