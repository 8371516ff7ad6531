"""The table of shared mentions from which every metric is counted."""

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Self

Mention = Hashable | list[int]
Clusters = Iterable[Iterable[Mention]]


@dataclass(frozen=True)
class Overlaps:
    """One document's cluster sizes, and how many mentions each key and response cluster share."""

    key_sizes: Counter[int]
    response_sizes: Counter[int]
    shared: Counter[tuple[int, int]]  # by (key cluster, response cluster); no zeros, so it stays small

    @classmethod
    def between(cls, key: Clusters, response: Clusters, *, singletons: bool) -> Self:
        in_key = _cluster_of_each_mention(key, singletons)
        in_response = _cluster_of_each_mention(response, singletons)
        shared = Counter(
            (cluster, in_response[mention]) for mention, cluster in in_key.items() if mention in in_response
        )
        return cls(Counter(in_key.values()), Counter(in_response.values()), shared)

    def swapped(self) -> Self:
        """Key and response exchanged, which turns a recall into a precision."""
        shared = Counter({(response, key): count for (key, response), count in self.shared.items()})
        return type(self)(self.response_sizes, self.key_sizes, shared)


def _cluster_of_each_mention(clusters: Clusters, singletons: bool) -> dict[Hashable, int]:
    """A repeated mention stays in the first cluster that has it, so repeating cannot raise a score."""
    cluster_of: dict[Hashable, int] = {}
    for index, cluster in enumerate(clusters):
        mentions = (tuple(mention) if isinstance(mention, list) else mention for mention in cluster)
        unclaimed = {mention: index for mention in mentions if mention not in cluster_of}
        if singletons or len(unclaimed) > 1:
            cluster_of.update(unclaimed)
    return cluster_of
