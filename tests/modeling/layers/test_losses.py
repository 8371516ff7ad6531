import math

import pytest
import torch

from anaphor.modeling.layers.links import Links
from anaphor.modeling.layers.losses import detection_loss, marginal_likelihood


def loss_of_last(scores, clusters):
    """The first three mentions have no candidates; the fourth has them all."""
    table = torch.full((4, len(scores)), -torch.inf)
    table[3] = torch.tensor(scores)
    candidates = torch.tensor([0, 1, 2, 0][: len(scores)]).expand(4, -1)
    return float(marginal_likelihood(Links(candidates, table), torch.tensor(clusters)))


def test_gold_antecedents_are_summed_inside_the_logarithm():
    assert loss_of_last([1, 2, -1], [1, 1, 2, 1]) == pytest.approx(0.1269, abs=1e-4)


def test_an_unused_slot_counts_in_neither_term():
    assert loss_of_last([1, 2, -1, -math.inf], [1, 1, 2, 1]) == pytest.approx(0.1269, abs=1e-4)


@pytest.mark.parametrize("clusters", [[1, 1, 2, 3], [0, 0, 0, 0]], ids=["first mention", "non-mentions"])
def test_without_a_gold_candidate_no_antecedent_is_right(clusters):
    assert loss_of_last([1, 2, -1], clusters) == pytest.approx(math.log(1 + math.e + math.e**2 + 1 / math.e))


def test_spans_that_are_ruled_out_cost_nothing():
    logits = torch.tensor([0.0, 0.0, -torch.inf], requires_grad=True)
    loss = detection_loss(logits, torch.tensor([True, False, True]))
    loss.backward()
    assert loss.item() == pytest.approx(2 * math.log(2))
    assert logits.grad.tolist() == [-0.5, 0.5, 0]
