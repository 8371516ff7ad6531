"""Turns a model's own code into graph nodes, by running it once on an example.

The exporters of torch take seconds, need further libraries, and change with each release. This rests only on
`__torch_function__`. It refuses whatever would fix a size or a value of the example in the graph, such as `len`,
`shape`, `tolist` or an `if` on a tensor, so a graph that it writes holds for every input.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from inspect import signature
from typing import Any

from torch.overrides import TorchFunctionMode

from .graph import Graph, Untraceable
from .operators import OPERATORS

_SAME_FOR_EVERY_INPUT = ("device", "dim", "dtype", "is_floating_point", "ndim")


class Tracer(TorchFunctionMode):
    """Within its `with`, each operation on one of the graph's variables adds nodes. Others give constants."""

    def __init__(self, graph: Graph) -> None:
        super().__init__()
        self.graph = graph

    def __torch_function__(
        self, func: Callable, types: object, args: Sequence[Any] = (), kwargs: Mapping[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        name = _name_of(func)
        if name in _SAME_FOR_EVERY_INPUT or not any(map(self.graph.is_variable, _leaves([args, kwargs]))):
            return func(*args, **kwargs)
        if name not in OPERATORS:
            raise Untraceable(f"`{name}`")
        try:
            signature(OPERATORS[name]).bind(self.graph, *args, **kwargs)
        except TypeError:
            raise Untraceable(f"`{name}` with these arguments") from None
        names = OPERATORS[name](self.graph, *args, **kwargs)
        result = func(*args, **kwargs)
        for tensor, own_name in zip(_leaves(result), _leaves(names), strict=True):
            self.graph.bind(tensor, own_name)  # an operation in place gives its input, which so gets a new name
        return result


def _name_of(func: Any) -> str:
    """The same for a function, its method, its form in place and its special method."""
    is_property = func.__name__ == "__get__"
    return (func.__self__ if is_property else func).__name__.strip("_")


def _leaves(value: object) -> Iterator[Any]:
    if not isinstance(value, tuple | list | Mapping | slice):
        yield value
    elif isinstance(value, slice):
        yield from (value.start, value.stop, value.step)
    else:
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _leaves(each)
