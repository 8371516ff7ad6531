"""Tells whether labels mark the entities that are mentioned once."""

from collections.abc import Iterable, Sized

# Of clusters. OntoGUM, which marks none, has 0.1% by accident; GUM and LitBank have over 70%.
_LEAST_SHARE = 0.1


def count_singletons(documents: Iterable[Iterable[Sized]]) -> int:
    return sum(len(cluster) == 1 for clusters in documents for cluster in clusters)


def marks_singletons(documents: Iterable[Iterable[Sized]]) -> bool:
    """Takes each document's clusters. A few strays do not count."""
    is_singleton = [len(cluster) == 1 for clusters in documents for cluster in clusters]
    return any(is_singleton) and sum(is_singleton) >= _LEAST_SHARE * len(is_singleton)
