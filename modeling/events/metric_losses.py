"""Losses that draw coreferent mentions' vectors together. `clusters` [mentions] count from 1."""

import torch
from torch import Tensor
from torch.nn import functional

from ..layers.pooling import group_means

_SHARPNESS = 20
_MARGIN = 5


def pairwise_terms(vectors: Tensor, clusters: Tensor) -> tuple[Tensor, Tensor]:
    """Attraction and repulsion, by cosine distance (Kenyon-Dean et al. 2018)."""
    together, apart = _cosines_by_label(vectors, clusters)
    distances_together = (1 - together) / 2
    distances_apart = (1 - apart) / 2
    return _mean(distances_together), _mean(1 - distances_apart)


def centroid_terms(vectors: Tensor, clusters: Tensor) -> tuple[Tensor, Tensor]:
    """Attraction to the own centroid, and repulsion from a random other (Kriman and Ji 2021)."""
    distinct, own = clusters.unique(return_inverse=True)
    centroids = group_means(vectors, own, len(distinct))
    attraction = _mean((vectors - centroids.index_select(0, own)).norm(dim=1))
    if len(distinct) < 2:
        return attraction, vectors.new_zeros(())
    others = (own + torch.randint_like(own, 1, len(distinct))) % len(distinct)
    distances = (vectors - centroids.index_select(0, others)).norm(dim=1)
    repulsion = (_MARGIN - distances).relu().mean()
    return attraction, repulsion


def centroid_loss(vectors: Tensor, clusters: Tensor) -> Tensor:
    attraction, repulsion = centroid_terms(vectors, clusters)
    return attraction + repulsion


def cosent(vectors: Tensor, clusters: Tensor) -> Tensor:
    together, apart = _cosines_by_label(vectors, clusters)
    return ranking_loss(together, apart)


def ranking_loss(together: Tensor, apart: Tensor) -> Tensor:
    """CoSENT: each cosine of a coreferent pair should be above each of the others."""
    if not len(together) or not len(apart):
        return 0 * (together.sum() + apart.sum())
    return functional.softplus((_SHARPNESS * apart).logsumexp(0) + (-_SHARPNESS * together).logsumexp(0))


def _cosines_by_label(vectors: Tensor, clusters: Tensor) -> tuple[Tensor, Tensor]:
    """Of the coreferent pairs, and of the others."""
    units = functional.normalize(vectors, dim=1)
    cosines = (units @ units.T).float()
    same = clusters[:, None] == clusters
    return cosines[same.tril(-1)], cosines[(~same).tril(-1)]


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)
