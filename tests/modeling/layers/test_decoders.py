import math

import pytest
import torch

from anaphor.modeling.layers.decoders import CLUSTER_DECODERS, best_antecedent, cluster_sum, decode
from anaphor.modeling.layers.links import Links


def links_of(scores):
    """`scores` are by (mention, antecedent), among four mentions."""
    table = torch.full((4, 3), -torch.inf)
    for pair, score in scores.items():
        table[pair] = score
    return Links(torch.arange(3).expand(4, -1), table)


@pytest.mark.parametrize("decoder", CLUSTER_DECODERS.values())
def test_links_chain_into_clusters(decoder):
    assert decode(links_of({(1, 0): -3, (2, 0): 3, (3, 2): 3, (3, 1): 1}), decoder)[0] == [0, 1, 0, 0]


@pytest.mark.parametrize("decoder", CLUSTER_DECODERS.values())
def test_a_tie_goes_to_no_antecedent_unless_links_are_favoured(decoder):
    assert decode(links_of({(1, 0): 0}), decoder)[0] == [0, 1, 2, 3]
    assert decode(links_of({(1, 0): 0}), decoder, link_bias=0.1)[0] == [0, 0, 2, 3]


def test_antecedents_of_one_entity_vote_together():
    links = links_of({(1, 0): 9, (3, 0): math.log(3), (3, 1): math.log(2), (3, 2): math.log(4)})
    assert decode(links, best_antecedent)[0] == [0, 0, 2, 2]
    clusters, confidences = decode(links, cluster_sum)
    assert clusters == [0, 0, 2, 0]
    assert confidences[3] == pytest.approx(5 / 10)
