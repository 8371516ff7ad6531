import math

import numpy as np
import pytest
import torch

from anaphor.modeling.layers.links import Links
from anaphor.pipelines.entities.decoders.antecedents import CLUSTER_CHOICES, best_antecedent, cluster_sum, follow_links
from anaphor.pipelines.runtimes.steps.links import LinkScores


def links_of(scores):
    """`scores` are by (mention, antecedent), among four mentions."""
    table = np.full((4, 3), -np.inf)
    for pair, score in scores.items():
        table[pair] = score
    return LinkScores(np.tile(np.arange(3), (4, 1)), table)


@pytest.mark.parametrize("decoder", CLUSTER_CHOICES.values())
def test_links_chain_into_clusters(decoder):
    assert follow_links(links_of({(1, 0): -3, (2, 0): 3, (3, 2): 3, (3, 1): 1}), choose=decoder)[0] == [0, 1, 0, 0]


@pytest.mark.parametrize("decoder", CLUSTER_CHOICES.values())
def test_a_tie_goes_to_no_antecedent_unless_links_are_favoured(decoder):
    assert follow_links(links_of({(1, 0): 0}), choose=decoder)[0] == [0, 1, 2, 3]
    assert follow_links(links_of({(1, 0): 0}).biased(0.1), choose=decoder)[0] == [0, 0, 2, 3]


def test_antecedents_of_one_entity_vote_together():
    links = links_of({(1, 0): 9, (3, 0): math.log(3), (3, 1): math.log(2), (3, 2): math.log(4)})
    assert follow_links(links, choose=best_antecedent)[0] == [0, 0, 2, 2]
    clusters, confidences = follow_links(links, choose=cluster_sum)
    assert clusters == [0, 0, 2, 0]
    assert confidences[3] == pytest.approx(5 / 10)


@pytest.mark.parametrize("bias", [-1.0, 0.0, 1.0])
def test_the_chains_that_losses_follow_are_those_of_the_best_antecedent(bias):
    candidates = np.tile(np.arange(30), (30, 1))
    scores = np.random.default_rng(0).integers(-9, 3, size=(30, 30)).astype(np.float32)  # with many ties
    scores[candidates >= candidates.T] = -np.inf
    decoded = follow_links(LinkScores(candidates, scores).biased(bias), choose=best_antecedent)
    assert Links(torch.from_numpy(candidates), torch.from_numpy(scores)).chains(bias) == decoded.clusters
    assert 1 < len(set(decoded.clusters)) < 30
