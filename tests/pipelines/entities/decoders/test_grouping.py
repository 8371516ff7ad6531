import numpy as np
import pytest

from anaphor.pipelines.entities.decoders.grouping import group_greedily, rescore
from anaphor.pipelines.runtimes.steps.links import LinkScores

EDGES = [(0, 1), (0, 2), (1, 2), (2, 3)]
WEIGHTS = {"reward": 0.8, "penalty": 0.8}


def links_of(edges, count=4):
    scores = np.full((count, count), -np.inf)
    for earlier, later in edges:
        scores[later, earlier] = 3
    return LinkScores(np.tile(np.arange(count), (count, 1)), scores)


def test_neighbours_outvote_a_lone_edge():
    decisions = np.isfinite(links_of(EDGES).scores).astype(float)
    scores = rescore(decisions + decisions.T, **WEIGHTS)
    assert [scores[edge].item() for edge in EDGES] == pytest.approx([1.8, 1, 1, -0.6])
    assert group_greedily(links_of(EDGES), **WEIGHTS)[0] == [0, 0, 0, 3]


def test_without_the_penalty_a_lone_edge_holds():
    assert group_greedily(links_of(EDGES), reward=0.8, penalty=0)[0] == [0, 0, 0, 0]


def test_clusters_never_merge():
    everyone = [(earlier, later) for later in range(4) for earlier in range(later)]
    assert group_greedily(links_of(everyone), **WEIGHTS)[0] == [0, 0, 0, 0]
    assert group_greedily(links_of(everyone), settled=[0, 1, 1], **WEIGHTS)[0] == [0, 1, 1, 0]
