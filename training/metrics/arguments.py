"""How well the arguments of given triggers are found."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...pipelines.text.spans import Span

Arguments = Sequence[tuple[str, Span]]  # each with its role


class ArgumentScores(NamedTuple):
    precision: float
    recall: float
    f1: float


def score_arguments(triggers: Iterable[tuple[Arguments, Arguments]], needs_role: bool = True) -> ArgumentScores:
    """For each trigger, the gold arguments and the found ones. Each matches at most one that it overlaps.

    Corpora differ in whether an argument is a head or a whole phrase, so exact spans would measure only that.
    """
    matched = 0
    gold_count = 0
    found_count = 0
    for gold, found in triggers:
        gold_count += len(gold)
        found_count += len(found)
        unmatched = list(gold)
        for role, (start, end) in found:
            for own_role, (own_start, own_end) in unmatched:
                if own_start < end and start < own_end and (role == own_role or not needs_role):
                    unmatched.remove((own_role, (own_start, own_end)))
                    matched += 1
                    break
    f1 = 2 * matched / max(gold_count + found_count, 1)
    return ArgumentScores(matched / max(found_count, 1), matched / max(gold_count, 1), f1)
