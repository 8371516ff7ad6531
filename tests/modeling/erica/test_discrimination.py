import math

import pytest
import torch

from anaphor.modeling.erica.discrimination import Pairs, entity_loss, relation_loss, tail_scores


def at_cosines(*cosines):
    return torch.tensor([[cosine, math.sqrt(1 - cosine**2)] for cosine in cosines])


def pairs(vectors, *relations, entities=None):
    """Each of `relations` lists those of one pair."""
    table = torch.tensor([[each in own for each in range(3)] for own in relations], dtype=torch.bool).view(-1, 3)
    entities = torch.arange(2 * len(relations)).view(-1, 2) if entities is None else torch.tensor(entities)
    return Pairs(vectors, entities, table)


def test_the_tail_counts_once_among_the_candidates():
    candidates = torch.tensor([[False, True, True, True]])
    scores = tail_scores(3 * at_cosines(1, 0.8, 0.2, -0.4), torch.tensor([0]), candidates, temperature=0.5)
    assert entity_loss(scores, torch.tensor([1])).item() == pytest.approx(0.3307, abs=1e-4)


def test_identical_vectors_with_64_negatives_give_ln_65():
    own = pairs(torch.ones(102, 4), [0], [0], *[[]] * 100)
    assert relation_loss(own, [], 0.05, 64).item() == pytest.approx(4.1744, abs=1e-4)


def test_the_denominator_holds_the_positive_and_the_negatives_but_not_the_anchor():
    own = pairs(at_cosines(1, 1, 0.2, -0.4), [0], [0], [1], [])
    expected = -2 + math.log(sum(math.exp(cosine / 0.5) for cosine in (1, 0.2, -0.4)))
    assert relation_loss(own, [], 0.5, 64).item() == pytest.approx(expected)


@pytest.mark.parametrize("relations", [[], [[0]], [[0], [1]], [[], []]])
def test_without_a_positive_the_loss_is_zero(relations):
    vectors = torch.randn(len(relations), 4, requires_grad=True)
    loss = relation_loss(pairs(vectors, *relations), [], 0.05, 64)
    loss.backward()
    assert loss.item() == 0 and not vectors.grad.any()


def test_without_a_query_the_loss_is_zero():
    nobody = torch.zeros(0, dtype=torch.long)
    assert entity_loss(tail_scores(torch.ones(3, 2), nobody, torch.ones(0, 3, dtype=torch.bool), 1), nobody) == 0


def test_a_pair_that_shares_the_anchors_head_or_tail_is_neither_negative_nor_positive():
    own = pairs(torch.ones(5, 2), [0], [0, 1], [], [], [], entities=[[0, 1], [2, 3], [0, 3], [2, 1], [1, 0]])
    assert relation_loss(own, [], 1, 64).item() == pytest.approx(math.log(2))
    assert relation_loss(pairs(torch.ones(3, 2), [0], [0], [], entities=[[0, 1], [2, 1], [4, 5]]), [], 1, 64) == 0


def test_other_processes_add_negatives_only():
    own, theirs = pairs(torch.ones(2, 2), [0], [0]), pairs(torch.ones(4, 2), [0], [1], [2], [])
    assert relation_loss(own, [theirs], 1, 64).item() == pytest.approx(math.log(4))
