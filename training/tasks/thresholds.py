"""Tunes one setting of a model on dev."""

from collections.abc import Callable, Sequence
from statistics import fmean
from typing import TypeVar

Scored = TypeVar("Scored")
_MENTIONS_OF_START = 2000  # what a starting model's value counts for: some fifteen pages of dev data


def set_best_value(
    set_value: Callable[[float], None],
    candidates: Sequence[float],
    score: Callable[[Scored], float],
    corpora: Sequence[Scored],
    limits: tuple[float, float] = (0, 1),
) -> None:
    """Leaves the candidate with the best mean score; of equals, the first. Without corpora it changes nothing.

    While the best is the lowest or the highest, one more is tried beyond it, if that lies between the `limits`.
    """

    def mean_score_with(value: float) -> float:
        set_value(value)
        return fmean(map(score, corpora))

    if not corpora:
        return
    scores = {value: mean_score_with(value) for value in candidates}
    while True:
        best = max(scores, key=scores.__getitem__)
        beyond = _beyond(best, sorted(scores))
        if beyond is None or not limits[0] < beyond < limits[1]:
            break
        scores[beyond] = mean_score_with(beyond)
    set_value(best)


def _beyond(value: float, tried: list[float]) -> float | None:
    """One step further out, if the value is at an edge."""
    if len(tried) < 2 or value not in (tried[0], tried[-1]):
        return None
    neighbour = tried[1] if value == tried[0] else tried[-2]
    return round(2 * value - neighbour, 6)


def as_far_as_supported(start: float, best: float, mentions: int) -> float:
    """Between a value that was tuned on much data and the best one on a dev set with so many mentions."""
    return round(start + (best - start) * mentions / (mentions + _MENTIONS_OF_START), 4)
