"""Runs graphs in ONNX Runtime, without torch."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from typing import TypeVar

import numpy as np

from .telemetry import is_telemetry_wanted

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")
_ONLY_ERRORS = 3


class Session:
    """Each run has one thread. That beats sharing out its products, survives a fork, and always rounds the same."""

    def __init__(self, graph: bytes | str) -> None:
        """`graph` is one, or its path."""
        runtime = import_module("onnxruntime")
        if not is_telemetry_wanted():
            runtime.disable_telemetry_events()  # all that can be done if it was imported before this module
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is fused already
        options.enable_mem_pattern = False  # or it keeps a plan for each length
        options.log_severity_level = _ONLY_ERRORS
        self._session = runtime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._outputs = [each.name for each in self._session.get_outputs()]

    def run(self, arrays: Mapping[str, object]) -> dict[str, np.ndarray]:
        """Its outputs by name. It takes those of `arrays` that it needs."""
        results = self._session.run(self._outputs, {name: np.asarray(arrays[name]) for name in self._inputs})
        return dict(zip(self._outputs, results, strict=True))


def in_threads(work: Callable[[Piece], Outcome], pieces: Sequence[Piece], threads: int) -> list[Outcome]:
    if min(threads, len(pieces)) <= 1:
        return list(map(work, pieces))
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(work, pieces))
