"""Clusters from yes-or-no decisions on pairs, re-scored by how their neighbours agree (Örs et al. 2020)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..layers.links import Links


def rescore(decisions: Tensor, reward: float = 0.8, penalty: float = 0.8) -> Tensor:
    """[mentions, mentions], from symmetric 0 or 1 with 0 on the diagonal. A shared no earns nothing."""
    shared, degrees = decisions @ decisions, decisions.sum(1)
    disputed = degrees[:, None] + degrees - 2 * shared - 2 * decisions
    return 2 * decisions - 1 + reward * shared - penalty * disputed


def group_greedily(
    links: Links, link_bias: float = 0.0, settled: Sequence[int] = (), **weights: float
) -> tuple[list[int], list[float]]:
    """As `decode`. The best pairs go first, and two clusters never merge. `weights` go to `rescore`."""
    count = len(links.scores)
    probabilities = torch.zeros(count, count)
    probabilities.scatter_add_(1, links.candidates.cpu(), (links.scores.detach().cpu() + link_bias).sigmoid())
    probabilities = probabilities + probabilities.T
    scores = rescore((probabilities > 0.5).float(), **weights).triu(1)
    scores = (1000 * scores).round()  # only the order counts, and rounding errors must not break a tie
    pairs = (scores > 0).nonzero()[scores[scores > 0].argsort(descending=True, stable=True)]
    groups, confidences = dict(enumerate(settled)), [1.0] * count
    for (first, second), probability in zip(pairs.tolist(), probabilities[tuple(pairs.T)].tolist(), strict=True):
        group = groups.get(first, groups.get(second, first))
        for mention in [each for each in (first, second) if each not in groups]:
            groups[mention], confidences[mention] = group, probability
    firsts: dict[int, int] = {}
    return [firsts.setdefault(groups.get(mention, mention), mention) for mention in range(count)], confidences
