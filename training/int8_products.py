"""Runs the frozen layers under an adapter in int8, forward and backward, which about halves a CPU's work.

A few of a transformer's activations are far larger than the rest, which would round to nothing beside them. So inputs
and weights are both turned by a Hadamard matrix first: that spreads the large ones, and leaves the product as it was
(Ashkboos et al. 2024).
"""

import platform
from contextlib import AbstractContextManager
from functools import cached_property, partial

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn
from torch.autograd.function import FunctionCtx

from .replaced_forwards import replaced_forwards

_BLOCK = 32  # features that are turned together
_LEVELS = 63  # on each side of zero; with more, a CPU without VNNI overflows when it adds two products in 16 bits
_ZERO = _LEVELS + 1


class _Int8Matrix:
    """A matrix [outputs, inputs], ready to multiply."""

    def __init__(self, matrix: Tensor) -> None:
        self.rotation = torch.from_numpy(hadamard(_BLOCK)).float() / _BLOCK**0.5
        turned = self._turned(matrix)
        self.scales = turned.abs().amax(1).clamp(min=1e-12) / 127
        self.zeros = torch.zeros(len(matrix), dtype=torch.long)
        integers = (turned / self.scales[:, None]).round().to(torch.int8)
        self.packed = torch.ops.onednn.qlinear_prepack(integers, None)

    def times(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """For vectors [..., inputs], their products [..., outputs] and the scale [..., 1] that those still need."""
        turned = self._turned(vectors)
        largest = torch.maximum(turned.amax(-1, keepdim=True), -turned.amin(-1, keepdim=True))
        scales = largest.clamp(min=1e-30) / _LEVELS
        integers = turned.mul_(1 / scales).add_(_ZERO + 0.5).to(torch.uint8)  # the cast rounds down
        weights = (self.packed, self.scales, self.zeros)
        products = torch.ops.onednn.qlinear_pointwise(
            integers, 1.0, _ZERO, *weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return products, scales

    def _turned(self, vectors: Tensor) -> Tensor:
        return (vectors.reshape(-1, _BLOCK) @ self.rotation).view(vectors.shape)


class _Int8Layer:
    def __init__(self, layer: nn.Linear) -> None:
        self.weight = layer.weight
        self.bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias
        self.matrix = _Int8Matrix(layer.weight)

    @cached_property
    def transposed(self) -> _Int8Matrix:
        """Made when it is needed, as no gradient reaches the layers below the lowest adapter."""
        return _Int8Matrix(self.weight.T)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: FunctionCtx, layer: _Int8Layer, inputs: Tensor) -> Tensor:
        vars(ctx)["layer"] = layer
        products, scales = layer.matrix.times(inputs)
        return torch.addcmul(layer.bias, products, scales, out=products)

    @staticmethod
    def backward(ctx: FunctionCtx, *gradients: Tensor) -> tuple[None, Tensor]:
        products, scales = vars(ctx)["layer"].transposed.times(gradients[0])
        return None, products.mul_(scales)


def int8_products(encoder: nn.Module) -> AbstractContextManager[None]:
    """It changes nothing on an accelerator, on a CPU that is not x86, or in a layer that learns."""
    layers = [layer for layer in encoder.modules() if isinstance(layer, nn.Linear) and _can_run_in_int8(layer)]
    return replaced_forwards({layer: partial(_Product.apply, _Int8Layer(layer)) for layer in layers})


def _can_run_in_int8(layer: nn.Linear) -> bool:
    is_frozen = not any(parameter.requires_grad for parameter in layer.parameters())
    has_whole_blocks = layer.in_features % _BLOCK == 0 and layer.out_features % _BLOCK == 0
    return is_frozen and has_whole_blocks and layer.weight.is_cpu and platform.machine() in ("x86_64", "AMD64")
