"""Adds each adapter to its layer's weights before the product, in place of a path of its own beside it.

That takes more arithmetic, but fewer passes over the activations and fewer calls, which are what a GPU waits for.
"""

from contextlib import AbstractContextManager
from functools import partial
from typing import cast

import torch
from peft.tuners import lora
from torch import Tensor, nn

from .replaced_forwards import replaced_forwards

_NAME = "default"  # what PEFT calls a model's only adapter


def _product(layer: lora.Linear, inputs: Tensor) -> Tensor:
    base = cast(nn.Linear, layer.get_base_layer())
    widening, narrowing = cast(nn.Linear, layer.lora_B[_NAME]), cast(nn.Linear, layer.lora_A[_NAME])
    weight = torch.addmm(base.weight, widening.weight, narrowing.weight, alpha=layer.scaling[_NAME])
    return nn.functional.linear(inputs, weight, base.bias)


def merged_products(encoder: nn.Module) -> AbstractContextManager[None]:
    """It changes nothing in an encoder without adapters."""
    layers = [layer for layer in encoder.modules() if isinstance(layer, lora.Linear) and not layer.fan_in_fan_out]
    return replaced_forwards({layer: partial(_product, layer) for layer in layers})
