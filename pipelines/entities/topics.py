"""Groups a collection's documents by the story that they tell. Time is in proportion to their number."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nlargest
from itertools import pairwise

import numpy as np

from ...modeling.layers.agglomeration import agglomerate
from ..text.document import Document

Terms = dict[int, float]  # a weight for each stem

_UNSEEN_DOCUMENTS = 10  # as if the collection had so many more, so that what two lone documents share still counts
_KEY_TERMS = 15
_NEIGHBOURS = 5
_EARLY_WORDS = 200  # a word so far into a report counts half
_BLOCK = 1000  # documents that are all compared with each other


def terms_of(document: Document) -> Terms:
    totals: Terms = defaultdict(float)
    for place, word in enumerate(document.forms):
        if (entry := document.language.stem_of(word)).weight:
            totals[entry.stem] += 1 / (1 + place / _EARLY_WORDS)
    return {term: math.log1p(total) for term, total in totals.items()}


def find_topics(documents: Sequence[Terms], sizes: Sequence[int], threshold: float, max_size: int) -> list[list[int]]:
    """Each topic's documents. One whose `sizes` add up to more than `max_size` is split, down to single documents."""
    vectors = _tf_idf(documents)
    topics = []
    for block in _blocks(vectors, threshold / 5):  # neighbours can raise a cosine so far
        pending = [(np.arange(len(block)), threshold)]
        similarities = _with_neighbours(_similarities([vectors[index] for index in block]))
        while pending:
            members, least = pending.pop()
            clusters = np.array(agglomerate(similarities[np.ix_(members, members)], least))
            for own in (members[clusters == cluster] for cluster in np.unique(clusters)):
                topic = [block[index] for index in own]
                if len(topic) == 1 or sum(sizes[index] for index in topic) <= max_size:
                    topics.append(topic)
                elif least < 0.9:
                    pending.append((own, least + 0.05))
                else:  # near copies
                    pending += [(half, least) for half in np.array_split(own, 2)]
    return sorted(topics)


def _tf_idf(documents: Sequence[Terms]) -> list[Terms]:
    counts = Counter(term for terms in documents for term in terms)
    total = len(documents) + _UNSEEN_DOCUMENTS
    vectors = []
    for terms in documents:
        weights = {term: weight * math.log(total / counts[term]) for term, weight in terms.items()}
        length = math.hypot(*weights.values())
        # A term of one document adds to its length, but to no similarity.
        vectors.append({term: weight / length for term, weight in weights.items() if counts[term] > 1})
    return vectors


def _blocks(vectors: list[Terms], threshold: float) -> list[list[int]]:
    """Documents that share a key term and are alike go together, the most alike first, while a block has room."""
    if len(vectors) <= _BLOCK:
        return [list(range(len(vectors)))] * bool(vectors)
    holders = defaultdict(list)
    for index, vector in enumerate(vectors):
        for term in nlargest(_KEY_TERMS, vector, key=vector.__getitem__):
            holders[term].append((vector[term], index))
    pairs = {(first, second) for each in holders.values() for (_, first), (_, second) in pairwise(sorted(each))}
    cosines = {
        (first, second): sum(weight * vectors[second].get(term, 0) for term, weight in vectors[first].items())
        for first, second in sorted(pairs)
    }
    blocks = [[index] for index in range(len(vectors))]
    for first, second in sorted(cosines, key=cosines.__getitem__, reverse=True):
        small, large = sorted([blocks[first], blocks[second]], key=len)
        if cosines[first, second] > threshold and small is not large and len(small) + len(large) <= _BLOCK:
            large += small
            for index in small:
                blocks[index] = large
    return [sorted(block) for index, block in enumerate(blocks) if block[0] == index]


def _similarities(vectors: list[Terms]) -> np.ndarray:
    shared = [term for term, count in Counter(term for vector in vectors for term in vector).items() if count > 1]
    columns = {term: column for column, term in enumerate(shared)}
    table = np.zeros((len(vectors), len(columns)), np.float32)
    for row, vector in zip(table, vectors, strict=True):
        own = vector.keys() & columns
        row[[columns[term] for term in own]] = [vector[term] for term in own]
    return table @ table.T


def _with_neighbours(cosines: np.ndarray) -> np.ndarray:
    """As if each document also had its nearest ones' words. Two stories of one kind then stand further apart."""
    np.fill_diagonal(cosines, 1)
    least = np.sort(cosines, axis=1)[:, -1 - _NEIGHBOURS :][:, :1]
    shares = cosines * (cosines >= least)
    products = shares @ cosines @ shares.T
    lengths = np.sqrt(products.diagonal())
    return products / np.outer(lengths, lengths)
