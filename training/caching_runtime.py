"""Spares a model's passes where the same batches come again, as when thresholds are tuned."""

from collections.abc import Hashable
from dataclasses import is_dataclass
from hashlib import sha256
from typing import Any

import numpy as np

from ..pipelines.runtimes.interface import Runtime, Step, StepScores


class CachingRuntime(Runtime):
    """Has another runtime run each step once. Nothing that the model's steps read may change meanwhile."""

    def __init__(self, runtime: Runtime) -> None:
        self.runtime = runtime
        self._scores: dict[Hashable, Any] = {}

    def run(self, step: Step[StepScores]) -> StepScores:
        key = _content_of(step)
        if key not in self._scores:
            self._scores[key] = self.runtime.run(step)
        return self._scores[key]


def _content_of(value: object) -> Hashable:
    if isinstance(value, np.ndarray):
        return value.shape, sha256(value.tobytes()).digest()
    if is_dataclass(value):
        return type(value).__name__, _content_of(vars(value))
    if isinstance(value, dict):
        return tuple((name, _content_of(each)) for name, each in value.items())
    return tuple(value) if isinstance(value, list) else value
