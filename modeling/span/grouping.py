"""Clusters from yes-or-no decisions on pairs, re-scored by how their neighbours agree (Örs et al. 2020)."""

from collections.abc import Sequence

import torch
from torch import Tensor

from ..layers.links import Links


def rescore(decisions: Tensor, reward: float = 0.8, penalty: float = 0.8) -> Tensor:
    """[mentions, mentions], from symmetric 0 or 1 with 0 on the diagonal. A shared no earns nothing."""
    shared = decisions @ decisions  # third mentions that are linked to both of a pair
    degrees = decisions.sum(1)
    disputed = degrees[:, None] + degrees - 2 * shared - 2 * decisions  # those that are linked to only one
    return 2 * decisions - 1 + reward * shared - penalty * disputed


def group_greedily(
    links: Links, link_bias: float = 0.0, settled: Sequence[int] = (), **weights: float
) -> tuple[list[int], list[float]]:
    """As `decode`. The best pairs go first, and two clusters never merge. `weights` go to `rescore`."""
    count = len(links.scores)
    by_candidate = (links.scores.detach().cpu() + link_bias).sigmoid()
    probabilities = torch.zeros(count, count).scatter_add_(1, links.candidates.cpu(), by_candidate)
    probabilities = probabilities + probabilities.T
    scores = rescore((probabilities > 0.5).float(), **weights).triu(1)
    scores = (1000 * scores).round()  # only the order counts, and rounding errors must not break a tie
    is_linked = scores > 0
    best_first = scores[is_linked].argsort(descending=True, stable=True)
    pairs = is_linked.nonzero()[best_first]  # [pairs, 2]
    pair_probabilities = probabilities[pairs[:, 0], pairs[:, 1]]

    groups = dict(enumerate(settled))  # by mention
    confidences = [1.0] * count
    for (first, second), probability in zip(pairs.tolist(), pair_probabilities.tolist(), strict=True):
        group = groups.get(first, groups.get(second, first))
        for mention in (first, second):
            if mention not in groups:
                groups[mention] = group
                confidences[mention] = probability
    first_mentions: dict[int, int] = {}  # by group
    clusters = [first_mentions.setdefault(groups.get(mention, mention), mention) for mention in range(count)]
    return clusters, confidences
