"""Clusters as models count them: in the words of a batch."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ...modeling.batch import WordBounds


class ScoredMention(NamedTuple):
    words: WordBounds
    score: float
    types: np.ndarray | None = None  # [types] probabilities, from a model with an entity tagger
    certainty: float = 1.0  # that it is of this entity and not of a rival; its final score is no higher


Cluster = list[ScoredMention]  # in text order


class Decoded(NamedTuple):
    """What a decoder gives. Each has an entry for each mention."""

    clusters: list[int]  # named by the index of their first mention
    confidences: list[float]  # the probability of a mention's links into its cluster

    def score(self, mention: int, probability: float) -> float:
        """A first mention has no link to be scored by, so it keeps the `probability` that it is a mention."""
        return probability if self.clusters[mention] == mention else self.confidences[mention]


def bounds_in(spans: np.ndarray) -> list[WordBounds]:
    """From [mentions, 2]."""
    return list(map(WordBounds._make, spans.tolist()))


def bounds_array(mentions: Sequence[WordBounds]) -> np.ndarray:
    """[mentions, 2]"""
    return np.array(mentions, dtype=np.int64).reshape(-1, 2)


def gather_clusters(
    decoded: Decoded, spans: np.ndarray, probabilities: np.ndarray, types: np.ndarray | None = None
) -> list[Cluster]:
    """Singletons included. `spans` [mentions, 2] and `probabilities` [mentions] are the detector's."""
    clusters = defaultdict(list)
    for mention, (words, probability) in enumerate(zip(bounds_in(spans), probabilities.tolist(), strict=True)):
        own_types = None if types is None else types[mention]
        clusters[decoded.clusters[mention]].append(ScoredMention(words, decoded.score(mention, probability), own_types))
    return list(clusters.values())


def type_of(cluster: Cluster, names: Sequence[str]) -> str | None:
    """The type that is most probable over all its mentions."""
    known = [mention.types for mention in cluster if mention.types is not None]
    return names[int(sum(known[1:], known[0]).argmax())] if known else None


def clusters_holding(queries: Iterable[WordBounds], clusters: Iterable[Cluster]) -> list[Cluster]:
    """For each query, its cluster, or itself alone."""
    by_words = {mention.words: cluster for cluster in clusters for mention in cluster}
    return [by_words.get(query, [ScoredMention(query, 1.0)]) for query in queries]
