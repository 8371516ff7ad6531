"""Spares a module's passes where the same batches come again, as when thresholds are tuned."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from typing import Any

from torch import Tensor


@contextmanager
def cached_outputs(model: Any) -> Iterator[None]:
    """Runs each batch once. Nothing that `forward` reads may change meanwhile."""
    forward, cache = model.forward, {}

    def forward_once(*arguments: Any) -> Any:
        if (key := _content(arguments)) not in cache:
            cache[key] = forward(*arguments)
        return cache[key]

    model.forward = forward_once
    try:
        yield
    finally:
        del model.forward


def _content(value: Any) -> Any:
    if isinstance(value, Tensor):
        return value.shape, value.cpu().numpy().tobytes()
    if is_dataclass(value):
        return _content(list(vars(value).values()))
    return tuple(map(_content, value)) if isinstance(value, list | tuple) else value
