"""Finds the mentions whose entity a first pass leaves in doubt, and the rivals for each. It works on the host."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

_LEAST_SHARE_OF_DOUBT = 0.02  # that a rival holds; a weaker one is not worth its part of the excerpt


@dataclass(frozen=True)
class Doubt:
    mention: int
    size: float  # the probability that it is a mention and that its best choice is wrong
    # For each rival entity, the slots of its mentions among the candidates. The first is the best, and is read again.
    rivals: list[list[int]]


def find_doubts(
    candidates: np.ndarray, shares: np.ndarray, probabilities: np.ndarray, max_rivals: int, settled: int = 0
) -> Iterator[Doubt]:
    """One for each mention that has a rival. The text of the first `settled` mentions is gone, so none is a rival.

    `shares` [mentions, 1 + candidates] are the probabilities of the links, with that of having none first.
    """
    entities: list[int] = []  # each named by its first mention
    for mention, (earlier, (unlinked, *own_shares)) in enumerate(
        zip(candidates.tolist(), shares.tolist(), strict=True)
    ):
        weights: dict[int, float] = defaultdict(float)
        slots: dict[int, list[int]] = defaultdict(list)
        for slot in sorted(range(len(earlier)), key=lambda slot: (earlier[slot] < settled, -own_shares[slot])):
            if own_shares[slot] > 0:
                weights[entities[earlier[slot]]] += own_shares[slot]
                slots[entities[earlier[slot]]].append(slot)
        ranked = sorted(weights, key=weights.__getitem__, reverse=True)
        entities.append(ranked[0] if ranked and weights[ranked[0]] > unlinked else mention)
        doubt = sum(sorted([unlinked, *weights.values()])[:-1])
        rivals = [
            slots[entity]
            for entity in ranked[:max_rivals]
            if weights[entity] >= _LEAST_SHARE_OF_DOUBT * doubt and earlier[slots[entity][0]] >= settled
        ]
        if rivals:
            yield Doubt(mention, doubt * float(probabilities[mention]), rivals)


def gravest(doubts: Sequence[Doubt], count: int | None) -> list[Doubt]:
    return sorted(doubts, key=lambda doubt: -doubt.size)[:count]


def gravest_by_document(doubts: Sequence[Doubt], documents: np.ndarray, counts: np.ndarray) -> list[Doubt]:
    """So that a document's queries do not depend on its company. `documents` is [mentions], `counts` [documents]."""
    by_document = groupby(doubts, key=lambda doubt: documents[doubt.mention])
    return [doubt for document, own in by_document for doubt in gravest(list(own), counts[document])]
