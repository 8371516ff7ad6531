"""The links' losses. Each takes scores [mentions, mentions], vectors and clusters, and gives a sum over mentions."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layers.links import Links
from ..layers.losses import marginal_likelihood, max_margin, pair_classification
from .metric_losses import centroid_terms, cosent, pairwise_terms

_PAIRS_PER_MENTION = 8  # a mention has many pairs, which must not outweigh the other tasks
_ATTRACTION, _REPULSION = 2.0, 0.0


def as_links(scores: Tensor) -> Links:
    """Every earlier mention is a candidate."""
    indices = torch.arange(len(scores), device=scores.device)
    return Links(indices.expand_as(scores), scores.masked_fill(indices[:, None] <= indices, -torch.inf))


class _OfScores(nn.Module):
    def __init__(self, loss: Callable[[Links, Tensor], Tensor], scale: float = 1.0) -> None:
        super().__init__()
        self.loss, self.scale = loss, scale

    def forward(self, scores: Tensor, vectors: Tensor, clusters: Tensor) -> Tensor:
        return self.scale * self.loss(as_links(scores), clusters)


class _OfVectors(nn.Module):
    def __init__(self, loss: Callable[[Tensor, Tensor], Any]) -> None:
        super().__init__()
        self.loss = loss

    def forward(self, scores: Tensor, vectors: Tensor, clusters: Tensor) -> Tensor:
        return len(clusters) * self.loss(vectors, clusters)


class _PairwiseAttraction(nn.Module):
    """Also names each mention's cluster. Singletons, which are numbered after the others, share a class."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.classifier = nn.Linear(config.head_size, config.training_clusters)

    def forward(self, scores: Tensor, vectors: Tensor, clusters: Tensor) -> Tensor:
        classes = clusters * (clusters < self.classifier.out_features)
        attraction, repulsion = pairwise_terms(vectors, clusters)
        naming = functional.cross_entropy(self.classifier(vectors).float(), classes, reduction="sum")
        return naming + len(clusters) * (_ATTRACTION * attraction + _REPULSION * repulsion)


LINK_LOSSES: dict[str, Callable[[Any], nn.Module]] = {
    "pair_classification": lambda _: _OfScores(pair_classification, 1 / _PAIRS_PER_MENTION),
    "marginal_likelihood": lambda _: _OfScores(marginal_likelihood),
    "max_margin": lambda _: _OfScores(max_margin),
    "pairwise_attraction": _PairwiseAttraction,
    "centroid_attraction": lambda _: _OfVectors(lambda *inputs: sum(centroid_terms(*inputs))),
    "cosent": lambda _: _OfVectors(cosent),
}
