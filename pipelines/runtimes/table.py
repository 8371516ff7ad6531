"""The runtimes by name, and the choice among them."""

from typing import Protocol

from ...configuration.errors import AnaphorError, unknown_name
from ...modeling.base import AnaphorModel
from .interface import Runtime
from .locks import ProcessLock
from .onnx_runtime import OnnxRuntime
from .torch_runtime import TorchRuntime


class RuntimeClass(Protocol):
    """What the table asks of a `Runtime`'s class."""

    title: str  # for messages

    def obstacle(self, model: AnaphorModel) -> str | None:
        """Why it cannot run this model here, if it cannot."""

    def __call__(self, model: AnaphorModel) -> Runtime: ...


# The default is the first that can run the model.
RUNTIMES: dict[str, RuntimeClass] = {
    "onnx": OnnxRuntime,
    "torch": TorchRuntime,
}


def runtime_class(name: str | None, model: AnaphorModel) -> RuntimeClass:
    """Refuses a name that is unknown, or whose runtime cannot run the model."""
    if name is None:
        return next(each for each in RUNTIMES.values() if not each.obstacle(model))
    if not isinstance(name, str) or name not in RUNTIMES:
        raise unknown_name("runtime", name, RUNTIMES)
    if obstacle := RUNTIMES[name].obstacle(model):
        raise AnaphorError(f"cannot use {RUNTIMES[name].title}, as {obstacle}")
    return RUNTIMES[name]


class StartedRuntimes:
    """The runtimes that one pipeline has asked for, each started once."""

    def __init__(self) -> None:
        self._lock = ProcessLock()
        self._model: AnaphorModel | None = None
        self._started: dict[RuntimeClass, Runtime] = {}

    def __reduce__(self) -> tuple[type, tuple[()]]:
        # A session cannot be pickled. And `datasets` hashes a pipeline, which use must not change.
        return type(self), ()

    def get(self, given: str | Runtime | None, model: AnaphorModel) -> Runtime:
        """The runtime that the option `runtime` means."""
        if isinstance(given, Runtime):
            return given
        chosen = runtime_class(given, model)
        with self._lock:
            if model is not self._model:
                self._model = model
                self._started = {}
            if chosen not in self._started:
                self._started[chosen] = chosen(model)
            return self._started[chosen]
