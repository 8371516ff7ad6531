import pytest

from anaphor.modeling.batch import WordBounds
from anaphor.pipelines.entities.decoders.edges import Edge, cluster_of_query, decode_edges

A, B, C = range(3)


@pytest.mark.parametrize("decoder", ["best_edge", "best_antecedent", "cluster_sum"])
def test_edges_in_a_cycle_make_one_cluster(decoder):
    assert decode_edges([Edge(A, B, 2.0), Edge(B, A, 2.0), Edge(C, B, 1.0), Edge(3, A, -1.0)], 4, decoder)[0] == [
        A,
        A,
        A,
        3,
    ]
    assert decode_edges([], 2, decoder)[0] == [A, B]
    assert decode_edges([], 0, decoder)[0] == []


def test_of_overlapping_answers_a_query_keeps_the_best():
    spans = [WordBounds(0, 0), WordBounds(0, 2), WordBounds(5, 5), WordBounds(7, 7)]
    cluster = cluster_of_query(2, [Edge(2, 0, 1.0), Edge(2, 1, 3.0), Edge(2, 3, -1.0), Edge(3, 2, 5.0)], spans)
    assert [mention.words for mention in cluster] == [(0, 2), (5, 5)]
