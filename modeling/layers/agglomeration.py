"""Agglomerative clustering, in time and memory that go with the square of the items."""

from collections.abc import Callable, Sequence

import numpy as np

# Takes two clusters' rows of similarities, the one between them, their sizes and all sizes; gives their union's row.
Linkage = Callable[[np.ndarray, np.ndarray, float, float, float, np.ndarray], np.ndarray]
_VETO = 0.05  # a mean vote against; one stray vote does not part two large clusters


def average(
    first: np.ndarray, second: np.ndarray, between: float, first_size: float, second_size: float, sizes: np.ndarray
) -> np.ndarray:
    return (first_size * first + second_size * second) / (first_size + second_size)


def ward(
    first: np.ndarray, second: np.ndarray, between: float, first_size: float, second_size: float, sizes: np.ndarray
) -> np.ndarray:
    """For similarities that are squared distances, negated."""
    weighted = (first_size + sizes) * first + (second_size + sizes) * second - sizes * between
    return weighted / (first_size + second_size + sizes)


def single(
    first: np.ndarray, second: np.ndarray, between: float, first_size: float, second_size: float, sizes: np.ndarray
) -> np.ndarray:
    return np.maximum(first, second)


def agglomerate(
    similarities: np.ndarray,
    threshold: float,
    start: Sequence[int] = (),
    linkage: Linkage = average,
    votes: np.ndarray | None = None,
) -> list[int]:
    """Each item's cluster, named by its first item. The closest two merge while they are above the threshold.

    `start` has clusters to begin with, named in the same way. `votes` [questions, items, items] are symmetric, and
    for or against a pair: two clusters stay apart if, on any question, their pairs' mean vote is clearly against.
    """
    count = len(similarities)
    # Rounding can leave a table a little off symmetric, and the chain below would then never end.
    table = np.maximum(similarities, similarities.T).astype(np.float32)
    np.fill_diagonal(table, -np.inf)
    sizes = np.ones(count, np.float32)
    is_open = np.ones(count, bool)  # whether a cluster may still merge
    joined = list(range(count))  # the earlier item whose cluster each has joined, or itself
    tallies = np.zeros((count, count, 0)) if votes is None else votes.transpose(1, 2, 0).astype(np.int32, order="C")

    def merge(kept: int, gone: int) -> None:
        row = linkage(table[kept], table[gone], table[kept, gone], sizes[kept], sizes[gone], sizes)
        row[kept] = -np.inf
        table[kept] = row
        table[:, kept] = row
        tallies[kept] += tallies[gone]
        tallies[:, kept] = tallies[kept]
        sizes[kept] += sizes[gone]
        is_open[gone] = False
        joined[gone] = kept

    for item, first in enumerate(start):
        if first != item:
            merge(first, item)
    # Following nearest neighbours to a mutual pair gives the clusters that taking the best pair each time would.
    for seed in range(count):
        chain: list[int] = []
        while is_open[seed]:
            chain = chain or [seed]
            is_vetoed = (tallies[chain[-1]] < -_VETO * (sizes[chain[-1]] * sizes)[:, None]).any(1)
            row = np.where(is_open & ~is_vetoed, table[chain[-1]], -np.inf)
            nearest = int(row.argmax())
            if not row[nearest] > threshold:
                is_open[chain.pop()] = False
            elif len(chain) > 1 and row[chain[-2]] == row[nearest]:
                mutual_pair = [chain.pop(), chain.pop()]
                merge(kept=min(mutual_pair), gone=max(mutual_pair))
                if votes is not None:  # a merge may have lifted a veto further down the chain
                    chain.clear()
            else:
                chain.append(nearest)
    for item in range(count):
        joined[item] = joined[joined[item]]
    return joined
