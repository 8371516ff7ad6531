"""Turns the edges of queries into clusters. A cluster is named by its first span's index."""

import math

import torch
from torch.nn.utils.rnn import pad_sequence

from ..entities import Cluster
from ..layers.decoders import CLUSTER_DECODERS, decode
from ..layers.links import Links

Edge = tuple[int, int, float]  # a query, its answer and their score


def decode_edges(edges: list[Edge], spans: int, decoder: str) -> tuple[list[int], list[float]]:
    """Each span's cluster, and the probability of its links into it."""
    if decoder == "best_edge":
        return best_edges(edges, spans)
    return decode(as_antecedents(edges, spans), CLUSTER_DECODERS[decoder])


def best_edges(edges: list[Edge], spans: int) -> tuple[list[int], list[float]]:
    """Joins each query to its best answer, if that beats having none (Wu et al. 2020)."""
    best = {query: (answer, score) for query, answer, score in sorted(edges, key=lambda edge: edge[2]) if score > 0}
    parents, strongest = list(range(spans)), [0.0] * spans

    def root(span: int) -> int:
        while parents[span] != span:
            parents[span] = parents[parents[span]]
            span = parents[span]
        return span

    for query, (answer, score) in best.items():
        first, second = sorted([root(query), root(answer)])
        parents[second] = first
        for span in (query, answer):
            strongest[span] = max(strongest[span], score)
    return [root(span) for span in range(spans)], torch.tensor(strongest).sigmoid().tolist()


def as_antecedents(edges: list[Edge], spans: int) -> Links:
    """Every edge as a link from its later end. Best edges alone break an entity up where two prefer each other."""
    scores: list[dict[int, float]] = [{} for _ in range(spans)]
    for query, answer, score in edges:
        scores[max(query, answer)][min(query, answer)] = score
    if not spans:
        return Links(torch.zeros(0, 1, dtype=torch.long), torch.zeros(0, 1))
    return Links(
        pad_sequence([torch.tensor([*row], dtype=torch.long) for row in scores], batch_first=True),
        pad_sequence([torch.tensor([*row.values()]) for row in scores], batch_first=True, padding_value=-torch.inf),
    )


def cluster_of(query: int, edges: list[Edge], spans: list[list[int]]) -> Cluster:
    """A query and its answers. Where they overlap, they are rival extents of one mention, and the best stays."""
    cluster = [(spans[query][0], spans[query][1], 1.0)]
    for _, answer, score in sorted((edge for edge in edges if edge[0] == query), key=lambda edge: -edge[2]):
        start, end = spans[answer]
        if score > 0 and all(end < first or start > last for first, last, _ in cluster):
            cluster.append((start, end, 1 / (1 + math.exp(-score))))
    return sorted(cluster)
