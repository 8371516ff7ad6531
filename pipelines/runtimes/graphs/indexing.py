"""The operations of torch that pick, join and reorder, in ONNX. Each takes the graph, and then torch's arguments."""

from collections.abc import Sequence

import torch
from torch import Tensor

from .graph import Graph, Operand, Untraceable

_TO_THE_END = 2**62


def getitem(graph: Graph, values: Tensor, index: object) -> str:
    parts = index if isinstance(index, tuple) else (index,)
    tensors = [part for part in parts if isinstance(part, Tensor)]
    has_mask = any(each.dtype == torch.bool for each in tensors)
    if has_mask and len(parts) == 1:
        return graph.node("GatherND", [values, graph.node("Transpose", [graph.node("NonZero", tensors)])])
    if has_mask or 1 < len(tensors) < len(parts):
        raise Untraceable("this index")
    if len(tensors) > 1:
        return graph.node("GatherND", [values, stack(graph, tensors, -1)])
    result = graph.name_of(values)
    axis = 0
    for part in parts:
        if isinstance(part, Tensor | int):
            picked = torch.as_tensor(part)
            result = graph.node("Gather", [result, picked], axis=axis)
            axis += picked.ndim
        else:
            result = _sliced(graph, result, part, axis)
            axis += 1
    return result


def _sliced(graph: Graph, values: str, part: object, axis: int) -> str:
    if part is None:
        return graph.node("Unsqueeze", [values, [axis]])
    if not isinstance(part, slice) or any(isinstance(each, Tensor) for each in (part.start, part.stop, part.step)):
        raise Untraceable("this index")
    if part == slice(None):
        return values
    stop = _TO_THE_END if part.stop is None else part.stop
    return graph.node("Slice", [values, [part.start or 0], [stop], [axis], [part.step or 1]])


def index_put(graph: Graph, target: Tensor, indices: Sequence[Tensor], values: Tensor) -> str:
    return graph.node("ScatterND", [target, stack(graph, indices, -1), values])


def cat(graph: Graph, tensors: Sequence[Operand], dim: int = 0) -> str:
    return graph.node("Concat", tensors, axis=dim)


def stack(graph: Graph, tensors: Sequence[Tensor], dim: int = 0) -> str:
    return cat(graph, [graph.node("Unsqueeze", [each, [dim]]) for each in tensors], dim)


def unbind(graph: Graph, values: Tensor, dim: int) -> list[str]:
    if dim == 0:
        raise Untraceable("unbind of rows")  # their number is the example's
    return _parts(graph, values, dim, values.shape[dim])


def nonzero(graph: Graph, values: Tensor, *, as_tuple: bool = False) -> list[str] | str:
    places = graph.node("NonZero", [values])  # [dimensions, found]
    return _parts(graph, places, 0, values.ndim) if as_tuple else graph.node("Transpose", [places])


def _parts(graph: Graph, values: Operand, axis: int, count: int) -> list[str]:
    return [graph.node("Gather", [values, torch.tensor(index)], axis=axis) for index in range(count)]


def pad(graph: Graph, values: Tensor, pad: Sequence[int], mode: str = "constant", value: float | None = None) -> str:
    if mode != "constant":
        raise Untraceable(f"{mode} padding")
    # torch counts from the last dimension, in pairs. ONNX has all starts, and then all ends.
    sizes = [*pad, *[0] * (2 * values.ndim - len(pad))][::-1]
    return graph.node("Pad", [values, sizes[1::2] + sizes[::2], graph.cast(value or 0, values.dtype)])


def flatten(graph: Graph, values: Tensor, start_dim: int = 0) -> str:
    if start_dim not in (0, 1):
        raise Untraceable("flatten of later dimensions")
    return graph.node("Flatten", [values], axis=1) if start_dim else graph.node("Reshape", [values, [-1]])


def transpose(graph: Graph, values: Tensor, first: int, second: int) -> str:
    order = list(range(values.ndim))
    order[first], order[second] = order[second], order[first]
    return graph.node("Transpose", [values], perm=order)


def topk(graph: Graph, values: Tensor, k: Tensor | int, dim: int = -1) -> list[str]:
    return graph.results(2, "TopK", [values, flatten(graph, torch.as_tensor(k))], axis=dim)


def argsort(graph: Graph, values: Tensor, *, descending: bool = False, stable: bool = False) -> str:
    """Of equals, ONNX always puts the earlier first."""
    size = graph.node("Shape", [values], start=-1)
    return graph.results(2, "TopK", [values, size], largest=int(descending))[1]


def unique(
    graph: Graph,
    values: Tensor,
    sorted: bool = True,
    return_inverse: bool = False,
    return_counts: bool = False,
    dim: int | None = None,
) -> list[str]:
    if dim is not None or values.ndim != 1:
        raise Untraceable("unique of a matrix")
    distinct, _, inverse, counts = graph.results(4, "Unique", [values])
    return [distinct, *[inverse] * return_inverse, *[counts] * return_counts]


def bucketize(graph: Graph, values: Tensor, edges: Tensor, *, right: bool = False) -> str:
    """Of whole numbers, by a table: ONNX has no search."""
    if values.is_floating_point() or graph.is_variable(edges):
        raise Untraceable("bucketize of fractions, or by edges that vary")
    lowest = edges[0] - 1
    highest = edges[-1] + 1
    table = torch.bucketize(torch.arange(int(lowest), int(highest) + 1), edges, right=right)
    return graph.node("Gather", [table, graph.node("Sub", [graph.node("Clip", [values, lowest, highest]), lowest])])
