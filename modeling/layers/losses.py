"""Training losses. Each is a sum, which the model scales."""

import torch
from torch import Tensor
from torch.nn import functional

from .linker import Links


def detection_loss(logits: Tensor, is_mention: Tensor) -> Tensor:
    """Binary cross-entropy over the spans whose logit is not -inf."""
    allowed = logits != -torch.inf
    losses = functional.binary_cross_entropy_with_logits(
        logits.masked_fill(~allowed, 0), is_mention.float(), reduction="none"
    )
    return (losses * allowed).sum()


def marginal_likelihood(links: Links, clusters: Tensor, linked: Tensor | None = None) -> Tensor:
    """Any one gold candidate will do, or none if no candidate is gold. `clusters` is 0 for non-mentions.

    `linked` names the mention of each row of `links`, where not all mentions have one.
    """
    own = (clusters if linked is None else clusters[linked])[:, None]
    gold = (clusters[links.candidates] == own) & (own > 0)
    gold &= links.scores > -torch.inf
    gold = torch.cat([~gold.any(1, keepdim=True), gold], dim=1)  # [mentions, 1 + candidates]
    scores = functional.pad(links.scores, (1, 0))
    return (scores.logsumexp(1) - scores.masked_fill(~gold, -torch.inf).logsumexp(1)).sum()


LINK_LOSSES = {"marginal_likelihood": marginal_likelihood}
