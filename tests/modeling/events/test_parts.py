"""Worked examples of each method."""

from types import SimpleNamespace

import pytest
import torch
from torch import tensor

from anaphor import EventCorefConfig
from anaphor.modeling.events.arguments import argument_features, conflicts, partners_of
from anaphor.modeling.events.consistency import argument_penalty, label_penalty
from anaphor.modeling.events.gate import gated
from anaphor.modeling.events.graph import edge_weights
from anaphor.modeling.events.losses import as_links
from anaphor.modeling.events.metric_losses import centroid_terms, cosent, pairwise_terms, ranking_loss
from anaphor.modeling.events.scorers import FeedForwardScorer
from anaphor.modeling.layers.losses import marginal_likelihood, max_margin


def with_fillers(*events):
    """Each event is a list of (role, the filler's cluster)."""
    owners, roles, clusters = tensor([(n, *each) for n, own in enumerate(events) for each in own]).T
    return SimpleNamespace(partner_clusters=partners_of(owners, clusters, roles, len(events)))


EVENTS = with_fillers([(0, 7)], [(0, 8)], [(1, 8)], [(0, 8), (0, 7)], [])


def test_only_a_shared_role_with_other_fillers_conflicts():
    assert conflicts(EVENTS, EVENTS).nonzero().tolist() == [[0, 1], [1, 0]]


def test_a_conflict_implies_a_shared_role():
    shares, conflict = argument_features("features", EVENTS, EVENTS).unbind(2)
    assert conflict.any() and shares[conflict].all() and (shares & ~conflict).any()


def test_masking_every_gold_antecedent_makes_none_the_target():
    scores = tensor([[0, 0, 0], [-9.0, 0, 0], [-torch.inf, 1, 0]])
    loss = marginal_likelihood(as_links(scores), tensor([1, 2, 1]))
    assert loss == pytest.approx(torch.log1p(tensor(1.0).exp()).item(), abs=1e-3)


def test_type_penalties():
    penalty = label_penalty(tensor([[0.0, 3, 1], [0, 1, 2], [1, 5, 0], [4, 1, 0]]))
    assert (penalty[0, 1], penalty[0, 2]) == (3, 0)
    assert penalty[3, 0] == (4 - 1) + (3 - 0) + (4 - 1)


def test_the_argument_penalty_is_the_gap_to_the_fillers_best_antecedent():
    scores = tensor([[0.0, -2, 1], [-2, 0, 4], [1, 4, 0]])
    partners = with_fillers([(0, 0)], [(0, 1)], [(0, 2)], [(1, 2)]).partner_clusters
    assert argument_penalty(partners, scores).tolist() == [[0, 2, 3, 0], [2, 0, 0, 0], [3, 0, 0, 0], [0, 0, 0, 0]]


@pytest.mark.parametrize(("clusters", "score", "loss"), [([1, 1], -1, 10), ([1, 2], 1, 0.2), ([1, 1], 1, 0)])
def test_a_missed_link_costs_most(clusters, score, loss):
    assert max_margin(as_links(torch.full((2, 2), float(score))), tensor(clusters)) == pytest.approx(loss)


def test_the_gate():
    assert gated(tensor([1.0, 0]), tensor([2.0, 3]), tensor(0.5)).tolist() == pytest.approx([1, 1.5])
    assert gated(torch.zeros(2), tensor([2.0, 3]), tensor(0.5)).tolist() == [1, 1.5]


def test_attraction_and_repulsion():
    clusters = tensor([1, 1, 2])
    assert pairwise_terms(tensor([[1.0, 0], [0, 1], [-1, 0]]), clusters) == (0.5, 0.25)
    assert centroid_terms(tensor([[0.0], [2], [4]]), clusters) == pytest.approx((2 / 3, 2))
    for terms in pairwise_terms, centroid_terms:
        assert terms(torch.ones(1, 2), tensor([1])) == (0, 0)


def test_cosent():
    assert ranking_loss(tensor([0.8]), tensor([0.7])) == pytest.approx(0.1269, abs=1e-4)
    assert cosent(torch.eye(2), tensor([1, 2])) == cosent(torch.eye(2), tensor([1, 1])) == 0


def test_a_lone_edge_is_lost_in_a_dense_graph():
    channels = torch.zeros(1000, 1000, 5)
    channels[0, 1, 3] = 1
    dense, masked = (edge_weights(channels, torch.ones(5), is_dense)[0, 1] for is_dense in (True, False))
    assert (dense, masked) == pytest.approx((0.0027, 0.731), abs=1e-4)


def test_the_pair_input_of_barhom_et_al():
    encoder = {"model_type": "bert", "hidden_size": 1024}
    config = EventCorefConfig(encoder_config=encoder, head_size=350, pair_scorer="feed_forward", argument_use="slots")
    assert FeedForwardScorer(config).first_layer.in_features == 8522
