"""Encodes each window once, for as long as the encoder does not change."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from ..modeling.base import AnaphorModel, checksum
from ..modeling.layers.windows import Window, WindowReader

_CACHE_BYTES = 2 * 2**30


@dataclass
class _StateStore:
    states: dict[tuple[int, bytes], Tensor] = field(default_factory=dict)  # by the weights' checksum, and the window
    size: int = 0  # bytes


_shared: ContextVar[_StateStore] = ContextVar("shared")


@dataclass
class _EncoderCache:
    """The `WindowCache` of one encoder's weights."""

    encoder: nn.Module
    store: _StateStore
    weights_checksum: int
    one_by_one: bool

    def read(self, windows: list[Window], encode: Callable[[list[Window]], list[Tensor]]) -> list[Tensor]:
        keys = [(self.weights_checksum, content) for content in _contents(windows)]
        states = {key: self.store.states[key] for key in keys if key in self.store.states}
        missing = {key: window for key, window in zip(keys, windows, strict=True) if key not in states}
        if missing:
            for key, state in zip(missing, self._encode(list(missing.values()), encode), strict=True):
                states[key] = state
                if self.store.size < _CACHE_BYTES:
                    self.store.states[key] = state
                    self.store.size += state.nbytes
        return _moved([states[key] for key in keys], windows[0][0].device)

    def _encode(self, windows: list[Window], encode: Callable[[list[Window]], list[Tensor]]) -> list[Tensor]:
        self.encoder.eval()
        groups = [[window] for window in windows] if self.one_by_one else [windows]
        # Never an inference tensor, which a later training step could not use.
        with torch.inference_mode(False), torch.no_grad():
            return _moved([state for group in groups for state in encode(group)], torch.device("cpu"))


@contextmanager
def sharing_cache() -> Iterator[None]:
    """Within it, models whose encoders have equal weights share their vectors, as when heads are compared."""
    token = _shared.set(_StateStore())
    try:
        yield
    finally:
        _shared.reset(token)


@contextmanager
def cached_encoder(model: AnaphorModel, one_by_one: bool = True) -> Iterator[None]:
    """Gives the model's reader a cache. ERICA has no reader, and gets none.

    Windows that are encoded `one_by_one` do not depend on their company, so a resumed run rounds as the first did.
    """
    reader = getattr(model, "reader", None)
    if not isinstance(reader, WindowReader):
        yield
        return
    shared = _shared.get(None)
    weights_checksum = 0 if shared is None else checksum(model.encoder, reader)
    earlier = reader.cache
    reader.cache = _EncoderCache(model.encoder, shared or _StateStore(), weights_checksum, one_by_one)
    try:
        yield
    finally:
        reader.cache = earlier


def _contents(windows: list[Window]) -> Iterator[bytes]:
    all_ids = _moved([ids for ids, _ in windows], torch.device("cpu"))
    all_marks = _moved([marks for _, marks in windows], torch.device("cpu"))
    return (ids.numpy().tobytes() + marks.numpy().tobytes() for ids, marks in zip(all_ids, all_marks, strict=True))


def _moved(tensors: list[Tensor], device: torch.device) -> list[Tensor]:
    """In one transfer, since each waits for the accelerator."""
    if tensors[0].device == device:
        return tensors
    return list(torch.cat(tensors).to(device).split([len(tensor) for tensor in tensors]))
