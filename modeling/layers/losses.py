"""Training losses. Each is a sum, which the model scales."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from .decoders import best_antecedent, decode
from .links import Links

_MISSED_LINK, _FALSE_LINK, _WRONG_LINK = 5.0, 0.1, 1.0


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
    return _any_of(links, _coreferent(links, clusters, linked))


def latest_entity(links: Links, clusters: Tensor) -> Tensor:
    """Toward the predicted entity that holds a mention's last gold antecedent, else none (Xia et al. 2020)."""
    entities = decode(links, best_antecedent)[0]
    latest: dict[int, int] = {}
    wanted = []
    for cluster, entity in zip(clusters.tolist(), entities, strict=True):
        wanted.append(latest.get(cluster, -1) if cluster else -1)
        latest[cluster] = entity
    return _any_of(links, clusters.new_tensor(entities)[links.candidates] == clusters.new_tensor(wanted)[:, None])


def pair_classification(links: Links, clusters: Tensor) -> Tensor:
    """Each pair is a yes or a no of its own."""
    return detection_loss(links.scores, _coreferent(links, clusters))


def max_margin(links: Links, clusters: Tensor) -> Tensor:
    """The worst wrong choice must lose to the best right one by 1. Missing a link costs most (Lu and Ng 2021)."""
    gold, scores = _choices(links, _coreferent(links, clusters))
    costs = torch.where(gold[:, :1], _FALSE_LINK, _WRONG_LINK).repeat(1, gold.shape[1])
    costs[:, 0] = _MISSED_LINK
    violations = (1 + scores - scores.masked_fill(~gold, -torch.inf).amax(1, keepdim=True)).relu()
    return (costs * ~gold * violations).amax(1).sum()


def _coreferent(links: Links, clusters: Tensor, linked: Tensor | None = None) -> Tensor:
    own = (clusters if linked is None else clusters[linked])[:, None]
    return (clusters[links.candidates] == own) & (own > 0)


def _choices(links: Links, gold: Tensor) -> tuple[Tensor, Tensor]:
    """Which are right, and their scores: both [mentions, 1 + candidates], with no antecedent first."""
    gold = gold & links.used
    return torch.cat([~gold.any(1, keepdim=True), gold], dim=1), functional.pad(links.scores, (1, 0))


def _any_of(links: Links, gold: Tensor) -> Tensor:
    gold, scores = _choices(links, gold)
    return (scores.logsumexp(1) - scores.masked_fill(~gold, -torch.inf).logsumexp(1)).sum()


LINK_LOSSES: dict[str, Callable[..., Tensor]] = {
    "marginal_likelihood": marginal_likelihood,
    "latest_entity": latest_entity,
    "pair_classification": pair_classification,
}
