"""Lets a pair's context decide how much its symbolic features count (Lai et al. 2021)."""

import torch
from torch import Tensor, nn

from ...configuration.events import EventCorefConfig
from .scorers import PairScorer
from .table import TopicTable

_EMBEDDING_SIZE = 50
_VALUE_GAIN = 32  # embeddings start far smaller than vectors
_NOISE = {"modality": 0.15, "genericity": 0.15, "tense": 0.25}  # the share of values that training draws anew


def gated(context: Tensor, feature: Tensor, gate: Tensor) -> Tensor:
    """Mixes the part of a feature that is new to the context with the part that repeats it."""
    product = (feature * context).sum(-1, keepdim=True)
    squared_length = context.square().sum(-1, keepdim=True) + 1e-6  # ReLU can leave a context of zeros
    parallel = context * (product / squared_length)
    return gate * (feature - parallel) + (1 - gate) * parallel


class _Pairing(nn.Module):
    """[later, earlier, size], from both vectors and their product."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.layer = nn.Linear(3 * input_size, size)

    def forward(self, own: Tensor, other: Tensor) -> Tensor:
        first, second, product = self.layer.weight.chunk(3, dim=1)
        each_alone = (own @ first.T + self.layer.bias)[:, None] + other @ second.T
        together = (own[:, None] * other) @ product.T
        return (each_alone + together).relu()


class GateScorer(PairScorer):
    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        size = config.head_size
        attributes = config.trigger_labels
        self.noise = [_NOISE.get(name, 0.0) for name in attributes]
        self.triggers = _Pairing(config.encoder_config.hidden_size + size, size)
        # A trigger's first type is that of no event.
        self.values = nn.ModuleList(nn.Embedding(1 + len(values), _EMBEDDING_SIZE) for values in attributes.values())
        self.features = nn.ModuleList(_Pairing(_EMBEDDING_SIZE, size) for _ in attributes)
        self.gates = nn.ModuleList(nn.Linear(2 * size, size) for _ in attributes)
        self.output = nn.Sequential(nn.Linear((1 + len(attributes)) * size, size), nn.ReLU(), nn.Linear(size, 1))

    def prepare(self, table: TopicTable) -> Tensor:
        embedded = []
        for logits, embedding, noise in zip(table.attributes, self.values, self.noise, strict=True):
            values = logits.argmax(1)
            if self.training:
                is_redrawn = torch.rand(len(values), device=values.device) < noise
                values = values.where(~is_redrawn, torch.randint_like(values, logits.shape[1]))
            embedded.append(_VALUE_GAIN * embedding(values))
        contexts = nn.functional.layer_norm(table.contexts, table.contexts.shape[1:])
        return torch.cat([contexts, table.vectors, *embedded], dim=1)

    def forward(self, later: TopicTable, earlier: TopicTable, own: Tensor, other: Tensor) -> Tensor:
        value_sizes = [_EMBEDDING_SIZE] * len(self.gates)
        sizes = [own.shape[1] - sum(value_sizes), *value_sizes]
        own_trigger, *own_values = own.split(sizes, 1)
        other_trigger, *other_values = other.split(sizes, 1)
        context = self.triggers(own_trigger, other_trigger)  # [later, earlier, size]
        parts = [context]
        for own_value, other_value, pairing, gate in zip(
            own_values, other_values, self.features, self.gates, strict=True
        ):
            feature = pairing(own_value, other_value)
            openness = gate(torch.cat([context, feature], dim=2)).sigmoid()
            parts.append(gated(context, feature, openness))
        return self.output(torch.cat(parts, dim=2))[..., 0].float()
