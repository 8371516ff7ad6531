"""The operations of torch that heads may use, in ONNX. Each takes the graph, and then torch's arguments."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor

from .graph import FUSED, Graph, Untraceable
from .indexing import (
    argsort,
    bucketize,
    cat,
    flatten,
    getitem,
    index_put,
    nonzero,
    pad,
    stack,
    topk,
    transpose,
    unbind,
    unique,
)

Number = Tensor | float


def _unary(operator: str, graph: Graph, values: Tensor, inplace: bool = False) -> str:
    return graph.node(operator, [values])


def _binary(operator: str, graph: Graph, first: Number, second: Number) -> str:
    dtype = torch.result_type(first, second)
    return graph.node(operator, [graph.cast(first, dtype), graph.cast(second, dtype)])


def _clamp(graph: Graph, values: Tensor, min: float | None = None, max: float | None = None) -> str:
    bounds = ["" if each is None else graph.cast(each, values.dtype) for each in (min, max)]
    return graph.node("Clip", [values, *bounds])


def _to(graph: Graph, values: Tensor, dtype: torch.dtype) -> str:
    if not isinstance(dtype, torch.dtype):
        raise Untraceable("a move to a device")
    return graph.cast(values, dtype)


def _filled(number: int, graph: Graph, like: Tensor, *, dtype: torch.dtype | None = None) -> str:
    return graph.node("Expand", [graph.cast(number, dtype or like.dtype), graph.node("Shape", [like])])


def _masked_fill(graph: Graph, values: Tensor, mask: Tensor, number: float) -> str:
    return graph.node("Where", [mask, graph.cast(number, values.dtype), values])


def _countable(graph: Graph, values: Tensor) -> str:
    return graph.cast(values, torch.long if values.dtype == torch.bool else values.dtype)


def _truth(reduction: str, graph: Graph, values: Tensor, dim: int) -> str:
    numbers = graph.node("Cast", [graph.cast(values, torch.bool)], to=graph.type_of(torch.float32))
    reduced = graph.node(reduction, [numbers], axes=[dim % values.ndim], keepdims=0)
    return graph.node("Cast", [reduced], to=graph.type_of(torch.bool))


def _linear(graph: Graph, values: Tensor, weight: Tensor, bias: Tensor | None = None) -> str:
    if values.ndim != 2:
        raise Untraceable("a linear layer over more than rows")
    return graph.node("Gemm", [values, weight, "" if bias is None else bias], transB=1)


def _addmm(graph: Graph, total: Tensor, first: Tensor, second: Tensor, *, alpha: float = 1) -> str:
    return graph.node("Gemm", [first, second, total], alpha=float(alpha))


def _layer_norm(
    graph: Graph,
    values: Tensor,
    sizes: Sequence[int],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> str:
    weight = torch.ones(*sizes) if weight is None else weight
    bias = torch.zeros(*sizes) if bias is None else bias
    return graph.node("LayerNormalization", [values, weight, bias], axis=-len(sizes), epsilon=eps)


def _gelu(graph: Graph, values: Tensor, approximate: str = "none") -> str:
    return graph.node("Gelu" if approximate == "none" else "FastGelu", [values], FUSED)


def _log_sigmoid(graph: Graph, values: Tensor) -> str:
    return graph.node("Neg", [graph.node("Softplus", [graph.node("Neg", [values])])])


_BINARY = {
    "Add": ("add", "iadd", "radd"),
    "Sub": ("sub",),
    "Mul": ("mul", "rmul"),
    "Mod": ("mod", "remainder"),
    "MatMul": ("matmul",),
    "Min": ("minimum",),
    "Max": ("maximum",),
    "And": ("and", "iand"),
    "Or": ("or", "ior"),
    "Equal": ("eq",),
    "Greater": ("gt",),
    "GreaterOrEqual": ("ge",),
    "Less": ("lt",),
    "LessOrEqual": ("le",),
}

# By torch's name, without underscores at its ends. Each gives the name of its result, or a list of them.
OPERATORS: dict[str, Callable[..., str | list[str]]] = {
    **{name: partial(_binary, operator) for operator, names in _BINARY.items() for name in names},
    **{
        each.__name__: each
        for each in (argsort, bucketize, cat, flatten, getitem, index_put, nonzero, pad, stack, topk, transpose)
    },
    "unbind": unbind,
    "unique": unique,
    "ne": lambda graph, first, second: graph.node("Not", [_binary("Equal", graph, first, second)]),
    "invert": partial(_unary, "Not"),
    "relu": partial(_unary, "Relu"),
    "sigmoid": partial(_unary, "Sigmoid"),
    "log_sigmoid": _log_sigmoid,
    "gelu": _gelu,
    "softmax": lambda graph, values, dim: graph.node("Softmax", [values], axis=dim),
    "clamp": _clamp,
    "masked_fill": _masked_fill,
    "sum": lambda graph, values: graph.node("ReduceSum", [_countable(graph, values)], keepdims=0),
    "cumsum": lambda graph, values, dim: graph.node("CumSum", [_countable(graph, values), torch.tensor(dim)]),
    "any": partial(_truth, "ReduceMax"),
    "all": partial(_truth, "ReduceMin"),
    "linear": _linear,
    "addmm": _addmm,
    "layer_norm": _layer_norm,
    "rows": lambda graph, table, indices: graph.node("Gather", [table, indices]),
    "embedding": lambda graph, indices, table, *_, **__: graph.node("Gather", [table, indices]),
    "gather": lambda graph, values, dim, indices: graph.node("GatherElements", [values, indices], axis=dim),
    "squeeze": lambda graph, values, dim: graph.node("Squeeze", [values, [dim]]),
    "ones_like": partial(_filled, 1),
    "zeros_like": partial(_filled, 0),
    "to": _to,
    "float": lambda graph, values: graph.cast(values, torch.float32),
    **dict.fromkeys(["contiguous", "detach", "dropout"], lambda graph, values, *_, **__: graph.name_of(values)),
}
