"""`ExportedPipeline`"""

import os
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, cast

from ..checkpoints import model_for
from ..configuration.errors import AnaphorError
from ..pipelines.entities.span_resolver import SpanResolver
from ..pipelines.flows.coreference import CoreferenceFlow
from ..pipelines.runtimes.graph_runtime import ENCODER, GraphRuntime
from ..pipelines.runtimes.interface import Runtime
from .folder import TOKENIZER, ExportedFolder, reading_export
from .tokenizer import BareTokenizer

if TYPE_CHECKING:
    from transformers import Pipeline, PreTrainedTokenizerBase

    from ..configuration.span import SpanCorefConfig
    from ..pipelines.entities.collection import CollectionLinker
    from ..pipelines.event_models import EventModels


class ExportedPipeline(CoreferenceFlow):
    """The coreference pipeline over a folder that `anaphor export` wrote. It imports neither torch nor transformers.

    It takes the same documents and options, and gives what that does in ONNX Runtime.

    Args:
        folder: The exported model.
        batch_size: Documents at a time.
        options: Those of `CoreferencePipeline`.

    Example:
        >>> coref = anaphor.ExportedPipeline("my-export")
        >>> coref("Marta lost her key.", resolve=True)["resolved_text"]
        "Marta lost Marta's key."
    """

    shipped_model_for = model_for
    forward = CoreferenceFlow._forward  # there is no device to move anything to
    _resolver_class = SpanResolver

    def __init__(self, folder: str | os.PathLike, batch_size: int | None = None, **options: Any) -> None:
        path = Path(folder).expanduser()
        with reading_export(path):
            self._folder = ExportedFolder(path)
            tokenizer = cast("PreTrainedTokenizerBase", BareTokenizer(path / TOKENIZER, self._folder.unknown_token))
            self.featurizer = SpanResolver.featurizer_class.of_model(tokenizer, self.model_config)
            self._graphs = GraphRuntime(self._folder, _thread_count)
            self._graphs.session(ENCODER)  # while its file is known to be there
        self._reopen = partial(type(self), path.absolute(), batch_size, **options)
        self._event_models: EventModels | None = None
        self._batch_size = batch_size
        self._preprocess_params, self._forward_params, self._postprocess_params = self._sanitize_parameters(**options)

    def __reduce__(self) -> tuple[Callable[[], "ExportedPipeline"], tuple[()]]:
        """A worker opens the folder for itself."""
        return self._reopen, ()

    @property
    def model_config(self) -> "SpanCorefConfig":  # type: ignore[override]
        return cast("SpanCorefConfig", self._folder.config)

    def model_digest(self) -> str:
        return self._folder.model_digest

    def _check_runtime(self, name: str | None) -> None:
        if name not in (None, "onnx"):
            raise AnaphorError(f"an exported model runs only in ONNX Runtime, not in {name!r}")

    def _runtime(self, given: str | Runtime | None) -> Runtime:
        return given if isinstance(given, Runtime) else self._graphs

    def _event_linker(self, given: "str | Pipeline | None") -> "CollectionLinker | None":
        """An event model runs in torch, so only a collection imports that."""
        if not (find_spec("torch") and find_spec("transformers")):
            if given is not None:
                raise AnaphorError("cross_document_model needs torch and transformers")
            warnings.warn("without torch, no event model helps to link the documents", stacklevel=1)
            return None
        from ..pipelines.event_models import EventModels

        self._event_models = self._event_models or EventModels()
        events = self._event_models.get(given, like=SimpleNamespace(device="cpu", dtype="float32"))
        return None if events is None else events.linker


def _thread_count() -> int:
    """`OMP_NUM_THREADS`, which torch heeds too, or else the cores that this process may use."""
    if (wanted := os.environ.get("OMP_NUM_THREADS", "")).isdecimal():
        return int(wanted)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
