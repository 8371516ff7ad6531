"""Encodes each window once, for as long as the encoder does not change."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from ..modeling.base import checksum
from ..modeling.layers.windows import Window

_CACHE_BYTES = 2 * 2**30


@dataclass
class _Cache:
    states: dict[tuple[int, bytes], Tensor] = field(default_factory=dict)  # by the weights' checksum, and the window
    size: int = 0


_shared: ContextVar[_Cache] = ContextVar("shared")


@contextmanager
def sharing_cache() -> Iterator[None]:
    """Within it, models whose encoders have equal weights share their vectors, as when heads are compared."""
    token = _shared.set(_Cache())
    try:
        yield
    finally:
        _shared.reset(token)


@contextmanager
def cached_encoder(model: Any) -> Iterator[None]:
    """ERICA has no reader, and no cache."""
    if not hasattr(model, "reader"):
        yield
        return
    read, cache, weights = model.reader.read, _shared.get(_Cache()), checksum(model.encoder, model.reader)

    def read_once(encoder: Any, windows: list[Window]) -> list[Tensor]:
        states = []
        for ids, marks in windows:
            key = weights, ids.cpu().numpy().tobytes() + marks.cpu().numpy().tobytes()
            if (state := cache.states.get(key)) is None:
                # One at a time: a vector must not depend on its company, or a resumed run would differ.
                # And never an inference tensor, which a later training step could not use.
                with torch.inference_mode(False), torch.no_grad():
                    state = read(encoder.eval(), [(ids, marks)])[0].cpu()
                if cache.size < _CACHE_BYTES:
                    cache.states[key], cache.size = state, cache.size + state.nbytes
            states.append(state.to(ids.device))
        return states

    model.reader.read = read_once
    try:
        yield
    finally:
        del model.reader.read
