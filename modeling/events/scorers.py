"""Scores whether mentions corefer: logits [later, earlier], for two tables."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import ROLES
from ..layers.blocks import log_odds, projection, rows
from .arguments import ARGUMENT_FEATURES, argument_features
from .table import KEYS, TRAITS, VIEWS, Table

_BIT_SIZE = 50
_PRIOR_LOGIT = -2.0  # most pairs do not corefer


class PairScorer(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        self.argument_use = config.argument_use

    def prepare(self, table: Table, words: Tensor) -> Tensor:
        """What the scorer works out once for each mention: [mentions, ...]. `words` is [words, hidden]."""
        return table.vectors

    def _argument_features(self, later: Table, earlier: Table) -> Tensor:
        return argument_features(self.argument_use, later, earlier)


class SimilarityScorer(PairScorer):
    """A small network over how alike two mentions are in several views.

    It sees no word itself, so what it learns from a few topics holds for others.
    """

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        size = config.head_size // 2
        self.learned = nn.Linear(config.head_size, config.head_size, bias=False)
        self.alone = nn.Linear(TRAITS + config.head_size, size)
        self.pair = nn.Linear(1 + VIEWS + KEYS + ARGUMENT_FEATURES[config.argument_use], size, bias=False)
        self.output = nn.Sequential(nn.GELU(), nn.Linear(size, size // 2), nn.GELU(), nn.Linear(size // 2, 1))
        self.direct = nn.Linear(self.pair.in_features, 1, bias=False)

    def prepare(self, table: Table, words: Tensor) -> Tensor:
        alone = self.alone(torch.cat([4 * table.traits, table.vectors / 8], dim=1))
        return torch.cat([functional.normalize(self.learned(table.vectors), dim=1), alone], dim=1).float()

    def forward(self, later: Table, earlier: Table, own: Tensor, other: Tensor) -> Tensor:
        (own, own_alone), (other, other_alone) = (each.split(self.learned.out_features, 1) for each in (own, other))
        cosines = [first @ second.T for first, second in zip([own, *later.views], [other, *earlier.views], strict=True)]
        flags = [later.keys[:, None] == earlier.keys, self._argument_features(later, earlier)]
        features = torch.cat([torch.stack(cosines, dim=2).float(), *flags], dim=2)
        features = 8 * (features - 0.3)  # the layers start small, and a few features must count from the first step
        hidden = self.pair(features) + own_alone[:, None] + other_alone
        return (4 * self.output(hidden) + self.direct(features))[..., 0].float() + _PRIOR_LOGIT


class FeedForwardScorer(PairScorer):
    """A network over both vectors, their product and embedded features (Lee et al. 2017; Barhom et al. 2019)."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        size, has_slots = config.head_size, config.argument_use == "slots"
        width = config.encoder_config.hidden_size + size + has_slots * len(ROLES) * size
        bits = ARGUMENT_FEATURES[config.argument_use]
        self.bits = nn.Parameter(torch.zeros(bits, _BIT_SIZE)) if bits else None
        self.dropout = nn.Dropout(config.head_dropout)
        self.first_layer = nn.Linear(3 * width + bits * _BIT_SIZE, size)
        self.output = nn.Sequential(nn.ReLU(), nn.Linear(size, size // 2), nn.ReLU(), nn.Linear(size // 2, 1))

    def prepare(self, table: Table, words: Tensor) -> Tensor:
        slots = [table.slots] if self.argument_use == "slots" and table.slots is not None else []
        return torch.cat([functional.layer_norm(table.contexts, table.contexts.shape[1:]), table.vectors, *slots], 1)

    def forward(self, later: Table, earlier: Table, own: Tensor, other: Tensor) -> Tensor:
        # One layer over the concatenation, in parts, so that only the product's runs once a pair.
        width, layer = own.shape[1], self.first_layer
        first, second, product, features = layer.weight.tensor_split([width, 2 * width, 3 * width], dim=1)
        own, other = self.dropout(own), self.dropout(other)
        hidden = (own[:, None] * other) @ product.T
        if self.bits is not None:
            by_bit = (features.unflatten(1, self.bits.shape) * (1 + self.bits)).sum(2)  # [size, bits]
            hidden = hidden + self._argument_features(later, earlier).float() @ by_bit.T
        hidden = hidden + (own @ first.T + layer.bias)[:, None] + other @ second.T
        return self.output(hidden)[..., 0].float() + _PRIOR_LOGIT


class InteractionScorer(PairScorer):
    """Aligns the words around two triggers, to see whether their arguments are compatible (Huang et al. 2019)."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        size = config.head_size // 2
        self.words = projection(config.encoder_config.hidden_size, size, config.head_dropout)
        self.importance = nn.Linear(size, 4)  # kinds of word, such as names and dates, that are aligned apart
        self.output = nn.Sequential(nn.Linear(10, size), nn.ReLU(), nn.Linear(size, 1))

    def prepare(self, table: Table, words: Tensor) -> Tensor:
        """[mentions, context, size + 4]: unit vectors, and each kind's weights."""
        context, is_word = rows(self.words(words).float(), table.around.clamp(min=0)), (table.around >= 0)[:, :, None]
        weights = self.importance(context).float().masked_fill(~is_word, -1e4).softmax(1)
        return torch.cat([functional.normalize(context, dim=2) * is_word, weights], dim=2)

    def forward(self, later: Table, earlier: Table, own: Tensor, other: Tensor) -> Tensor:
        (own, own_weights), (other, other_weights) = (each.split([each.shape[2] - 4, 4], 2) for each in (own, other))
        cosines = torch.einsum("aws,bvs->abwv", own, other).float()
        aligned = [
            torch.einsum("abw,awk->abk", cosines.amax(3), own_weights),
            torch.einsum("abv,bvk->abk", cosines.amax(2), other_weights),
        ]
        triggers = [_cosines(later.vectors, earlier.vectors), later.views[0] @ earlier.views[0].T]
        features = torch.cat([aligned[0] + aligned[1], aligned[0] * aligned[1], torch.stack(triggers, dim=2)], dim=2)
        return 8 * self.output(8 * features)[..., 0].float() + _PRIOR_LOGIT


class CosineScorer(PairScorer):
    """The probability is (1 + cosine) / 2."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.projection = nn.Linear(config.head_size, config.head_size)

    def prepare(self, table: Table, words: Tensor) -> Tensor:
        return self.projection(table.vectors).float()

    def forward(self, later: Table, earlier: Table, own: Tensor, other: Tensor) -> Tensor:
        return ((1 + _cosines(own, other)) / 2).logit(1e-6)


class DistanceScorer(CosineScorer):
    """The probability is exp(-distance)."""

    def forward(self, later: Table, earlier: Table, own: Tensor, other: Tensor) -> Tensor:
        distances = torch.cdist(own, other, compute_mode="use_mm_for_euclid_dist")  # MPS has no other's gradient
        return log_odds(-distances.float().clamp(min=1e-6))


def _cosines(first: Tensor, second: Tensor) -> Tensor:
    return (functional.normalize(first, dim=1) @ functional.normalize(second, dim=1).T).float()
