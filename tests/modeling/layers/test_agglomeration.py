import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

from anaphor.modeling.layers.agglomeration import agglomerate, ward

SCORES = np.array([[0, 0.9, 0.7], [0.9, 0, 0.2], [0.7, 0.2, 0]])


def test_the_mean_over_all_pairs_must_pass():
    assert agglomerate(SCORES, 0.5) == [0, 0, 2]
    assert agglomerate(SCORES, 0.44) == [0, 0, 0]


def test_clusters_are_carried_forward():
    assert agglomerate(SCORES, 0.6, start=[0, 1, 0]) == [0, 1, 0]
    assert agglomerate(SCORES, 0.5, start=[0, 1, 0]) == [0, 0, 0]


def test_ties_and_nothing():
    assert agglomerate(np.ones((5, 5)), 0.5) == [0] * 5
    assert agglomerate(np.zeros((0, 0)), 0.5) == []


@pytest.mark.parametrize("seed", range(5))
def test_it_agrees_with_scipy(seed):
    points = np.random.default_rng(seed).normal(size=(60, 3))
    distances = squareform(pdist(points))
    ours = {"average": agglomerate(-distances, -1.5), "ward": agglomerate(-(distances**2), -(1.5**2), linkage=ward)}
    for method, clusters in ours.items():
        theirs = fcluster(linkage(points, method), 1.5, "distance").tolist()
        assert clusters == [theirs.index(each) for each in theirs]


def test_a_table_that_is_not_quite_symmetric():
    assert agglomerate(0.9 + 1e-6 * np.roll(np.eye(3), 1, axis=1), 0.5) == [0, 0, 0]


@pytest.mark.parametrize(("agreeing", "clusters"), [(0, [0, 0, 0, 3]), (1, [0, 0, 0, 3]), (2, [0, 0, 0, 0])])
def test_votes_part_two_clusters_unless_other_pairs_outvote_them_on_that_question(agreeing, clusters):
    similarities = np.full((4, 4), 0.8)
    similarities[:3, :3] = 0.9
    votes = np.zeros((2, 4, 4))
    votes[0, 0, 3] = -1
    votes[int(agreeing < 2), 1:3, 3] = agreeing > 0
    assert agglomerate(similarities, 0.5, votes=votes + votes.transpose(0, 2, 1)) == clusters
