"""Writes the layers of a BERT-like encoder as an ONNX graph with int8 matrix products.

An exporter would take many seconds and a cache on disk, and breaks when the encoder's code changes. This needs only the
weights, and names ONNX Runtime's fused operators itself.
"""

from importlib import import_module
from typing import Any

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel

_FUSED = "com.microsoft"
_MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
INPUT = "embeddings"  # [1, length, hidden]


def can_write(encoder: PreTrainedModel) -> bool:
    config = encoder.config
    is_plain = not config.is_decoder and config.hidden_act == "gelu" if config.model_type in _MODEL_TYPES else False
    return is_plain and not any(hasattr(module, "base_layer") for module in encoder.modules())  # an unmerged adapter


def write_graph(encoder: PreTrainedModel) -> bytes:
    graph = _Graph()
    states = INPUT
    layers: Any = encoder.get_submodule("encoder.layer")  # each of _MODEL_TYPES has its own class, with the same parts
    for layer in layers:
        attention = layer.attention.self
        parts = [graph.linear(states, each) for each in (attention.query, attention.key, attention.value)]
        attended = graph.node("MultiHeadAttention", parts, _FUSED, num_heads=encoder.config.num_attention_heads)
        states = graph.residual(
            states, graph.linear(attended, layer.attention.output.dense), layer.attention.output.LayerNorm
        )
        widened = graph.by_token(states, layer.intermediate.dense)
        widened = graph.node("BiasGelu", [widened, graph.constant(layer.intermediate.dense.bias)], _FUSED)
        narrowed = graph.by_token(widened, layer.output.dense, is_positive=True)
        states = graph.residual(
            states, graph.node("Add", [narrowed, graph.constant(layer.output.dense.bias)]), layer.output.LayerNorm
        )
    return graph.serialized(states)


def _rounded(weights: Tensor) -> tuple[Tensor, Tensor]:
    """Integers [outputs, inputs], and their scales [outputs, 1].

    A CPU without VNNI adds the products of two neighbours in 16 bits, so their sum must be a byte too.
    """
    neighbours = nn.functional.pad(weights, (0, weights.shape[1] % 2)).unflatten(1, (-1, 2)).sum(2)
    scales = torch.cat([weights, neighbours], dim=1).abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
    return (weights / scales).round().to(torch.int8), scales


class _Graph:
    """Each method adds nodes, and gives the name of their result."""

    def __init__(self) -> None:
        self.onnx = import_module("onnx")
        opsets = [self.onnx.helper.make_opsetid(*each) for each in (("", 17), (_FUSED, 1))]
        self.model = self.onnx.ModelProto(ir_version=8, opset_import=opsets)

    def node(self, operator: str, inputs: list[str], domain: str = "", **attributes: Any) -> str:
        name = f"{operator}{len(self.model.graph.node)}"
        self.model.graph.node.append(self.onnx.helper.make_node(operator, inputs, [name], domain=domain, **attributes))
        return name

    def constant(self, tensor: Tensor) -> str:
        name = f"constant{len(self.model.graph.initializer)}"
        self.model.graph.initializer.append(self.onnx.numpy_helper.from_array(tensor.detach().numpy(), name))
        return name

    def linear(self, states: str, layer: nn.Linear, with_bias: bool = True) -> str:
        integers, scales = _rounded(layer.weight.detach())
        weights = [self.constant(integers.T), self.constant(scales[:, 0])]
        bias = ["", self.constant(layer.bias)] if with_bias else []  # it follows the unused zero point
        return self.node("DynamicQuantizeMatMul", [states, *weights, *bias], _FUSED)

    def by_token(self, states: str, layer: nn.Linear, is_positive: bool = False) -> str:
        """Without the bias. A few tokens have huge values, and on one scale with those the others would round to 0."""
        sizes = self.node("ReduceMax", [states if is_positive else self.node("Abs", [states])], axes=[2])
        sizes = self.node("Max", [sizes, self.constant(torch.ones(1))])  # [1, length, 1]
        scaled = self.node("Mul", [states, self.node("Reciprocal", [sizes])])
        return self.node("Mul", [self.linear(scaled, layer, with_bias=False), sizes])

    def residual(self, skipped: str, states: str, norm: nn.LayerNorm) -> str:
        total = self.node("Add", [skipped, states])
        return self.node("LayerNormalization", [total, *map(self.constant, (norm.weight, norm.bias))], epsilon=norm.eps)

    def serialized(self, result: str) -> bytes:
        graph = self.model.graph
        describe = self.onnx.helper.make_tensor_value_info
        graph.name = "encoder"
        graph.input.append(describe(INPUT, self.onnx.TensorProto.FLOAT, [1, None, None]))
        graph.output.append(describe(result, self.onnx.TensorProto.FLOAT, [1, None, None]))
        return self.model.SerializeToString()
