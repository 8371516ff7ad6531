"""Scores all pairs of a topic's triggers, or of its entity mentions, and clusters them."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layers.agglomeration import agglomerate, ward
from .arguments import conflicts
from .gate import GateScorer
from .losses import LINK_LOSSES, as_links
from .scorers import CosineScorer, DistanceScorer, FeedForwardScorer, InteractionScorer, SimilarityScorer
from .table import Table

_PAIRS_PER_BLOCK = 2**15  # bounds the memory
_SCORERS = {
    "similarities": SimilarityScorer,
    "feed_forward": FeedForwardScorer,
    "gate": GateScorer,
    "interaction": InteractionScorer,
    "cosine": CosineScorer,
    "distance": DistanceScorer,
}


class Linker(nn.Module):
    def __init__(self, config: Any, scorer: str, loss: str, decoder: str, is_constrained: bool = False) -> None:
        super().__init__()
        self.scorer: Any = _SCORERS[scorer](config)
        self.link_loss = LINK_LOSSES[loss](config)
        self.decoder, self.is_constrained = _DECODERS[decoder], is_constrained

    def forward(self, table: Table, words: Tensor) -> tuple[Tensor, Tensor]:
        """Logits [mentions, mentions], symmetric, and the vectors that the scorer compared."""
        prepared = self.scorer.prepare(table, words)
        scores = table.vectors.new_zeros(len(table), len(table))
        step = max(1, _PAIRS_PER_BLOCK // max(len(table), 1))
        for first in range(0, len(table), step):
            later, earlier = slice(first, first + step), slice(first + step)
            block = self.scorer(table[later], table[earlier], prepared[later], prepared[earlier])
            if self.is_constrained:
                block = block.masked_fill(conflicts(table[later], table[earlier]), -torch.inf)
            scores[later, earlier] = block
        return mirrored(scores), prepared

    def loss(self, scores: Tensor, vectors: Tensor, clusters: Tensor) -> Tensor:
        known = clusters.nonzero()[:, 0]
        scores = scores.index_select(0, known).index_select(1, known)
        return self.link_loss(scores, vectors.index_select(0, known), clusters[known])

    def decode(self, scores: Tensor, threshold: float, start: Tensor) -> Tensor:
        """Each mention's cluster, named by its first mention. Those of `start` stay together."""
        return start.new_tensor(self.decoder(scores.detach().cpu(), threshold, start.tolist()) if len(start) else [])


def mirrored(scores: Tensor) -> Tensor:
    """Symmetric, from each mention's scores for the earlier ones."""
    return (lower := scores.tril(-1)) + lower.T


def confidences(scores: Tensor, clusters: Tensor, alone: Tensor) -> Tensor:
    """[mentions] the mean probability of each one's links within its cluster; `alone` for a singleton."""
    together = (clusters[:, None] == clusters).fill_diagonal_(False)
    counts = together.sum(1)
    return (scores.sigmoid().mul_(together).sum(1) / counts.clamp(min=1)).where(counts > 0, alone)


def _average_linkage(scores: Tensor, threshold: float, start: Sequence[int]) -> list[int]:
    return agglomerate(scores.sigmoid().numpy(), threshold, start)


def _ward(scores: Tensor, threshold: float, start: Sequence[int]) -> list[int]:
    """A probability is exp(-distance)."""
    return agglomerate(-functional.logsigmoid(scores).square().numpy(), -(math.log(threshold) ** 2), start, ward)


def _best_antecedent(scores: Tensor, threshold: float, start: Sequence[int]) -> list[int]:
    firsts = torch.tensor(start)
    scores = scores.masked_fill(firsts[:, None] == firsts, 1e4)
    return as_links(scores).chains(bias=math.log(1 / threshold - 1))


_DECODERS: dict[str, Callable[[Tensor, float, Sequence[int]], list[int]]] = {
    "average_linkage": _average_linkage,
    "ward": _ward,
    "best_antecedent": _best_antecedent,
}
