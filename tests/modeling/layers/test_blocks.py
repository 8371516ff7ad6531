import pytest
import torch

from anaphor.modeling.layers.blocks import unique_pairs


@pytest.mark.parametrize("count", [0, 1, 200])
def test_unique_pairs_are_those_of_torch(count):
    pairs = torch.randint(7, (count, 2)) * 300_000
    distinct, places = unique_pairs(pairs)
    assert distinct.tolist() == sorted(map(list, set(map(tuple, pairs.tolist()))))
    assert torch.equal(distinct[places], pairs)
