"""Whether a mention's score is the chance that it belongs in its cluster, and the weights that make it so."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from ...pipelines.entities.calibration import UNCHANGED, calibration_inputs
from ...pipelines.entities.results import scores_of, spans_of
from ...pipelines.text.document import Document

_BINS = 10
_PULL = 2.0  # toward the model's own probabilities, which must hold where dev has few mentions of a kind


def belonging(documents: Iterable[Document], results: Iterable[dict[str, Any]]) -> np.ndarray:
    """[mentions] A mention belongs if it is of the gold entity that has most of its cluster, and at least two of it.

    A singleton belongs if it is a gold mention.
    """
    belongs = []
    for document, result in zip(documents, results, strict=True):
        entities = {span: number for number, cluster in enumerate(document.clusters, 1) for span in cluster}
        for cluster in spans_of(result):
            own = [entities.get(span) for span in cluster]
            entity, count = (Counter(filter(None, own)).most_common(1) or [(0, 0)])[0]
            belongs += [each == entity and count >= min(2, len(cluster)) for each in own]
    return np.array(belongs, dtype=bool)


def calibration_error(documents: Sequence[Document], results: Sequence[dict[str, Any]]) -> float:
    """The expected calibration error: how far scores are from the share that belongs, in ten equal ranges."""
    scores = np.array([score for result in results for cluster in scores_of(result) for score in cluster])
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(np.int64)
    return float(np.abs(np.bincount(bins, scores - belonging(documents, results))).sum() / max(len(scores), 1))


def fit_score_weights(documents: Sequence[Document], results: Sequence[dict[str, Any]]) -> list[float]:
    """A logistic regression on `results`, which have the model's own probabilities."""
    if not (clusters := [cluster for result in results for cluster in scores_of(result)]):
        return list(UNCHANGED)
    inputs = calibration_inputs(clusters)
    belongs = belonging(documents, results)

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        logits = inputs @ weights
        change = weights - UNCHANGED
        loss = (np.logaddexp(0, logits) - belongs * logits).sum() + _PULL / 2 * change @ change
        return loss, inputs.T @ (expit(logits) - belongs) + _PULL * change

    return minimize(loss_and_gradient, np.array(UNCHANGED), jac=True).x.round(4).tolist()
