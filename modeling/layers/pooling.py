"""Means of vectors."""

import torch
from torch import Tensor

from .blocks import ranges, rows


def group_means(vectors: Tensor, groups: Tensor, count: int = 0) -> Tensor:
    """[groups, size], for at least `count` groups. One without members gets zeros."""
    sizes = groups.bincount(minlength=count)
    sums = torch.zeros(len(sizes), vectors.shape[1], device=vectors.device).index_add(0, groups, vectors.float())
    return (sums / sizes.clamp(min=1)[:, None]).to(vectors.dtype)


def span_means(vectors: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """[spans, size], for spans given by their first and last row."""
    owners, places = ranges(starts, ends - starts + 1)  # [rows in spans]
    return group_means(rows(vectors, places), owners, len(starts))
