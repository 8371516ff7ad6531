"""Turns the edges from CorefQA's queries to their answers into clusters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ....modeling.batch import WordBounds
from ...runtimes.steps.corefqa import AnswerScores
from ...runtimes.steps.links import LinkScores
from ..clusters import Cluster, Decoded, ScoredMention
from ..probabilities import sigmoid
from .antecedents import CLUSTER_CHOICES, follow_links


class Edge(NamedTuple):
    query: int
    answer: int
    score: float  # against 0 for having no answer


def edges_of(scores: AnswerScores, link_bias: float) -> list[Edge]:
    is_used = scores.answer_scores > -np.inf  # [queries, candidates]
    queries = scores.queries[np.nonzero(is_used)[0]]
    biased = scores.answer_scores[is_used] + link_bias
    return list(map(Edge, queries.tolist(), scores.answers[is_used].tolist(), biased.tolist()))


def decode_edges(edges: Sequence[Edge], mention_count: int, decoder: str) -> Decoded:
    if decoder == "best_edge":
        return best_edges(edges, mention_count)
    return follow_links(as_antecedents(edges, mention_count), choose=CLUSTER_CHOICES[decoder])


def best_edges(edges: Sequence[Edge], mention_count: int) -> Decoded:
    """Joins each query to its best answer, if that beats having none (Wu et al. 2020)."""
    best = {edge.query: edge for edge in sorted(edges, key=lambda edge: edge.score) if edge.score > 0}
    parents = list(range(mention_count))
    strongest = [0.0] * mention_count

    def root(mention: int) -> int:
        while parents[mention] != mention:
            parents[mention] = parents[parents[mention]]
            mention = parents[mention]
        return mention

    for query, answer, score in best.values():
        first, second = sorted([root(query), root(answer)])
        parents[second] = first
        for mention in (query, answer):
            strongest[mention] = max(strongest[mention], score)
    return Decoded([root(mention) for mention in range(mention_count)], sigmoid(np.array(strongest)).tolist())


def as_antecedents(edges: Sequence[Edge], mention_count: int) -> LinkScores:
    """Every edge as a link from its later end. Best edges alone break an entity up where two prefer each other."""
    rows: list[dict[int, float]] = [{} for _ in range(mention_count)]  # each mention's scores, by antecedent
    for query, answer, score in edges:
        rows[max(query, answer)][min(query, answer)] = score
    shape = (mention_count, max(map(len, rows), default=0))
    candidates = np.zeros(shape, np.int64)
    scores = np.full(shape, -np.inf, np.float32)
    for mention, row in enumerate(rows):
        candidates[mention, : len(row)] = list(row)
        scores[mention, : len(row)] = list(row.values())
    return LinkScores(candidates, scores)


def cluster_of_query(query: int, edges: Sequence[Edge], spans: Sequence[WordBounds]) -> Cluster:
    """A query and its answers. Where they overlap, they are rival extents of one mention, and the best stays."""
    cluster = [ScoredMention(spans[query], 1.0)]
    own_edges = [edge for edge in edges if edge.query == query and edge.score > 0]
    for edge in sorted(own_edges, key=lambda edge: -edge.score):
        words = spans[edge.answer]
        if all(words.last < kept.words.first or words.first > kept.words.last for kept in cluster):
            cluster.append(ScoredMention(words, float(sigmoid(np.array(edge.score)))))
    return sorted(cluster)
