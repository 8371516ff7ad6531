"""Turns a model's own probabilities into the chance that a mention belongs in its cluster."""

from collections.abc import Sequence

import numpy as np

from ...modeling.entities import Cluster

UNCHANGED = [0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]  # the weights that give the model's own probabilities back


def evidence(clusters: Sequence[Sequence[float]]) -> np.ndarray:
    """[mentions, weights], from each cluster's scores.

    A singleton, a first mention and a later one each have weights of their own: for a constant, for the mention's
    score and, in a cluster, for the mean score of its links.
    """
    sizes = np.array([len(scores) for scores in clusters], dtype=np.int64)
    scores, owners = np.array([each for scores in clusters for each in scores]), np.repeat(np.arange(len(sizes)), sizes)
    is_first, is_alone = np.diff(owners, prepend=-1) > 0, sizes[owners] == 1
    links = np.bincount(owners, scores * ~is_first) / np.maximum(sizes - 1, 1)
    columns = np.stack([np.ones_like(scores), _logit(scores), _logit(links[owners])], axis=1)
    roles = [
        is_alone[:, None] * columns[:, :2],
        (is_first & ~is_alone)[:, None] * columns,
        ~is_first[:, None] * columns,
    ]
    return np.concatenate(roles, axis=1)


def calibrated(clusters: list[Cluster], weights: Sequence[float] | None) -> list[Cluster]:
    if not weights or not clusters:
        return clusters
    logits = evidence([[score for _, _, score in cluster] for cluster in clusters]) @ np.array(weights)
    scores = iter((0.5 + 0.5 * np.tanh(logits / 2)).tolist())
    return [[(start, end, next(scores)) for start, end, _ in cluster] for cluster in clusters]


def _logit(probabilities: np.ndarray) -> np.ndarray:
    bounded = probabilities.clip(1e-4, 1 - 1e-4)  # results have four digits
    return np.log(bounded / (1 - bounded))
