"""Scores all pairs of some triggers, or of some entity mentions, and clusters them."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import EventCorefConfig
from ..layers.agglomeration import agglomerate, single, ward
from .arguments import conflicts
from .batch import Guidance
from .fillers import FillerScorer
from .gate import GateScorer
from .losses import TOPIC_LINK_LOSSES, as_links
from .scorers import CosineScorer, DistanceScorer, FeedForwardScorer, InteractionScorer, PairScorer, SimilarityScorer
from .table import TopicTable

_PAIRS_PER_BLOCK = 2**15  # bounds the memory
_SCORERS: dict[str, type[PairScorer]] = {
    "similarities": SimilarityScorer,
    "fillers": FillerScorer,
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

    def forward(self, table: TopicTable) -> ScoredPairs:
        prepared = self.scorer.prepare(table)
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

    def decode(self, scores: Tensor, threshold: float, guidance: Guidance) -> Tensor:
        """Each mention's cluster, named by its first mention."""
        start = guidance.start
        if not len(start):
            return start
        guided = scores if guidance.bias is None else scores + guidance.bias
        votes = None if guidance.votes is None else guidance.votes.cpu().numpy()
        return start.new_tensor(self.decoder(guided.detach().cpu(), threshold, start.tolist(), votes))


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


def _average_linkage(scores: Tensor, threshold: float, start: Sequence[int], votes: np.ndarray | None) -> list[int]:
    return agglomerate(scores.sigmoid().numpy(), threshold, start, votes=votes)


def _ward(scores: Tensor, threshold: float, start: Sequence[int], votes: np.ndarray | None) -> list[int]:
    """A probability is exp(-distance)."""
    squared_distances = functional.logsigmoid(scores).square().numpy()
    limit = math.log(threshold) ** 2
    return agglomerate(-squared_distances, -limit, start, ward, votes)


def _best_antecedent(scores: Tensor, threshold: float, start: Sequence[int], votes: np.ndarray | None) -> list[int]:
    """Only the first mention of a cluster that it starts from looks for an antecedent."""
    logits = as_links(scores).scores.numpy()
    if votes is not None:
        logits[(votes < 0).any(0)] = -np.inf
    firsts = np.unique(start)
    antecedents = logits[firsts].argmax(1)
    chosen = np.full_like(logits, -np.inf)
    chosen[firsts, antecedents] = logits[firsts, antecedents]
    return agglomerate(chosen, -math.log(1 / threshold - 1), start, single, votes)


_DECODERS: dict[str, Callable[[Tensor, float, Sequence[int], np.ndarray | None], list[int]]] = {
    "average_linkage": _average_linkage,
    "ward": _ward,
    "best_antecedent": _best_antecedent,
}
