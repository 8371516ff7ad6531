"""Clusters from yes-or-no decisions on pairs, re-scored by how their neighbours agree (Örs et al. 2020)."""

from collections.abc import Sequence

import numpy as np

from ...runtimes.steps.links import LinkScores
from ..clusters import Decoded
from ..probabilities import sigmoid


def rescore(decisions: np.ndarray, reward: float, penalty: float) -> np.ndarray:
    """[mentions, mentions], from symmetric 0 or 1 with 0 on the diagonal. A shared no earns nothing."""
    shared = decisions @ decisions  # third mentions that are linked to both of a pair
    degrees = decisions.sum(axis=1)
    disputed = degrees[:, None] + degrees - 2 * shared - 2 * decisions  # those that are linked to only one
    return 2 * decisions - 1 + reward * shared - penalty * disputed


def group_greedily(links: LinkScores, settled: Sequence[int] = (), *, reward: float, penalty: float) -> Decoded:
    """The best pairs go first, and two clusters never merge. `settled` has the clusters of the first mentions."""
    count = len(links.scores)
    probabilities = np.zeros((count, count), np.float32)
    np.add.at(probabilities, (np.arange(count)[:, None], links.candidates), sigmoid(links.scores))
    probabilities = probabilities + probabilities.T
    scores = np.triu(rescore((probabilities > 0.5).astype(np.float32), reward, penalty), 1)
    scores = (1000 * scores).round()  # only the order counts, and rounding errors must not break a tie
    best_pairs = np.argwhere(scores > 0)[np.argsort(-scores[scores > 0], kind="stable")]  # [pairs, 2]
    groups = dict(enumerate(settled))
    confidences = [1.0] * count
    for first, second in best_pairs.tolist():
        group = groups.get(first, groups.get(second, first))
        for mention in [each for each in (first, second) if each not in groups]:
            groups[mention] = group
            confidences[mention] = float(probabilities[first, second])
    firsts: dict[int, int] = {}
    return Decoded([firsts.setdefault(groups.get(mention, mention), mention) for mention in range(count)], confidences)
