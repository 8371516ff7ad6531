"""The standard scores of relation extraction."""

import re
from collections.abc import Hashable, Sequence, Set
from statistics import fmean

from .scores import score_of

NO_RELATION = {"Other", "no_relation", "NA"}
_DIRECTION = re.compile(r"\((e1,e2|e2,e1)\)$")


def fact_f1(gold: Set[Hashable], found: Set[Hashable], seen: Set[Hashable] = frozenset()) -> float:
    """DocRED's. For its Ign F1, the right facts that were `seen` in training count for recall but not for precision."""
    right = gold & found
    known = len(right & seen)
    return score_of(len(right) / max(len(gold), 1), (len(right) - known) / max(len(found) - known, 1))["f1"]


def best_threshold(scored: Sequence[tuple[float, bool]], gold: int) -> float | None:
    """The one with the highest F1, given each prediction's score and whether it is right."""
    f1_by_score = {}
    right = 0
    for found, (score, is_right) in enumerate(sorted(scored, reverse=True), 1):
        right += is_right
        f1_by_score[score] = 2 * right / (found + gold)
    return max(f1_by_score, key=f1_by_score.__getitem__) if right else None


def classification_f1(gold: Sequence[str], found: Sequence[str]) -> dict[str, float]:
    """SemEval's official macro-F1 for labels that have a direction, else TACRED's micro-F1.

    Neither counts "no relation" as a class. SemEval's merges a relation's two directions, of which only one is right.
    """

    def f1(counted: Set[str]) -> float:
        gold_facts = {(index, label) for index, label in enumerate(gold) if label in counted}
        found_facts = {(index, label) for index, label in enumerate(found) if label in counted}
        return fact_f1(gold_facts, found_facts)

    labels = {*gold, *found} - NO_RELATION
    if relations := {_DIRECTION.sub("", label) for label in gold if _DIRECTION.search(label)}:
        return {"macro-F1": fmean(f1({f"{each}(e1,e2)", f"{each}(e2,e1)"}) for each in sorted(relations))}
    return {"micro-F1": f1(labels)}
