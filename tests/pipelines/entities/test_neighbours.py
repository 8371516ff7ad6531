import numpy as np
import pytest

from anaphor.modeling.layers.agglomeration import agglomerate
from anaphor.pipelines.entities import neighbours
from anaphor.pipelines.entities.neighbours import cluster_in_blocks, nearest_neighbours


def clustered(labels, block_size, noise):
    """The clusters of points around a centre for each label, and the size of each block that was compared."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(labels.max() + 1, 32))[labels] + noise * random.normal(size=(len(labels), 32))
    sizes = []

    def link(items, start):
        sizes.append(len(items))
        return np.array(agglomerate(1.0 * (labels[items, None] == labels[items]), 0.5, start.tolist()))

    return cluster_in_blocks(vectors, link, np.arange(len(labels)), block_size), sizes


@pytest.mark.parametrize("count", [600, 2400])
def test_far_apart_items_meet_and_the_work_is_in_proportion(count, monkeypatch):
    monkeypatch.setattr(neighbours, "_LEAF", 128)
    labels = np.arange(count) % (count // 3)
    clusters, sizes = clustered(labels, 40, noise=0.1)
    assert (clusters == labels).all()
    assert max(sizes) <= 40 and sum(sizes) <= 3 * count


def test_a_cluster_may_be_far_larger_than_a_block():
    clusters, sizes = clustered(np.arange(900) % 2, 64, noise=0)
    assert (clusters == np.arange(900) % 2).all() and max(sizes) <= 64


def test_neighbours_are_of_other_groups_and_the_nearest_come_first():
    vectors = np.array([[1, 0], [1, 0], [1, 0.1], [0, 1]])
    pairs = nearest_neighbours(vectors, 1, groups=np.array([0, 0, 1, 2])).tolist()
    assert pairs[:2] == [[0, 2], [1, 2]] and pairs[3] == [3, 2]
