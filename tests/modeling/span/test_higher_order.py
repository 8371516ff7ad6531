import pytest
import torch

from anaphor.modeling.layers.links import Links
from anaphor.modeling.span.higher_order import AttendedAntecedent, EntityEqualization, SpanClustering, memberships

CANDIDATES = torch.tensor([[0, 1]] * 3)
# Against no antecedent, for which the rows have 1, 0.2 and 0.3.
LINKS = Links(CANDIDATES, torch.tensor([[0, 0], [0.8 / 0.2, 0], [0.1 / 0.3, 0.6 / 0.3]]).log())
VECTORS = torch.tensor([[1.0], [2.0], [4.0]])


def test_a_mention_without_an_antecedent_keeps_its_vector():
    vectors = torch.randn(3, 4)
    refined = AttendedAntecedent(4)(vectors, LINKS)
    torch.testing.assert_close(refined[0], vectors[0])
    assert AttendedAntecedent(1).context(VECTORS, LINKS)[:, 0].tolist() == pytest.approx([1, 1.2, 2.5])


def test_entity_equalization():
    assert memberships(LINKS).sum(1).tolist() == pytest.approx([1, 1, 1])
    assert memberships(LINKS)[2].tolist() == pytest.approx([0.58, 0.12, 0.30])
    assert EntityEqualization(1).context(VECTORS, LINKS)[:, 0].tolist() == pytest.approx([1, 2.16, 3.3192])


def test_a_cluster_s_members_share_their_context():
    links = Links(CANDIDATES, torch.tensor([[0, 0], [0.1, 0], [9, 0.1]]).log())
    assert SpanClustering(1).context(VECTORS, links)[:, 0].tolist() == [2.5, 2, 2.5]
