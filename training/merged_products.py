"""Adds each adapter to its layer's weights before the product, in place of a path of its own beside it.

That takes more arithmetic, but fewer passes over the activations and fewer calls, which are what a GPU waits for.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import cast

import torch
from peft.tuners import lora
from torch import Tensor, nn

_NAME = "default"  # what PEFT calls a model's only adapter


def _product(layer: lora.Linear, inputs: Tensor) -> Tensor:
    base = cast(nn.Linear, layer.get_base_layer())
    widening, narrowing = cast(nn.Linear, layer.lora_B[_NAME]), cast(nn.Linear, layer.lora_A[_NAME])
    weight = torch.addmm(base.weight, widening.weight, narrowing.weight, alpha=layer.scaling[_NAME])
    return nn.functional.linear(inputs, weight, base.bias)


@contextmanager
def merged_products(encoder: nn.Module) -> Iterator[None]:
    """It changes nothing in an encoder without adapters."""
    layers = [layer for layer in encoder.modules() if isinstance(layer, lora.Linear) and not layer.fan_in_fan_out]
    for layer in layers:
        vars(layer)["forward"] = partial(_product, layer)
    try:
        yield
    finally:
        for layer in layers:
            del vars(layer)["forward"]
