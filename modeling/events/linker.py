"""Scores all pairs of a topic's triggers, or of its entity mentions, and clusters them."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import EventCorefConfig
from ..layers.agglomeration import agglomerate, ward
from .arguments import conflicts
from .gate import GateScorer
from .losses import TOPIC_LINK_LOSSES, as_links
from .scorers import CosineScorer, DistanceScorer, FeedForwardScorer, InteractionScorer, PairScorer, SimilarityScorer
from .table import TopicTable

_PAIRS_PER_BLOCK = 2**15  # bounds the memory
_CERTAIN = 1e4  # a logit
_SCORERS: dict[str, type[PairScorer]] = {
    "similarities": SimilarityScorer,
    "feed_forward": FeedForwardScorer,
    "gate": GateScorer,
    "interaction": InteractionScorer,
    "cosine": CosineScorer,
    "distance": DistanceScorer,
}


class ScoredPairs(NamedTuple):
    scores: Tensor  # [mentions, mentions] logits, symmetric
    compared: Tensor  # [mentions, ...] the vectors that the scorer compared


class TopicLinker(nn.Module):
    """`scorer`, `loss` and `decoder` name methods. If it `is_constrained`, conflicting arguments rule out a link."""

    def __init__(
        self, config: EventCorefConfig, scorer: str, loss: str, decoder: str, is_constrained: bool = False
    ) -> None:
        super().__init__()
        self.scorer = _SCORERS[scorer](config)
        self.link_loss = TOPIC_LINK_LOSSES[loss](config)
        self.decoder = _DECODERS[decoder]
        self.is_constrained = is_constrained

    def forward(self, table: TopicTable, words: Tensor) -> ScoredPairs:
        prepared = self.scorer.prepare(table, words)
        scores = table.vectors.new_zeros(len(table), len(table))
        rows_per_block = max(1, _PAIRS_PER_BLOCK // max(len(table), 1))
        for first in range(0, len(table), rows_per_block):
            later = slice(first, first + rows_per_block)
            earlier = slice(later.stop)
            block = self.scorer(table[later], table[earlier], prepared[later], prepared[earlier])
            if self.is_constrained:
                block = block.masked_fill(conflicts(table[later], table[earlier]), -torch.inf)
            scores[later, earlier] = block
        return ScoredPairs(mirrored(scores), prepared)

    def loss(self, pairs: ScoredPairs, clusters: Tensor) -> Tensor:
        """Over the mentions whose gold cluster is known."""
        known = clusters.nonzero()[:, 0]
        scores = pairs.scores.index_select(0, known).index_select(1, known)
        return self.link_loss(scores, pairs.compared.index_select(0, known), clusters[known])

    def decode(self, scores: Tensor, threshold: float, start: Tensor) -> Tensor:
        """Each mention's cluster, named by its first mention. Those of `start` stay together."""
        if not len(start):
            return start
        return start.new_tensor(self.decoder(scores.detach().cpu(), threshold, start.tolist()))


def mirrored(scores: Tensor) -> Tensor:
    """Symmetric, from each mention's scores for the earlier ones."""
    lower = scores.tril(-1)
    return lower + lower.T


def confidences(scores: Tensor, clusters: Tensor, alone: Tensor) -> Tensor:
    """[mentions] the mean probability of each one's links within its cluster; `alone` for a singleton."""
    together = (clusters[:, None] == clusters).fill_diagonal_(False)
    counts = together.sum(1)
    means = scores.sigmoid().mul_(together).sum(1) / counts.clamp(min=1)
    return means.where(counts > 0, alone)


def _average_linkage(scores: Tensor, threshold: float, start: Sequence[int]) -> list[int]:
    return agglomerate(scores.sigmoid().numpy(), threshold, start)


def _ward(scores: Tensor, threshold: float, start: Sequence[int]) -> list[int]:
    """A probability is exp(-distance)."""
    squared_distances = functional.logsigmoid(scores).square().numpy()
    limit = math.log(threshold) ** 2
    return agglomerate(-squared_distances, -limit, start, ward)


def _best_antecedent(scores: Tensor, threshold: float, start: Sequence[int]) -> list[int]:
    firsts = torch.tensor(start)
    scores = scores.masked_fill(firsts[:, None] == firsts, _CERTAIN)
    link_bias = math.log(1 / threshold - 1)  # a link at the threshold then ties with having none
    return as_links(scores).chains(link_bias)


_DECODERS: dict[str, Callable[[Tensor, float, Sequence[int]], list[int]]] = {
    "average_linkage": _average_linkage,
    "ward": _ward,
    "best_antecedent": _best_antecedent,
}
