"""Which entities fill a trigger's roles, and what follows from that for two mentions."""

from dataclasses import replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import ROLES
from ..layers.blocks import DISTANCE_BUCKETS, bucket, projection, ranges, rows
from ..layers.mentions import Mentions
from .batch import EventBatch
from .table import NO_PARTNER, Table, group_means, partner_sums

_REACH = 40  # words between a trigger and its argument
_PARTNERS = 3  # in one role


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
        low, high = (torch.searchsorted(entities.starts, triggers.starts + side) for side in (-_REACH, _REACH))
        pairs = torch.stack(ranges(low, high - low), dim=1)
        pairs = pairs[batch.sentences[triggers.starts[pairs[:, 0]]] == batch.sentences[entities.starts[pairs[:, 1]]]]
        own, other = pairs.T
        start, entity_start = triggers.starts[own], entities.starts[other]
        apart = [
            entity_start - start,
            torch.searchsorted(triggers.starts, entity_start) - own,
            other - torch.searchsorted(entities.starts, start),
        ]
        places = [(2 * kind + (each < 0)) * DISTANCE_BUCKETS + bucket(each.abs()) for kind, each in enumerate(apart)]
        trigger = rows(self.trigger(rows(words, triggers.starts)), own)
        entity = rows(self.entity(torch.cat([rows(words, entities.starts), rows(words, entities.ends)], dim=1)), other)
        distances = 16 * self.distances(torch.stack(places)).sum(0)  # embeddings start far smaller than vectors
        return pairs, self.output(torch.cat([trigger * entity, trigger + distances, entity + distances], dim=1)).float()


def role_loss(pairs: Tensor, logits: Tensor, arguments: Tensor, is_known: Tensor) -> Tensor:
    """`arguments` is [arguments, 3] as in the labels, and `is_known` [pairs]."""
    matches = (pairs[:, None] == arguments[:, :2]).all(2)  # [pairs, arguments]
    wanted = functional.pad(matches * (1 + arguments[:, 2]), (1, 0)).amax(1)
    return functional.cross_entropy(logits[is_known], wanted[is_known], reduction="sum")


def chosen_arguments(pairs: Tensor, logits: Tensor) -> Tensor:
    """[arguments, 3] trigger, entity and role."""
    best = logits.argmax(1)
    return torch.cat([pairs, best[:, None] - 1], dim=1)[best > 0]


def partners_of(owners: Tensor, others: Tensor, roles: Tensor, count: int) -> Tensor:
    """[count, roles, _PARTNERS], from one side's view of the arguments."""
    slots, order = (owners * len(ROLES) + roles).sort(stable=True)
    ranks = torch.arange(len(slots), device=slots.device) - torch.searchsorted(slots, slots)
    kept = ranks < _PARTNERS
    table = slots.new_full((count * len(ROLES), _PARTNERS), NO_PARTNER)
    table[slots[kept], ranks[kept]] = others[order][kept]
    return table.view(count, len(ROLES), _PARTNERS)


def knowing(table: Table, others: Table, clusters: Tensor) -> Table:
    """The table, told the other side's `clusters` [others] (Barhom et al. 2019)."""
    means = rows(group_means(others.vectors, clusters, len(others)), clusters)
    counts = (table.partners != NO_PARTNER).sum(2, keepdim=True).clamp(min=1)
    by_partner = functional.pad(clusters, (1, 0), value=NO_PARTNER)[table.partners - NO_PARTNER]
    return replace(table, slots=(partner_sums(means, table.partners) / counts).flatten(1), partner_clusters=by_partner)


def role_agreement(later: Table, earlier: Table) -> tuple[Tensor, Tensor]:
    """Two [later, earlier, roles]: whether both fill the role, and whether any two of its fillers corefer."""
    own, other = later.partner_clusters, earlier.partner_clusters
    assert own is not None and other is not None
    shared = (own[:, None, :, 0] != NO_PARTNER) & (other[None, :, :, 0] != NO_PARTNER)
    agrees = torch.zeros_like(shared)
    for filler in own.unbind(2):
        agrees |= (filler[:, None, :, None] == other).any(3) & (filler[:, None] != NO_PARTNER)
    return shared, agrees


def conflicts(later: Table, earlier: Table) -> Tensor:
    """[later, earlier] whether they share a role whose fillers are different entities (Lu and Ng 2021)."""
    shared, agrees = role_agreement(later, earlier)
    return (shared & ~agrees).any(2)


def argument_features(use: str, later: Table, earlier: Table) -> Tensor:
    """[later, earlier, ARGUMENT_FEATURES[use]] booleans."""
    if use == "features":
        return torch.stack([role_agreement(later, earlier)[0].any(2), conflicts(later, earlier)], dim=2)
    if use == "slots":
        return role_agreement(later, earlier)[1]
    return later.keys.new_zeros(len(later), len(earlier), 0, dtype=torch.bool)


ARGUMENT_FEATURES = {"none": 0, "constraint": 0, "features": 2, "slots": len(ROLES)}
