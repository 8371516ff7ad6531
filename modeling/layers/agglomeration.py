"""Agglomerative clustering, in time and memory that go with the square of the items."""

from collections.abc import Callable, Sequence

import numpy as np

# Takes two clusters' rows of similarities, the one between them, their sizes and all sizes; gives their union's row.
Linkage = Callable[[np.ndarray, np.ndarray, float, float, float, np.ndarray], np.ndarray]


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


def agglomerate(
    similarities: np.ndarray, threshold: float, start: Sequence[int] = (), linkage: Linkage = average
) -> list[int]:
    """Each item's cluster, named by its first item. The closest two merge while they are above the threshold.

    `start` has clusters to begin with, named in the same way.
    """
    count = len(similarities)
    # Rounding can leave a table a little off symmetric, and the chain below would then never end.
    table = np.maximum(similarities, similarities.T).astype(np.float32)
    np.fill_diagonal(table, -np.inf)
    sizes = np.ones(count, np.float32)
    is_open = np.ones(count, bool)  # whether a cluster may still merge
    joined = list(range(count))  # the earlier item whose cluster each has joined, or itself

    def merge(kept: int, gone: int) -> None:
        row = linkage(table[kept], table[gone], table[kept, gone], sizes[kept], sizes[gone], sizes)
        table[kept] = row  # its own entry stays -inf
        table[:, kept] = row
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
            row = np.where(is_open, table[chain[-1]], -np.inf)
            nearest = int(row.argmax())
            if not row[nearest] > threshold:
                is_open[chain.pop()] = False
            elif len(chain) > 1 and row[chain[-2]] == row[nearest]:
                mutual_pair = [chain.pop(), chain.pop()]
                merge(kept=min(mutual_pair), gone=max(mutual_pair))
            else:
                chain.append(nearest)
    for item in range(count):
        joined[item] = joined[joined[item]]
    return joined
