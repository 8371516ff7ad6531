"""Training losses. Each is a sum, which the model scales."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from .links import Links

# What each kind of error costs in `max_margin`.
_MISSED_LINK = 5.0
_FALSE_LINK = 0.1
_WRONG_LINK = 1.0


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
    return _marginal_loss(links, _coreferent(links, clusters, linked))


def latest_entity(links: Links, clusters: Tensor) -> Tensor:
    """Toward the predicted entity that holds a mention's last gold antecedent, else none (Xia et al. 2020)."""
    entities = links.chains()
    latest: dict[int, int] = {}  # by gold cluster, the predicted entity of its last mention so far
    wanted = []
    for cluster, entity in zip(clusters.tolist(), entities, strict=True):
        wanted.append(latest.get(cluster, -1) if cluster else -1)
        latest[cluster] = entity
    candidate_entities = clusters.new_tensor(entities)[links.candidates]  # [mentions, candidates]
    return _marginal_loss(links, candidate_entities == clusters.new_tensor(wanted)[:, None])


def pair_classification(links: Links, clusters: Tensor) -> Tensor:
    """Each pair is a yes or a no of its own."""
    return detection_loss(links.scores, _coreferent(links, clusters))


def max_margin(links: Links, clusters: Tensor) -> Tensor:
    """The worst wrong choice must lose to the best right one by 1. Missing a link costs most (Lu and Ng 2021)."""
    gold, scores = _choices(links, _coreferent(links, clusters))
    costs = torch.where(gold[:, :1], _FALSE_LINK, _WRONG_LINK).repeat(1, gold.shape[1])
    costs[:, 0] = _MISSED_LINK
    best_gold = scores.masked_fill(~gold, -torch.inf).amax(1, keepdim=True)
    violations = (1 + scores - best_gold).relu()
    return (costs * ~gold * violations).amax(1).sum()


def _coreferent(links: Links, clusters: Tensor, linked: Tensor | None = None) -> Tensor:
    """[rows of links, candidates] whether a candidate is in the mention's gold cluster."""
    own = (clusters if linked is None else clusters[linked])[:, None]
    return (clusters[links.candidates] == own) & (own > 0)


def _choices(links: Links, gold: Tensor) -> tuple[Tensor, Tensor]:
    """Which are right, and their scores: both [mentions, 1 + candidates], with no antecedent first."""
    gold = gold & links.used
    has_none = ~gold.any(1, keepdim=True)
    return torch.cat([has_none, gold], dim=1), functional.pad(links.scores, (1, 0))


def _marginal_loss(links: Links, gold: Tensor) -> Tensor:
    """The negative log-probability of choosing any of the `gold` candidates."""
    gold, scores = _choices(links, gold)
    return (scores.logsumexp(1) - scores.masked_fill(~gold, -torch.inf).logsumexp(1)).sum()


LINK_LOSSES: dict[str, Callable[..., Tensor]] = {
    "marginal_likelihood": marginal_likelihood,
    "latest_entity": latest_entity,
    "pair_classification": pair_classification,
}
