"""The standard scores of entity typing, where a mention may have several types."""

from collections.abc import Sequence, Set
from statistics import fmean

from .scores import score_of


def typing_scores(gold: Sequence[Set[str]], found: Sequence[Set[str]]) -> dict[str, float]:
    """FIGER's. Macro-F1 is of the mentions' mean precision and recall, and accuracy asks for all types and no more."""
    pairs = list(zip(gold, found, strict=True))
    right = sum(len(wanted & given) for wanted, given in pairs)
    recall = fmean(len(wanted & given) / len(wanted) for wanted, given in pairs)
    precision = fmean(len(wanted & given) / len(given) for wanted, given in pairs)
    return {
        "micro-F1": score_of(right / sum(map(len, gold)), right / sum(map(len, found)))["f1"],
        "macro-F1": score_of(recall, precision)["f1"],
        "accuracy": fmean(wanted == given for wanted, given in pairs),
    }
