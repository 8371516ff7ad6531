"""An ONNX graph that is being written."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import torch
from torch import Tensor

FUSED = "com.microsoft"  # the domain of ONNX Runtime's own operators
Operand = str | Tensor | list[int]  # a name in the graph, or a constant


class Untraceable(Exception):
    """The code does something that a graph cannot hold."""


class Graph:
    """Methods that add nodes give the name of their result."""

    def __init__(self) -> None:
        self.onnx = import_module("onnx")
        opsets = [self.onnx.helper.make_opsetid(*each) for each in (("", 17), (FUSED, 1))]
        self.model = self.onnx.ModelProto(ir_version=8, opset_import=opsets)
        self.model.graph.name = "anaphor"
        # By `id`. Each tensor is kept, so that no other gets its `id`.
        self._variables: dict[int, tuple[Tensor, str]] = {}

    def input(self, name: str, dtype: torch.dtype) -> str:
        """Of any shape."""
        self.model.graph.input.append(self.onnx.helper.make_tensor_value_info(name, self.type_of(dtype), None))
        return name

    def output(self, name: str, value: Operand, dtype: torch.dtype) -> None:
        self.model.graph.node.append(self.onnx.helper.make_node("Identity", [self.name_of(value)], [name]))
        self.model.graph.output.append(self.onnx.helper.make_tensor_value_info(name, self.type_of(dtype), None))

    def bind(self, tensor: Tensor, name: str) -> None:
        """From now on the tensor stands for that value, and is no constant."""
        self._variables[id(tensor)] = tensor, name

    def is_variable(self, value: object) -> bool:
        return id(value) in self._variables

    def name_of(self, value: Operand) -> str:
        if isinstance(value, str):
            return value
        if self.is_variable(value):
            return self._variables[id(value)][1]
        name = f"constant{len(self.model.graph.initializer)}"
        array = torch.as_tensor(value).detach().numpy()
        self.model.graph.initializer.append(self.onnx.numpy_helper.from_array(array, name))
        return name

    def type_of(self, dtype: torch.dtype) -> int:
        return self.onnx.helper.np_dtype_to_tensor_dtype(torch.empty(0, dtype=dtype).numpy().dtype)

    def node(self, operator: str, inputs: Sequence[Operand], domain: str = "", **attributes: Any) -> str:
        return self.results(1, operator, inputs, domain, **attributes)[0]

    def results(
        self, count: int, operator: str, inputs: Sequence[Operand], domain: str = "", **attributes: Any
    ) -> list[str]:
        """Adds a node with so many."""
        names = [f"{operator}{len(self.model.graph.node)}.{index}" for index in range(count)]
        node = self.onnx.helper.make_node(operator, list(map(self.name_of, inputs)), names, domain=domain, **attributes)
        self.model.graph.node.append(node)
        return names

    def cast(self, value: Tensor | float, dtype: torch.dtype) -> str:
        if not isinstance(value, Tensor) or not self.is_variable(value):
            return self.name_of(torch.as_tensor(value, dtype=dtype))
        return self.name_of(value) if value.dtype == dtype else self.node("Cast", [value], to=self.type_of(dtype))

    def serialized(self) -> bytes:
        return self.model.SerializeToString()
