"""A mention is the mean of its tokens, an entity the mean of its mentions, and a relation its two entities."""

import torch
from torch import Tensor

from ..layers.blocks import ranges, rows

WINDOW, FIRST, LAST, ENTITY = range(4)  # the columns of `mentions`


def mention_vectors(tokens: Tensor, mentions: Tensor) -> Tensor:
    """[mentions, hidden], from `tokens` [windows, length, hidden]."""
    widths = mentions[:, LAST] - mentions[:, FIRST] + 1
    owners, places = ranges(mentions[:, WINDOW] * tokens.shape[1] + mentions[:, FIRST], widths)  # [tokens in mentions]
    return group_means(rows(tokens.flatten(0, 1), places), owners)


def entity_vectors(tokens: Tensor, mentions: Tensor) -> Tensor:
    """[entities, hidden]"""
    return group_means(mention_vectors(tokens, mentions), mentions[:, ENTITY])


def relation_vectors(entities: Tensor, pairs: Tensor) -> Tensor:
    """[pairs, 2 * hidden], for `pairs` [pairs, 2] of head and tail."""
    return rows(entities, pairs).flatten(1)


def group_means(vectors: Tensor, groups: Tensor) -> Tensor:
    """[highest group + 1, size]; zeros for a group without members."""
    counts = groups.bincount()
    sums = torch.zeros(len(counts), vectors.shape[1], device=vectors.device).index_add(0, groups, vectors.float())
    return (sums / counts.clamp(min=1)[:, None]).to(vectors.dtype)
