"""Writes the layers of a BERT-like encoder with int8 matrix products.

A trace would break when the encoder's code changes. This needs only the weights, and names ONNX Runtime's fused
operators itself.
"""

from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

from .graph import FUSED, Graph

_MODEL_TYPES = ("bert", "roberta", "xlm-roberta")


def can_write(encoder: PreTrainedModel) -> bool:
    config = encoder.config
    is_plain = not config.is_decoder and config.hidden_act == "gelu" if config.model_type in _MODEL_TYPES else False
    return is_plain and not any(hasattr(module, "base_layer") for module in encoder.modules())  # an unmerged adapter


def add_layers(graph: Graph, states: str, encoder: PreTrainedModel) -> str:
    """From one window's embeddings to its vectors, both [1, length, hidden]."""
    layers: Any = encoder.get_submodule("encoder.layer")  # each of _MODEL_TYPES has its own class, with the same parts
    for layer in layers:
        attention = layer.attention.self
        parts = [_linear(graph, states, each) for each in (attention.query, attention.key, attention.value)]
        attended = graph.node("MultiHeadAttention", parts, FUSED, num_heads=encoder.config.num_attention_heads)
        attended = _linear(graph, attended, layer.attention.output.dense)
        states = _residual(graph, states, attended, layer.attention.output.LayerNorm)
        widened = _by_token(graph, states, layer.intermediate.dense)
        widened = graph.node("BiasGelu", [widened, layer.intermediate.dense.bias], FUSED)
        narrowed = _by_token(graph, widened, layer.output.dense, is_positive=True)
        narrowed = graph.node("Add", [narrowed, layer.output.dense.bias])
        states = _residual(graph, states, narrowed, layer.output.LayerNorm)
    return states


def _rounded(weights: Tensor) -> tuple[Tensor, Tensor]:
    """Integers [outputs, inputs], and their scales [outputs, 1].

    A CPU without VNNI adds the products of two neighbours in 16 bits, so their sum must be a byte too.
    """
    neighbours = nn.functional.pad(weights, (0, weights.shape[1] % 2)).unflatten(1, (-1, 2)).sum(2)
    scales = torch.cat([weights, neighbours], dim=1).abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
    return (weights / scales).round().to(torch.int8), scales


def _linear(graph: Graph, states: str, layer: nn.Linear, with_bias: bool = True) -> str:
    integers, scales = _rounded(layer.weight.detach())
    bias: list[str | Tensor] = ["", layer.bias] if with_bias else []  # it follows the unused zero point
    return graph.node("DynamicQuantizeMatMul", [states, integers.T, scales[:, 0], *bias], FUSED)


def _by_token(graph: Graph, states: str, layer: nn.Linear, is_positive: bool = False) -> str:
    """Without the bias. A few tokens have huge values, and on one scale with those the others would round to 0."""
    sizes = graph.node("ReduceMax", [states if is_positive else graph.node("Abs", [states])], axes=[2])
    sizes = graph.node("Max", [sizes, torch.ones(1)])  # [1, length, 1]
    scaled = graph.node("Mul", [states, graph.node("Reciprocal", [sizes])])
    return graph.node("Mul", [_linear(graph, scaled, layer, with_bias=False), sizes])


def _residual(graph: Graph, skipped: str, states: str, norm: nn.LayerNorm) -> str:
    total = graph.node("Add", [skipped, states])
    return graph.node("LayerNormalization", [total, norm.weight, norm.bias], epsilon=norm.eps)
