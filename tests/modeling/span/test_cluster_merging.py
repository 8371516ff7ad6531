import pytest
import torch

from anaphor.modeling.layers.links import Links
from anaphor.modeling.span.cluster_merging import ClusterMerger

NONE = -torch.inf
# The second mention joins the first, and the third stays alone.
LINKS = Links(
    torch.tensor([[0, 1, 2]] * 5),
    torch.tensor([[NONE, NONE, NONE], [1, NONE, NONE], [-9, -9, NONE], [-2, -1, -0.5], [-20, -20, -20]]),
)
VECTORS = torch.tensor([[1.0], [2.0], [4.0], [9.0], [1.0]])


@pytest.fixture
def merger():
    merger = ClusterMerger(1).requires_grad_(False)
    for parameter in merger.parameters():
        parameter.zero_()
    return merger


def test_a_zero_network_leaves_the_ranking_of_antecedents(merger):
    assert merger(VECTORS, LINKS).scores.equal(LINKS.scores)


def test_a_link_gains_by_the_cluster_that_earlier_gains_have_built(merger):
    merger.scorer[0].weight[0, 1] = merger.scorer[2].weight[0, 0] = 1  # the score is the cluster's mean
    merged = merger(VECTORS, LINKS)
    assert merged.scores[3].tolist() == [-0.5, 0.5, -0.5]
    assert merged.scores[4].tolist() == [-16, -16, -20]
    assert merged.chains() == [0, 0, 2, 0, 4]
