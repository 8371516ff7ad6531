"""A mention is the mean of its tokens, an entity the mean of its mentions, and a relation its two entities."""

from torch import Tensor

from ..layers.blocks import rows
from ..layers.pooling import group_means, span_means

WINDOW, FIRST, LAST, ENTITY = range(4)  # the columns of `mentions`


def mention_vectors(tokens: Tensor, mentions: Tensor) -> Tensor:
    """[mentions, hidden], from `tokens` [windows, length, hidden]."""
    window_starts = mentions[:, WINDOW] * tokens.shape[1]  # with all windows in a row
    return span_means(tokens.flatten(0, 1), window_starts + mentions[:, FIRST], window_starts + mentions[:, LAST])


def entity_vectors(tokens: Tensor, mentions: Tensor) -> Tensor:
    """[entities, hidden]"""
    return group_means(mention_vectors(tokens, mentions), mentions[:, ENTITY])


def relation_vectors(entities: Tensor, pairs: Tensor) -> Tensor:
    """[pairs, 2 * hidden], for `pairs` [pairs, 2] of head and tail."""
    return rows(entities, pairs).flatten(1)
