"""Lets a pair's context decide how much its symbolic features count (Lai et al. 2021)."""

from typing import Any

import torch
from torch import Tensor, nn

from .scorers import PairScorer
from .table import Table

_EMBEDDING_SIZE = 50
_NOISE = {"modality": 0.15, "genericity": 0.15, "tense": 0.25}  # the share of values that training draws anew


def gated(context: Tensor, feature: Tensor, gate: Tensor) -> Tensor:
    """Mixes the part of a feature that is new to the context with the part that repeats it."""
    # ReLU can leave a context of zeros.
    parallel = context * ((feature * context).sum(-1, True) / (context.square().sum(-1, True) + 1e-6))
    return gate * (feature - parallel) + (1 - gate) * parallel


class _Pairing(nn.Module):
    """[later, earlier, size], from both vectors and their product."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.layer = nn.Linear(3 * input_size, size)

    def forward(self, own: Tensor, other: Tensor) -> Tensor:
        first, second, product = self.layer.weight.chunk(3, dim=1)
        each_alone = (own @ first.T + self.layer.bias)[:, None] + other @ second.T
        return (each_alone + (own[:, None] * other) @ product.T).relu()


class GateScorer(PairScorer):
    def __init__(self, config: Any) -> None:
        super().__init__(config)
        size, attributes = config.head_size, config.trigger_labels
        self.noise = [_NOISE.get(name, 0.0) for name in attributes]
        self.triggers = _Pairing(config.encoder_config.hidden_size + size, size)
        # A trigger's first type is that of no event.
        self.values = nn.ModuleList(nn.Embedding(1 + len(values), _EMBEDDING_SIZE) for values in attributes.values())
        self.features = nn.ModuleList(_Pairing(_EMBEDDING_SIZE, size) for _ in attributes)
        self.gates = nn.ModuleList(nn.Linear(2 * size, size) for _ in attributes)
        self.output = nn.Sequential(nn.Linear((1 + len(attributes)) * size, size), nn.ReLU(), nn.Linear(size, 1))

    def prepare(self, table: Table, words: Tensor) -> Tensor:
        embedded = []
        for logits, embedding, noise in zip(table.attributes, self.values, self.noise, strict=True):
            values = logits.argmax(1)
            if self.training:
                is_redrawn = torch.rand(len(values), device=values.device) < noise
                values = values.where(~is_redrawn, torch.randint_like(values, logits.shape[1]))
            embedded.append(32 * embedding(values))  # embeddings start far smaller than vectors
        contexts = nn.functional.layer_norm(table.contexts, table.contexts.shape[1:])
        return torch.cat([contexts, table.vectors, *embedded], dim=1)

    def forward(self, later: Table, earlier: Table, own: Tensor, other: Tensor) -> Tensor:
        sizes = [own.shape[1] - len(self.gates) * _EMBEDDING_SIZE, *[_EMBEDDING_SIZE] * len(self.gates)]
        triggers, *attributes = zip(own.split(sizes, 1), other.split(sizes, 1), strict=True)
        parts = [context := self.triggers(*triggers)]
        for values, pairing, gate in zip(attributes, self.features, self.gates, strict=True):
            feature = pairing(*values)
            parts.append(gated(context, feature, gate(torch.cat([context, feature], dim=2)).sigmoid()))
        return self.output(torch.cat(parts, dim=2))[..., 0].float()
