"""The two contrastive losses. Each is 0, with a gradient of 0, where a batch has nothing to contrast."""

from typing import NamedTuple

import torch
from torch import Tensor, distributed
from torch.nn import functional

from ..layers.blocks import rows


class Pairs(NamedTuple):
    """Ordered pairs of entities."""

    vectors: Tensor  # [pairs, size]
    entities: Tensor  # [pairs, 2] head and tail
    relations: Tensor  # [pairs, relations] which hold; none for "no relation"


def tail_scores(entities: Tensor, heads: Tensor, candidates: Tensor, temperature: float) -> Tensor:
    """[queries, entities] logits that an entity is the tail of each of `heads`; -inf outside `candidates`."""
    scores = _cosines(rows(entities, heads), entities) / temperature
    return scores.masked_fill(~candidates, -torch.inf)


def entity_loss(scores: Tensor, tails: Tensor) -> Tensor:
    return functional.cross_entropy(scores, tails, reduction="sum") / max(len(tails), 1)


def relation_loss(own: Pairs, others: list[Pairs], temperature: float, max_negatives: int) -> Tensor:
    """Each fact of `own` is an anchor once, so relations count by their frequency. `others` only add negatives.

    The mean over all anchors equals the paper's four sums, within and across sentences, over their total count.
    """
    columns = zip(own, *others, strict=True)
    everyone = Pairs(*(torch.cat(column) for column in columns))
    is_own = torch.arange(len(everyone.vectors), device=own.vectors.device) < len(own.vectors)
    anchors, relations = own.relations.nonzero(as_tuple=True)
    alike = everyone.relations[:, relations].T  # [anchors, pairs]
    # Half of such a pair's vector is the anchor's own, so it would teach nothing about relations.
    shares_entity = (everyone.entities == own.entities[anchors, None]).any(2) & is_own
    positives = alike & is_own & ~shares_entity
    negatives = ~alike & ~shares_entity
    usable = positives.any(1)
    if not usable.any():
        return own.vectors[:0].float().sum()
    positive = _sample(positives[usable], 1)
    negatives = _sample(negatives[usable], max_negatives)
    scores = _cosines(rows(own.vectors, anchors[usable]), everyone.vectors) / temperature  # [usable anchors, pairs]
    contrasted = scores.masked_fill(~(positive | negatives), -torch.inf)
    return (contrasted.logsumexp(1) - scores[positive]).mean()


def from_other_processes(own: Pairs) -> list[Pairs]:
    """Without gradient. Every process must call it, also one that has no pair."""
    if not (distributed.is_available() and distributed.is_initialized()):
        return []
    gathered: list[list[Tensor]] = [[] for _ in range(distributed.get_world_size())]
    distributed.all_gather_object(gathered, [part.detach().cpu() for part in own])
    del gathered[distributed.get_rank()]
    return [Pairs(*(part.to(own.vectors.device) for part in parts)) for parts in gathered]


def _cosines(first: Tensor, second: Tensor) -> Tensor:
    with torch.autocast(first.device.type, enabled=False):  # the temperature magnifies rounding
        return functional.normalize(first.float()) @ functional.normalize(second.float()).T


def _sample(allowed: Tensor, count: int) -> Tensor:
    """Keeps at most `count` in each row, at random."""
    lots = torch.rand(allowed.shape, device=allowed.device) + allowed  # each allowed one is above all others
    chosen = lots.topk(min(count, allowed.shape[1])).indices
    return torch.zeros_like(allowed).scatter(1, chosen, True) & allowed
