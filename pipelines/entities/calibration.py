"""Turns a model's own probabilities into the chance that a mention belongs in its cluster."""

from collections.abc import Sequence

import numpy as np

from .clusters import Cluster
from .probabilities import logit, sigmoid

UNCHANGED = [0.0, 1.0, 0.0, 1.0, 0.0, 0.0, 1.0, 0.0]  # the weights that give the model's own probabilities back


def calibration_inputs(clusters: Sequence[Sequence[float]]) -> np.ndarray:
    """[mentions, weights], from each cluster's scores.

    A singleton, a first mention and a later one each have weights of their own: for a constant, for the mention's
    score and, in a cluster, for the mean score of its links.
    """
    sizes = np.array([len(scores) for scores in clusters], dtype=np.int64)  # [clusters]
    scores = np.array([each for scores in clusters for each in scores])  # [mentions]
    owners = np.repeat(np.arange(len(sizes)), sizes)  # [mentions]
    is_first = np.diff(owners, prepend=-1) > 0
    is_alone = sizes[owners] == 1
    mean_link_scores = np.bincount(owners, scores * ~is_first) / np.maximum(sizes - 1, 1)  # [clusters]
    columns = np.stack([np.ones_like(scores), logit(scores), logit(mean_link_scores[owners])], axis=1)
    roles = [
        is_alone[:, None] * columns[:, :2],
        (is_first & ~is_alone)[:, None] * columns,
        ~is_first[:, None] * columns,
    ]
    return np.concatenate(roles, axis=1)


def calibrated(clusters: list[Cluster], weights: Sequence[float] | None) -> list[Cluster]:
    """The weights are fitted to all mentions, of which few have a rival entity, so they cannot dispel such doubt."""
    if not weights or not clusters:
        return clusters
    inputs = calibration_inputs([[mention.score for mention in cluster] for cluster in clusters])
    scores = iter(sigmoid(inputs @ np.array(weights)).tolist())
    return [[each._replace(score=min(next(scores), each.certainty)) for each in cluster] for cluster in clusters]
