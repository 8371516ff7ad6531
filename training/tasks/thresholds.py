"""Tunes one setting of a model on dev."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import TypeVar

Scored = TypeVar("Scored")


def set_best_value(
    set_value: Callable[[float], None],
    candidates: Sequence[float],
    score: Callable[[Scored], float],
    corpora: Sequence[Scored],
) -> None:
    """Leaves the candidate with the best mean score; of equals, the first. Without corpora it changes nothing."""

    def mean_score_with(value: float) -> float:
        set_value(value)
        return fmean(map(score, corpora))

    if corpora:
        set_value(max(candidates, key=mean_score_with))
