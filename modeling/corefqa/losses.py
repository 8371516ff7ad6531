"""The linker's loss. Each part sees only a sample of the mentions."""

import torch
from torch import Tensor

from ..layers.losses import LINK_LOSSES
from .answer_key import AnswerKey
from .linker import QueryLinker

_REHEARSED_PER_DOCUMENT = 64  # bounds the memory
_REHEARSAL_BESIDE_QUERIES = 0.25  # its weight there: inference tags only what a query has read


def linking_loss(linker: QueryLinker, key: AnswerKey, proposed: Tensor, queries: int | None) -> Tensor:
    """`queries` of the `proposed` [spans] are asked about; None asks about all."""
    loss = key.take_loss()
    if linker.parts.hints is not None:
        linker.rehearse(_sample(proposed, _REHEARSED_PER_DOCUMENT * len(key.documents.unique())))
        loss = loss + key.take_loss() * (1 if queries == 0 else _REHEARSAL_BESIDE_QUERIES)
    complete = proposed & key.complete
    if len(asked := _sample(complete, queries)):
        link_loss = LINK_LOSSES[linker.context.config.link_loss](linker.link(asked), key.clusters, asked)
        # As noisy as the sum over all mentions: less, and the detector's loss would drown it; more, the reverse.
        loss = loss + (link_loss + key.take_loss()) * (complete.sum() / len(asked)).sqrt()
    if len(asked := _sample(proposed & ~key.complete & (linker.facts.pronouns > 0), queries)):
        linker.link(asked)
        loss = loss + key.take_loss()
    return loss


def _sample(spans: Tensor, count: int | None) -> Tensor:
    everyone = spans.nonzero()[:, 0]
    return everyone[torch.randperm(len(everyone))[:count].sort().values]
