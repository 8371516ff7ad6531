"""Sums the metrics' counts over a corpus."""

from collections.abc import Callable, Sequence
from math import fsum
from statistics import fmean
from typing import Any

from ...configuration.errors import AnaphorError
from . import counts
from .overlaps import Clusters, Overlaps

Count = Callable[[Overlaps], counts.Ratio]
Score = dict[str, float]
PARTS = ("recall", "precision", "f1")


def score_clusters(
    keys: Sequence[Clusters], responses: Sequence[Clusters], *, singletons: bool = True
) -> dict[str, Any]:
    """Recall, precision and F1 of each metric, and the CoNLL F1, from 0 to 1.

    Args:
        keys: each document's right clusters. A cluster is a list of mentions, such as `(start, end)`.
        responses: the predicted clusters of the same documents, in the same order.
        singletons: False drops one-mention clusters from both sides.

    Returns:
        A dict of `recall`, `precision` and `f1` for each of `muc`, `b_cubed`, `ceaf_m`, `ceaf_e`, `blanc`, `lea` and
        `mentions`; and `conll`, the mean F1 of MUC, B-cubed and CEAF-e.

    Example:
        >>> keys = [[[(0, 5), (11, 14), (20, 23)]]]
        >>> responses = [[[(0, 5), (11, 14)]]]
        >>> score_clusters(keys, responses)["muc"]["recall"]
        0.5
    """
    if len(keys) != len(responses):
        raise AnaphorError(f"keys and responses differ in number of documents: {len(keys)} and {len(responses)}")
    corpus = [Overlaps.between(*sides, singletons=singletons) for sides in zip(keys, responses, strict=True)]
    scores = {
        "muc": _score(counts.muc, corpus),
        "b_cubed": _score(counts.b_cubed, corpus),
        "ceaf_m": _score(counts.ceaf_m, corpus),
        "ceaf_e": _score(counts.ceaf_e, corpus),
        "blanc": _blanc(corpus),
        "lea": _score(counts.lea, corpus),
        "mentions": _score(counts.mentions, corpus),
    }
    return {**scores, "conll": fmean(scores[name]["f1"] for name in ("muc", "b_cubed", "ceaf_e"))}


def _score(count: Count, corpus: list[Overlaps]) -> Score:
    recall = _pooled([count(document) for document in corpus])
    precision = _pooled([count(document.swapped()) for document in corpus])
    return score_of(recall, precision)


def score_of(recall: float, precision: float) -> Score:
    f1 = 2 * recall * precision / (recall + precision) if recall + precision else 0.0
    return dict(zip(PARTS, (recall, precision, f1), strict=True))


def _pooled(ratios: list[counts.Ratio]) -> float:
    possible = sum(denominator for _, denominator in ratios)
    return fsum(numerator for numerator, _ in ratios) / possible if possible else 0.0


def _blanc(corpus: list[Overlaps]) -> Score:
    """The mean over the kinds of link that the key has, as in the reference scorer."""
    halves = [
        _score(count, corpus)
        for count in (counts.coreference_links, counts.non_coreference_links)
        if any(count(document)[1] for document in corpus)
    ]
    return {part: fmean(half[part] for half in halves) if halves else 0.0 for part in PARTS}
