"""Clusters any number of items in time n log n: a block of nearest neighbours at a time, and then the clusters."""

from collections.abc import Callable, Iterator

import numpy as np

# Takes a block's items, rising, and their clusters so far; gives their clusters. Both are named by a place in it.
BlockLinker = Callable[[np.ndarray, np.ndarray], np.ndarray]

_LEAF = 2048  # vectors that are all compared with each other
_TREES = 4
_EDGES = 8  # of each cluster
_DELEGATES = 16  # items that stand for a larger cluster
_LEAST_GAIN = 0.05  # the share of the clusters that a round must merge for another to follow


def cluster_in_blocks(vectors: np.ndarray, link: BlockLinker, start: np.ndarray, block_size: int) -> np.ndarray:
    """Each item's cluster, named by its first item, as those of `start` are. `vectors` say which items are near."""
    items = np.arange(len(start))
    if len(items) <= block_size:
        return link(items, start) if len(items) else start
    clusters = start
    last_blocks = items.copy()  # what has been compared is not sought again
    is_first_round = True
    while True:
        members = groups_of(clusters)
        delegates = [own[:: -(-len(own) // _DELEGATES)] for own in members]
        centres = np.stack([vectors[own].mean(0, dtype=np.float32).astype(vectors.dtype) for own in delegates])
        firsts = [own[0] for own in members]
        blocks = _blocks_of(centres, last_blocks[firsts], list(map(len, delegates)), block_size)
        new_names = items.copy()
        for block in blocks:
            chosen = np.sort(np.concatenate([delegates[cluster] for cluster in block]))
            last_blocks[chosen] = chosen[0]
            if len(block) > 1:
                new_names[clusters[chosen]] = chosen[link(chosen, np.searchsorted(chosen, clusters[chosen]))]
        clusters = new_names[clusters]
        gain = 1 - np.count_nonzero(clusters == items) / len(members)
        if len(blocks) == 1 or (gain < _LEAST_GAIN and not is_first_round):
            return clusters
        is_first_round = False


def groups_of(labels: np.ndarray) -> list[np.ndarray]:
    """The places of each label, rising."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []


def nearest_neighbours(vectors: np.ndarray, count: int, groups: np.ndarray) -> np.ndarray:
    """[pairs, 2] of an item and one of its nearest by cosine in other `groups`, the nearest pairs first.

    Past one leaf the search is approximate, by a forest of random projections, and an item may have a few more.
    """
    random = np.random.default_rng(0)
    pairs = []
    cosines = []
    for _ in range(_TREES if len(vectors) > _LEAF else 1):
        for leaf in _leaves(vectors, np.arange(len(vectors)), random):
            own = vectors[leaf].astype(np.float32)
            own /= np.linalg.norm(own, axis=1, keepdims=True).clip(min=1e-12)
            table = own @ own.T
            table[groups[leaf, None] == groups[leaf]] = -np.inf
            kept = min(count, len(leaf))
            best = np.argpartition(table, -kept, axis=1)[:, -kept:]
            pairs.append(np.column_stack([np.repeat(leaf, kept), leaf[best.ravel()]]))
            cosines.append(np.take_along_axis(table, best, axis=1).ravel())
    all_pairs = np.concatenate(pairs)
    all_cosines = np.concatenate(cosines)
    _, distinct = np.unique(all_pairs[:, 0] * len(vectors) + all_pairs[:, 1], return_index=True)
    distinct = distinct[all_cosines[distinct] > -np.inf]
    order = distinct[np.argsort(-all_cosines[distinct], kind="stable")]
    return all_pairs[order]


def _leaves(vectors: np.ndarray, items: np.ndarray, random: np.random.Generator) -> Iterator[np.ndarray]:
    if len(items) <= _LEAF:
        yield items
        return
    items = random.permutation(items)  # so that copies part differently in each tree
    direction = vectors[items[0]].astype(np.float32) - vectors[items[1]]
    heights = np.concatenate([vectors[part] @ direction for part in np.array_split(items, len(items) // _LEAF)])
    for half in np.array_split(items[np.argsort(heights, kind="stable")], 2):
        yield from _leaves(vectors, half, random)


def _blocks_of(vectors: np.ndarray, last_blocks: np.ndarray, sizes: list[int], block_size: int) -> list[list[int]]:
    """Neighbours go together, the nearest first, while a block has room."""
    if sum(sizes) <= block_size:
        return [list(range(len(sizes)))]
    pairs = nearest_neighbours(vectors, _EDGES, last_blocks)
    blocks = [[index] for index in range(len(sizes))]
    loads = list(sizes)  # by a block's first member
    for first, second in zip(pairs[:, 0].data, pairs[:, 1].data, strict=True):
        small, large = sorted([blocks[first], blocks[second]], key=len)
        if small is not large and loads[small[0]] + loads[large[0]] <= block_size:
            loads[large[0]] += loads[small[0]]
            large += small
            for index in small:
                blocks[index] = large
    return [block for index, block in enumerate(blocks) if block[0] == index]
