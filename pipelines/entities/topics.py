"""How alike a collection's documents are, and which tell one story. Time is about in proportion to their number."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest

import numpy as np

from ...modeling.layers.agglomeration import agglomerate
from ..text.document import Document
from .neighbours import cluster_in_blocks, groups_of, nearest_neighbours

Terms = dict[int, float]  # a weight for each stem

_UNSEEN_DOCUMENTS = 10  # as if the collection had so many more, so that what two lone documents share still counts
_NEIGHBOURS = 5
_SHORTLIST = 20  # by their sketches, for the exact cosine to choose from
_SKETCH_SIZE = 1024
_EARLY_WORDS = 200  # a word so far into a report counts half
_BLOCK = 1000  # documents that are compared at once


def terms_of(document: Document) -> Terms:
    totals: Terms = defaultdict(float)
    for place, word in enumerate(document.forms):
        if (entry := document.language.stem_of(word)).weight:
            totals[entry.stem] += 1 / (1 + place / _EARLY_WORDS)
    return {term: math.log1p(total) for term, total in totals.items()}


def hashed(terms: Terms, size: int) -> np.ndarray:
    """[size] of unit length, or zero. Signs make collisions cancel out."""
    stems, weights = _as_arrays(terms)
    signs = 2 * (stems // size % 2) - 1
    vector = np.bincount(stems % size, signs * weights, size).astype(np.float32)
    return vector / (np.linalg.norm(vector) or 1)


class DocumentSpace:
    """Each document as the TF-IDF of its stems and its nearest neighbours'. Like stories then stand apart."""

    def __init__(self, documents: Sequence[Terms]) -> None:
        vectors = _tf_idf(documents)
        self.sketches = np.zeros((len(vectors), _SKETCH_SIZE), np.float16)
        self.vectors: list[tuple[np.ndarray, np.ndarray]] = []  # stems, and their weights of unit length
        for index, shares in enumerate(_shares_of_neighbours(vectors)):
            blend: Terms = defaultdict(float)
            for neighbour, share in shares.items():
                for term, weight in vectors[neighbour].items():
                    blend[term] += share * weight
            stems, weights = _as_arrays(blend)
            self.vectors.append((stems, weights / (np.linalg.norm(weights) or 1)))
            self.sketches[index] = hashed(blend, _SKETCH_SIZE)

    def likeness(self, documents: np.ndarray) -> np.ndarray:
        """[documents, documents] cosines. None may be given twice."""
        stems, weights = zip(*(self.vectors[index] for index in documents), strict=True)
        owners = np.repeat(np.arange(len(documents)), list(map(len, stems)))
        _, terms, holders = np.unique(np.concatenate(stems), return_inverse=True, return_counts=True)
        is_shared = holders > 1
        columns = np.cumsum(is_shared) - 1
        kept = is_shared[terms]
        table = np.zeros((len(documents), is_shared.sum()), np.float32)
        table[owners[kept], columns[terms[kept]]] = np.concatenate(weights)[kept]
        cosines = table @ table.T
        np.fill_diagonal(cosines, 1)
        return cosines

    def topics(self, threshold: float) -> list[list[int]]:
        """Each topic's documents. Two groups are one topic if their mean likeness is above the threshold."""

        def link(documents: np.ndarray, start: np.ndarray) -> np.ndarray:
            return np.array(agglomerate(self.likeness(documents), threshold, start.tolist()))

        each_alone = np.arange(len(self.vectors))
        return [topic.tolist() for topic in groups_of(cluster_in_blocks(self.sketches, link, each_alone, _BLOCK))]


def _as_arrays(terms: Terms) -> tuple[np.ndarray, np.ndarray]:
    return np.fromiter(terms, np.int64), np.fromiter(terms.values(), np.float32)


def _tf_idf(documents: Sequence[Terms]) -> list[Terms]:
    """Of unit length."""
    counts = Counter(term for terms in documents for term in terms)
    total = len(documents) + _UNSEEN_DOCUMENTS
    vectors = []
    for terms in documents:
        weights = {term: weight * math.log(total / counts[term]) for term, weight in terms.items()}
        length = math.hypot(*weights.values())
        vectors.append({term: weight / length for term, weight in weights.items()})
    return vectors


def _shares_of_neighbours(vectors: list[Terms]) -> list[dict[int, float]]:
    """For each document, its cosine with itself and with its nearest ones."""
    cosines = [{index: 1.0} for index in range(len(vectors))]
    if len(vectors) < 2:
        return cosines
    sketches = np.stack([hashed(vector, _SKETCH_SIZE).astype(np.float16) for vector in vectors])
    pairs = nearest_neighbours(sketches, _SHORTLIST, np.arange(len(vectors)))
    for index, other in zip(pairs[:, 0].data, pairs[:, 1].data, strict=True):
        if len(cosines[index]) <= _SHORTLIST:
            shared = vectors[index].keys() & vectors[other].keys()
            cosines[index][other] = sum(vectors[index][term] * vectors[other][term] for term in shared)
    nearest = (nlargest(1 + _NEIGHBOURS, own.items(), key=lambda each: each[1]) for own in cosines)
    return [{index: cosine for index, cosine in own if cosine} for own in nearest]
