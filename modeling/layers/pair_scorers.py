"""Scores whether two mentions name the same thing."""

from torch import Tensor, nn

from .blocks import rows
from .pair_features import PAIR_FEATURES, MentionFacts, pair_features


class FeedForwardPairScorer(nn.Module):
    """A network over both vectors, their product and the pair's features (Lee et al. 2017)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        # One layer over the concatenation, in parts, so that two of them run per mention and not per pair.
        self.later = nn.Linear(size, size)
        self.earlier = nn.Linear(size, size, bias=False)
        self.product = nn.Linear(size, size, bias=False)
        self.features = nn.Linear(PAIR_FEATURES, size, bias=False)
        self.output = nn.Sequential(nn.ReLU(), nn.Linear(size, size // 2), nn.ReLU(), nn.Linear(size // 2, 1))

    def forward(self, vectors: Tensor, facts: MentionFacts, later: Tensor, earlier: Tensor) -> Tensor:
        """[pairs], for two [pairs] tensors of mention indices."""

        def per_mention(layer: nn.Linear, indices: Tensor) -> Tensor:
            distinct, places = indices.unique(return_inverse=True)
            return rows(layer(rows(vectors, distinct)), places)

        # A few ones must weigh as much as whole vectors do, from the first step.
        features = 8 * pair_features(facts, later, earlier).to(vectors.dtype)
        hidden = (
            per_mention(self.later, later)
            + per_mention(self.earlier, earlier)
            + self.product(rows(vectors, later) * rows(vectors, earlier))
            + self.features(features)
        )  # [pairs, size]
        return self.output(hidden).squeeze(1).float()


PAIR_SCORERS = {"feed_forward": FeedForwardPairScorer}
