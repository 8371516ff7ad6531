"""Scores whether mentions corefer: logits [later, earlier], for two tables."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import ROLES, EventCorefConfig
from ..layers.blocks import log_odds, projection, rows
from .arguments import ARGUMENT_FEATURES, argument_features
from .encoders import EventStructure
from .table import KEYS, TRAITS, VIEWS, TopicTable
from .tabulation import words_around

_BIT_SIZE = 50  # of the embedding of a yes-or-no feature
_CONTEXT_WORDS = 8  # on each side
_WORD_KINDS = 4  # such as names and dates, which are aligned apart
_PRIOR_LOGIT = -2.0  # most pairs do not corefer


class PairScorer(nn.Module, ABC):
    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__()
        self.argument_use = config.argument_use

    def look_around(self, table: TopicTable, found: EventStructure, embeddings: Tensor) -> Tensor:
        """The triggers' `surroundings`, while their words are at hand. `embeddings` is [words, hidden]."""
        return table.surroundings

    def prepare(self, table: TopicTable) -> Tensor:
        """What the scorer works out once for each mention: [mentions, ...]."""
        return table.vectors

    @abstractmethod
    def forward(self, later: TopicTable, earlier: TopicTable, own: Tensor, other: Tensor) -> Tensor:
        """Logits [later, earlier]. `own` and `other` are what `prepare` gave for those two tables."""

    def _argument_features(self, later: TopicTable, earlier: TopicTable) -> Tensor:
        return argument_features(self.argument_use, later, earlier)


class SimilarityScorer(PairScorer):
    """A small network over how alike two mentions are in several views.

    It sees no word itself, so what it learns from a few topics holds for others.
    """

    more_features = 0

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        size = config.head_size // 2
        features = 1 + VIEWS + KEYS + ARGUMENT_FEATURES[config.argument_use] + self.more_features
        self.learned = nn.Linear(config.head_size, config.head_size, bias=False)
        self.alone = nn.Linear(TRAITS + config.head_size, size)
        self.pair = nn.Linear(features, size, bias=False)
        self.output = nn.Sequential(nn.GELU(), nn.Linear(size, size // 2), nn.GELU(), nn.Linear(size // 2, 1))
        self.direct = nn.Linear(self.pair.in_features, 1, bias=False)

    def prepare(self, table: TopicTable) -> Tensor:
        alone = self.alone(torch.cat([4 * table.traits, table.vectors / 8], dim=1))
        learned_view = functional.normalize(self.learned(table.vectors), dim=1)
        return torch.cat([learned_view, alone], dim=1).float()

    def forward(self, later: TopicTable, earlier: TopicTable, own: Tensor, other: Tensor) -> Tensor:
        own_view, own_alone = own.split(self.learned.out_features, 1)
        other_view, other_alone = other.split(self.learned.out_features, 1)
        views = zip([own_view, *later.views], [other_view, *earlier.views], strict=True)
        cosines = [first @ second.T for first, second in views]
        flags = [later.keys[:, None] == earlier.keys, self._more_features(later, earlier)]
        features = torch.cat([torch.stack(cosines, dim=2).float(), *flags], dim=2)  # [later, earlier, features]
        features = 8 * (features - 0.3)  # the layers start small, and a few features must count from the first step
        hidden = self.pair(features) + own_alone[:, None] + other_alone
        logits = 4 * self.output(hidden) + self.direct(features)
        return logits[..., 0].float() + _PRIOR_LOGIT

    def _more_features(self, later: TopicTable, earlier: TopicTable) -> Tensor:
        """[later, earlier, any] from about 0 to 1."""
        return self._argument_features(later, earlier)


class FeedForwardScorer(PairScorer):
    """A network over both vectors, their product and embedded features (Lee et al. 2017; Barhom et al. 2019)."""

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        size = config.head_size
        slots_size = len(ROLES) * size if config.argument_use == "slots" else 0
        width = config.encoder_config.hidden_size + size + slots_size
        bits = ARGUMENT_FEATURES[config.argument_use]
        self.bits = nn.Parameter(torch.zeros(bits, _BIT_SIZE)) if bits else None
        self.dropout = nn.Dropout(config.head_dropout)
        self.first_layer = nn.Linear(3 * width + bits * _BIT_SIZE, size)
        self.output = nn.Sequential(nn.ReLU(), nn.Linear(size, size // 2), nn.ReLU(), nn.Linear(size // 2, 1))

    def prepare(self, table: TopicTable) -> Tensor:
        slots = [table.slots] if self.argument_use == "slots" and table.slots is not None else []
        contexts = functional.layer_norm(table.contexts, table.contexts.shape[1:])
        return torch.cat([contexts, table.vectors, *slots], dim=1)

    def forward(self, later: TopicTable, earlier: TopicTable, own: Tensor, other: Tensor) -> Tensor:
        # One layer over the concatenation, in parts, so that only the product's runs once a pair.
        width = own.shape[1]
        layer = self.first_layer
        first, second, product, features = layer.weight.tensor_split([width, 2 * width, 3 * width], dim=1)
        own = self.dropout(own)
        other = self.dropout(other)
        hidden = (own[:, None] * other) @ product.T  # [later, earlier, size]
        if self.bits is not None:
            by_bit = (features.unflatten(1, self.bits.shape) * (1 + self.bits)).sum(2)  # [size, bits]
            hidden = hidden + self._argument_features(later, earlier).float() @ by_bit.T
        hidden = hidden + (own @ first.T + layer.bias)[:, None] + other @ second.T
        return self.output(hidden)[..., 0].float() + _PRIOR_LOGIT


class InteractionScorer(PairScorer):
    """Aligns the words around two triggers, to see whether their arguments are compatible (Huang et al. 2019)."""

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        size = config.head_size // 2
        self.words = projection(config.encoder_config.hidden_size, size, config.head_dropout)
        self.importance = nn.Linear(size, _WORD_KINDS)
        self.output = nn.Sequential(nn.Linear(2 * _WORD_KINDS + 2, size), nn.ReLU(), nn.Linear(size, 1))

    def prepare(self, table: TopicTable) -> Tensor:
        return table.surroundings

    def look_around(self, table: TopicTable, found: EventStructure, embeddings: Tensor) -> Tensor:
        """[mentions, context, size + kinds]: unit vectors, and each kind's weights."""
        around = words_around(found.triggers, found.batch, _CONTEXT_WORDS)
        context = rows(self.words(found.words).float(), around.clamp(min=0))
        is_word = (around >= 0)[:, :, None]
        weights = self.importance(context).float().masked_fill(~is_word, -1e4).softmax(1)
        return torch.cat([functional.normalize(context, dim=2) * is_word, weights], dim=2)

    def forward(self, later: TopicTable, earlier: TopicTable, own: Tensor, other: Tensor) -> Tensor:
        sizes = [own.shape[2] - _WORD_KINDS, _WORD_KINDS]
        own_words, own_weights = own.split(sizes, 2)
        other_words, other_weights = other.split(sizes, 2)
        cosines = torch.einsum("aws,bvs->abwv", own_words, other_words).float()  # [later, earlier, context, context]
        # How well each side's words are matched in the other, for each kind: [later, earlier, kinds].
        own_matched = torch.einsum("abw,awk->abk", cosines.amax(3), own_weights)
        other_matched = torch.einsum("abv,bvk->abk", cosines.amax(2), other_weights)
        trigger_cosines = [_cosines(later.vectors, earlier.vectors), later.views[0] @ earlier.views[0].T]
        parts = [own_matched + other_matched, own_matched * other_matched, torch.stack(trigger_cosines, dim=2)]
        features = torch.cat(parts, dim=2)
        return 8 * self.output(8 * features)[..., 0].float() + _PRIOR_LOGIT


class CosineScorer(PairScorer):
    """The probability is (1 + cosine) / 2."""

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        self.projection = nn.Linear(config.head_size, config.head_size)

    def prepare(self, table: TopicTable) -> Tensor:
        return self.projection(table.vectors).float()

    def forward(self, later: TopicTable, earlier: TopicTable, own: Tensor, other: Tensor) -> Tensor:
        probabilities = (1 + _cosines(own, other)) / 2
        return probabilities.logit(eps=1e-6)


class DistanceScorer(CosineScorer):
    """The probability is exp(-distance)."""

    def forward(self, later: TopicTable, earlier: TopicTable, own: Tensor, other: Tensor) -> Tensor:
        distances = torch.cdist(own, other, compute_mode="use_mm_for_euclid_dist")  # MPS has no other's gradient
        return log_odds(-distances.float().clamp(min=1e-6))


def _cosines(first: Tensor, second: Tensor) -> Tensor:
    return (functional.normalize(first, dim=1) @ functional.normalize(second, dim=1).T).float()
