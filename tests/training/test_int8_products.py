import platform

import pytest
import torch
from torch import nn

from anaphor.training.int8_products import int8_products
from tests.training import runs

pytestmark = pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="it needs an x86 CPU")


def error(rounded, exact):
    """Of the worst token."""
    return ((rounded - exact).norm(dim=-1) / exact.norm(dim=-1)).max()


def test_outputs_and_gradients_are_close_despite_a_huge_feature_and_a_huge_token():
    torch.manual_seed(0)
    layer = nn.Linear(128, 64).requires_grad_(False)
    layer.weight[:, 3] = 0  # or its share would hide the others' errors
    inputs = torch.randn(2, 5, 128)
    inputs[..., 3] = 30
    inputs[0, 0] *= 1000
    inputs.requires_grad_()
    upstream = torch.randn(2, 5, 64) * torch.logspace(-12, 0, 5)[:, None]
    exact = layer(inputs)
    with int8_products(layer):
        rounded = layer(inputs)
    assert 0 < error(rounded, exact) < 0.05
    assert 0 < error(*(torch.autograd.grad(each, inputs, upstream)[0] for each in (rounded, exact))) < 0.03
    assert torch.equal(layer(inputs), exact)


@pytest.mark.parametrize("layer", [nn.Linear(32, 32), nn.Linear(33, 32).requires_grad_(False)], ids=["learns", "odd"])
def test_other_layers_are_left_alone(layer):
    inputs = torch.randn(3, layer.in_features)
    exact = layer(inputs)
    with int8_products(layer):
        assert torch.equal(layer(inputs), exact)


def test_a_run_in_int8_ends_near_the_exact_one(train, tmp_path):
    for name in ("true", "false"):
        assert train(tmp_path / name, "--lora-rank", 2, "--int8-products", name, *runs.FEW) == 0
    rounded, exact = (runs.weights(tmp_path / name) for name in ("true", "false"))
    assert runs.differing(rounded, exact)
    assert max((rounded[name] - exact[name]).abs().mean() for name in exact) < 0.005
