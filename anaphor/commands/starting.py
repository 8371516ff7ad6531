"""Starts the pipeline that a command's options name, without torch where it can."""

import shutil
from argparse import Namespace
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from ..checkpoints import default_model, stored_folder
from ..configuration.errors import AnaphorError
from ..exported.cache import CachedExport
from ..exported.folder import is_exported
from ..exported.pipeline import ExportedPipeline
from ..pipelines.flows.documents import DocumentFlow
from ..pipelines.languages.check import language_code

if TYPE_CHECKING:
    from ..pipelines.base import DocumentPipeline

TASKS = {"entities": "coreference", "events": "event-coreference", "relations": "relation-extraction"}
# The values of each option with which graphs can run a model.
_FOR_GRAPHS = {"task": (None, "entities"), "device": (None, "cpu"), "dtype": ("float32",), "runtime": (None, "onnx")}
_DEVICE_PLUGINS = ("habana_frameworks", "torch_mlu", "torch_musa", "torch_npu")


def chosen_model(arguments: Namespace, task: str) -> str:
    """The one that was named, else the shipped one for the task and the language."""
    return arguments.model or default_model(task, language_code(arguments.language))


def start_pipeline(arguments: Namespace) -> DocumentFlow:
    """A span model's first run on a CPU exports it to the cache."""
    unfit = [name for name, values in _FOR_GRAPHS.items() if getattr(arguments, name) not in values]
    if is_exported(folder := stored_folder(arguments.model)):
        if name := "revision" if arguments.revision else next(iter(unfit), None):
            raise AnaphorError(f"{arguments.model} is an exported model, so --{name} cannot be {vars(arguments)[name]}")
        return ExportedPipeline(folder, arguments.batch_size)
    if not find_spec("torch"):
        raise AnaphorError("without torch, --model must be a folder that `anaphor export` wrote")
    needs_torch = unfit or (arguments.device is None and _may_have_gpu())
    cached = None if needs_torch else CachedExport.of(arguments.model, arguments.revision)
    if cached is None:
        return load_in_torch(arguments)
    if exported := cached.load(arguments.batch_size):
        return exported
    pipeline = load_in_torch(arguments)
    cached.save(pipeline)
    return cached.load(arguments.batch_size) or pipeline


def load_in_torch(arguments: Namespace) -> "DocumentPipeline":
    from .loading import load_pipeline  # it imports torch

    return load_pipeline(arguments, arguments.task)


def _may_have_gpu() -> bool:
    """Told without importing torch. A Mac's does not count, as it is used only when it is asked for."""
    build = version("torch").partition("+")[2]
    if build.startswith(("rocm", "xpu")) or any(map(find_spec, _DEVICE_PLUGINS)):
        return True
    return build != "cpu" and (Path("/dev/nvidiactl").exists() or bool(shutil.which("nvidia-smi")))
