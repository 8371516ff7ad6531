import pytest
import torch

from anaphor.modeling.layers.links import Links
from anaphor.modeling.span.grouping import group_greedily, rescore

EDGES = [(0, 1), (0, 2), (1, 2), (2, 3)]


def links_of(edges, count=4):
    scores = torch.full((count, count), -torch.inf)
    for earlier, later in edges:
        scores[later, earlier] = 3
    return Links(torch.arange(count).expand(count, -1), scores)


def test_neighbours_outvote_a_lone_edge():
    decisions = links_of(EDGES).used.float()
    scores = rescore(decisions + decisions.T)
    assert [scores[edge].item() for edge in EDGES] == pytest.approx([1.8, 1, 1, -0.6])
    assert group_greedily(links_of(EDGES))[0] == [0, 0, 0, 3]


def test_without_the_penalty_a_lone_edge_holds():
    assert group_greedily(links_of(EDGES), penalty=0)[0] == [0, 0, 0, 0]


def test_clusters_never_merge():
    everyone = [(earlier, later) for later in range(4) for earlier in range(later)]
    assert group_greedily(links_of(everyone))[0] == [0, 0, 0, 0]
    assert group_greedily(links_of(everyone), settled=[0, 1, 1])[0] == [0, 1, 1, 0]
