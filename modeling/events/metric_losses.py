"""Losses that draw coreferent mentions' vectors together. `clusters` [mentions] count from 1."""

import torch
from torch import Tensor
from torch.nn import functional

from .table import group_means

_SHARPNESS = 20
_MARGIN = 5


def pairwise_terms(vectors: Tensor, clusters: Tensor) -> tuple[Tensor, Tensor]:
    """Attraction and repulsion, by cosine distance (Kenyon-Dean et al. 2018)."""
    together, apart = ((1 - each) / 2 for each in _cosines(vectors, clusters))
    return _mean(together), _mean(1 - apart)


def centroid_terms(vectors: Tensor, clusters: Tensor) -> tuple[Tensor, Tensor]:
    """Attraction to the own centroid, and repulsion from a random other (Kriman and Ji 2021)."""
    distinct, own = clusters.unique(return_inverse=True)
    centroids = group_means(vectors, own, len(distinct))
    attraction = _mean((vectors - centroids.index_select(0, own)).norm(dim=1))
    if len(distinct) < 2:
        return attraction, vectors.new_zeros(())
    others = (own + torch.randint_like(own, 1, len(distinct))) % len(distinct)
    return attraction, (_MARGIN - (vectors - centroids.index_select(0, others)).norm(dim=1)).relu().mean()


def cosent(vectors: Tensor, clusters: Tensor) -> Tensor:
    return ranking_loss(*_cosines(vectors, clusters))


def ranking_loss(together: Tensor, apart: Tensor) -> Tensor:
    """CoSENT: each cosine of a coreferent pair should be above each of the others."""
    if not len(together) or not len(apart):
        return 0 * (together.sum() + apart.sum())
    return functional.softplus((_SHARPNESS * apart).logsumexp(0) + (-_SHARPNESS * together).logsumexp(0))


def _cosines(vectors: Tensor, clusters: Tensor) -> tuple[Tensor, Tensor]:
    """Of the coreferent pairs, and of the others."""
    units = functional.normalize(vectors, dim=1)
    cosines, same = (units @ units.T).float(), clusters[:, None] == clusters
    return cosines[same.tril(-1)], cosines[(~same).tril(-1)]


def _mean(values: Tensor) -> Tensor:
    return values.sum() / max(len(values), 1)
