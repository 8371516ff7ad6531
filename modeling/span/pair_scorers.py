"""Scores whether two mentions name the same thing."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn

from ..layers.blocks import rows
from ..layers.pair_features import PAIR_FEATURES, MentionFacts, pair_features

_FEATURE_GAIN = 8  # a few ones must weigh as much as whole vectors do, from the first step


class PairScorer(nn.Module, ABC):
    @abstractmethod
    def forward(self, vectors: Tensor, facts: MentionFacts, later: Tensor, earlier: Tensor) -> Tensor:
        """[pairs], for two [pairs] tensors of mention indices."""


class FeedForwardPairScorer(PairScorer):
    """A network over both vectors, their product and the pair's features (Lee et al. 2017)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        # One layer over the concatenation, in parts, so that two of them run per mention and not per pair.
        self.later = nn.Linear(size, size)
        self.earlier = nn.Linear(size, size, bias=False)
        self.product = nn.Linear(size, size, bias=False)
        self.features = nn.Linear(PAIR_FEATURES, size, bias=False)
        # In place: there are many pairs, and fresh memory for them is slow.
        self.output = nn.Sequential(nn.ReLU(True), nn.Linear(size, size // 2), nn.ReLU(True), nn.Linear(size // 2, 1))

    def forward(self, vectors: Tensor, facts: MentionFacts, later: Tensor, earlier: Tensor) -> Tensor:
        def per_mention(layer: nn.Linear, indices: Tensor) -> Tensor:
            distinct, places = indices.unique(return_inverse=True)
            return rows(layer(rows(vectors, distinct)), places)

        each_alone = per_mention(self.later, later).add_(per_mention(self.earlier, earlier))
        products = rows(vectors, later) * rows(vectors, earlier)
        return self._score(each_alone, products, pair_features(facts, later, earlier))

    def compare(self, mention: Tensor, entities: Tensor, features: Tensor) -> Tensor:
        """[entities], for one vector against several."""
        each_alone = self.later(mention) + self.earlier(entities)
        return self._score(each_alone, mention * entities, features)

    def _score(self, each_alone: Tensor, products: Tensor, features: Tensor) -> Tensor:
        hidden = torch.addmm(each_alone, products, self.product.weight.T)  # [pairs, size]
        hidden.addmm_(features.to(hidden.dtype), self.features.weight.T.to(hidden.dtype), alpha=_FEATURE_GAIN)
        return self.output(hidden).squeeze(1).float()


class NoPairScorer(PairScorer):
    """Leaves the pruner's score as the whole score."""

    def __init__(self, size: int) -> None:
        super().__init__()

    def forward(self, vectors: Tensor, facts: MentionFacts, later: Tensor, earlier: Tensor) -> Tensor:
        return torch.zeros_like(later, dtype=torch.float32)


PAIR_SCORERS: dict[str, Callable[[int], PairScorer]] = {"feed_forward": FeedForwardPairScorer, "none": NoPairScorer}
