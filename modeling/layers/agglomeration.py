"""Agglomerative clustering, in time and memory that go with the square of the items."""

from collections.abc import Callable, Sequence

import numpy as np

# Takes two clusters' rows, their similarity, their sizes and all sizes; gives the row of their union.
Linkage = Callable[[np.ndarray, np.ndarray, float, float, float, np.ndarray], np.ndarray]


def average(first: np.ndarray, second: np.ndarray, _: float, size: float, other: float, __: np.ndarray) -> np.ndarray:
    return (size * first + other * second) / (size + other)


def ward(
    first: np.ndarray, second: np.ndarray, between: float, size: float, other: float, sizes: np.ndarray
) -> np.ndarray:
    """For similarities that are squared distances, negated."""
    return ((size + sizes) * first + (other + sizes) * second - sizes * between) / (size + other + sizes)


def agglomerate(
    similarities: np.ndarray, threshold: float, start: Sequence[int] = (), linkage: Linkage = average
) -> list[int]:
    """Each item's cluster, named by its first item. The closest two merge while they are above the threshold.

    `start` has clusters to begin with, named in the same way.
    """
    # Rounding can leave a table a little off symmetric, and the chain below would then never end.
    table, count = np.maximum(similarities, similarities.T).astype(np.float32), len(similarities)
    np.fill_diagonal(table, -np.inf)
    sizes, is_open, joined = np.ones(count, np.float32), np.ones(count, bool), list(range(count))

    def merge(kept: int, gone: int) -> None:
        row = linkage(table[kept], table[gone], table[kept, gone], sizes[kept], sizes[gone], sizes)
        table[kept] = table[:, kept] = row  # its own entry stays -inf
        sizes[kept], is_open[gone], joined[gone] = sizes[kept] + sizes[gone], False, kept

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
                merge(*sorted([chain.pop(), chain.pop()]))
            else:
                chain.append(nearest)
    for item in range(count):
        joined[item] = joined[joined[item]]
    return joined
