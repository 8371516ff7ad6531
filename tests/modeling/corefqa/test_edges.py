import math

import pytest
import torch

from anaphor import CorefQAConfig
from anaphor.modeling.corefqa.edges import Answers, score_edges
from anaphor.modeling.layers.losses import marginal_likelihood
from anaphor.pipelines.entities.decoders.edges import Edge, decode_edges

A, B, C = range(3)


def link(table, priors, proposed, count=5, **settings):
    """Scores edges with a reader that says `table[query][answer]`. Also gives the backward queries that it ran."""
    table, backward = torch.tensor(table), []

    def ask(queries):
        return [Answers(torch.arange(len(table)), table[query]) for query in queries]

    def ask_back(pairs):
        backward.extend(pairs)
        return ask([answer for _, answer in pairs])

    is_proposed = torch.tensor([span in proposed for span in range(len(table))])
    links = score_edges(proposed, is_proposed, torch.tensor(priors), ask, ask_back, CorefQAConfig(**settings), count)
    rows = zip(proposed, links.candidates.tolist(), links.scores.tolist(), strict=True)
    edges = {(query, answer): score for query, *row in rows for answer, score in zip(*row, strict=True)}
    return links, edges, backward


def test_the_score_is_symmetric_and_needs_no_extra_query_between_proposals():
    _, edges, backward = link([[0, -0.46], [-0.10, 0]], [1.0, 0.5], [A, B])
    assert edges == pytest.approx({(A, B): 1.22, (B, A): 1.22})
    assert backward == []


def test_without_the_backward_score_each_direction_has_its_own():
    _, edges, _ = link([[0, -0.46], [-0.10, 0]], [1.0, 0.5], [A, B], bidirectional=False)
    assert edges == pytest.approx({(A, B): 1.04, (B, A): 1.4})


def test_a_query_keeps_its_best_answers_on_either_side_but_never_itself():
    _, edges, _ = link([[9.0, 1, 2], [3, 9, 1], [1, 2, 9]], [0.0] * 3, [A, B, C], count=1)
    assert list(edges) == [(A, C), (B, A), (C, B)]


def test_without_a_gold_candidate_the_target_is_no_answer():
    links, _, _ = link([[0, 1.0, -5], [1, 0, 0], [-5, 0, 0]], [0.0] * 3, [A], count=1)  # C is gold, but pruned
    loss = marginal_likelihood(links, torch.tensor([1, 2, 1]), torch.tensor([A]))
    assert loss.item() == pytest.approx(math.log(1 + math.e))


@pytest.mark.parametrize("decoder", ["best_edge", "cluster_sum"])
def test_a_span_that_was_not_proposed_is_recovered_as_an_answer(decoder):
    _, edges, backward = link([[0, 2.0, -9], [4, 0, 0], [0, 0, 0]], [0.0, -1.0, -1.0], [A])
    assert backward == [(A, B)]
    assert edges[A, B] == 2
    assert decode_edges([Edge(*pair, score) for pair, score in edges.items()], 3, decoder)[0] == [A, A, C]


def test_without_a_limit_every_answer_is_checked_in_reverse():
    assert link([[0, 2.0, -9], [4, 0, 0], [0, 0, 0]], [0.0] * 3, [A], max_backward_queries=None)[2] == [(A, B), (A, C)]
