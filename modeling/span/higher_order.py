"""Mixes into each mention's vector those of the mentions that it seems to corefer with."""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from ..layers.blocks import rows
from ..layers.links import Links


class Refiner(nn.Module, ABC):
    """A gate between a mention's vector and its context."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.gate = nn.Linear(2 * size, size)

    def forward(self, vectors: Tensor, links: Links) -> Tensor:
        with torch.autocast(vectors.device.type, enabled=False):  # a CPU solves no system in half precision
            context = self.context(vectors.float(), links).to(vectors.dtype)
        kept = self.gate(torch.cat([vectors, context], dim=1)).sigmoid()
        return kept * vectors + (1 - kept) * context

    @abstractmethod
    def context(self, vectors: Tensor, links: Links) -> Tensor:
        """[mentions, size]"""


class AttendedAntecedent(Refiner):
    """The expected antecedent, which is the mention itself if it has none (Lee et al. 2018)."""

    def context(self, vectors: Tensor, links: Links) -> Tensor:
        probabilities = links.probabilities()
        antecedents = probabilities[:, None, 1:] @ rows(vectors, links.candidates)  # [mentions, 1, size]
        return probabilities[:, :1] * vectors + antecedents[:, 0]


class EntityEqualization(Refiner):
    """The expected sum of its entity's mentions so far (Kantor and Globerson 2019)."""

    def context(self, vectors: Tensor, links: Links) -> Tensor:
        belongs = memberships(links)
        same_entity = belongs @ belongs.T  # [mentions, mentions] probabilities
        return same_entity.tril() @ vectors


class SpanClustering(Refiner):
    """The attended mean of its decoded cluster (Xu and Choi 2020)."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self.attention = nn.Parameter(torch.zeros(size))

    def context(self, vectors: Tensor, links: Links) -> Tensor:
        clusters = links.candidates.new_tensor(links.chains())
        logits = (vectors @ self.attention.float()).expand(len(vectors), -1)  # [mentions, mentions]
        weights = logits.masked_fill(clusters[:, None] != clusters, -torch.inf).softmax(1)
        return weights @ vectors


def memberships(links: Links) -> Tensor:
    """[mentions, mentions] the probability that a mention is of the entity that another opens."""
    probabilities = links.probabilities()
    unlinked = probabilities[:, 0].diag()
    linked = torch.zeros_like(unlinked).scatter_add(1, links.candidates, probabilities[:, 1:])
    return torch.linalg.solve_triangular(-linked, unlinked, upper=False, unitriangular=True)


HIGHER_ORDER: dict[str, type[Refiner]] = {
    "attended_antecedent": AttendedAntecedent,
    "entity_equalization": EntityEqualization,
    "span_clustering": SpanClustering,
}
