"""The losses of the links within a topic."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import EventCorefConfig
from ..layers.links import Links
from ..layers.losses import marginal_likelihood, max_margin, pair_classification
from .metric_losses import centroid_loss, cosent, pairwise_terms

_PAIRS_PER_MENTION = 8  # a mention has many pairs, which must not outweigh the other tasks
_ATTRACTION_WEIGHT = 2.0
_REPULSION_WEIGHT = 0.0


def as_links(scores: Tensor) -> Links:
    """Every earlier mention is a candidate."""
    indices = torch.arange(len(scores), device=scores.device)
    return Links(indices.expand_as(scores), scores.masked_fill(indices[:, None] <= indices, -torch.inf))


class LinkLoss(nn.Module, ABC):
    @abstractmethod
    def forward(self, scores: Tensor, vectors: Tensor, clusters: Tensor) -> Tensor:
        """A sum over mentions, from `scores` [mentions, mentions], the vectors compared and the gold clusters."""


class _ScoreLoss(LinkLoss):
    def __init__(self, loss: Callable[[Links, Tensor], Tensor], scale: float = 1.0) -> None:
        super().__init__()
        self.loss = loss
        self.scale = scale

    def forward(self, scores: Tensor, vectors: Tensor, clusters: Tensor) -> Tensor:
        return self.scale * self.loss(as_links(scores), clusters)


class _VectorLoss(LinkLoss):
    def __init__(self, loss: Callable[[Tensor, Tensor], Tensor]) -> None:
        super().__init__()
        self.loss = loss

    def forward(self, scores: Tensor, vectors: Tensor, clusters: Tensor) -> Tensor:
        return len(clusters) * self.loss(vectors, clusters)


class _PairwiseAttraction(LinkLoss):
    """Also names each mention's cluster. Singletons, which are numbered after the others, share a class."""

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__()
        self.classifier = nn.Linear(config.head_size, config.training_clusters)

    def forward(self, scores: Tensor, vectors: Tensor, clusters: Tensor) -> Tensor:
        classes = clusters * (clusters < self.classifier.out_features)
        attraction, repulsion = pairwise_terms(vectors, clusters)
        naming = functional.cross_entropy(self.classifier(vectors).float(), classes, reduction="sum")
        return naming + len(clusters) * (_ATTRACTION_WEIGHT * attraction + _REPULSION_WEIGHT * repulsion)


TOPIC_LINK_LOSSES: dict[str, Callable[[EventCorefConfig], LinkLoss]] = {
    "pair_classification": lambda _: _ScoreLoss(pair_classification, 1 / _PAIRS_PER_MENTION),
    "marginal_likelihood": lambda _: _ScoreLoss(marginal_likelihood),
    "max_margin": lambda _: _ScoreLoss(max_margin),
    "pairwise_attraction": _PairwiseAttraction,
    "centroid_attraction": lambda _: _VectorLoss(centroid_loss),
    "cosent": lambda _: _VectorLoss(cosent),
}
