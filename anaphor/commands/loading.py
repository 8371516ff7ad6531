"""Loads the model that a command's options name, in torch."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import torch
from transformers import AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase, pipeline
from transformers.utils import CONFIG_NAME, cached_file

from ..checkpoints import locate
from ..configuration.base import AnaphorConfig
from ..configuration.erica import EricaConfig
from ..configuration.errors import AnaphorError, first_line
from ..configuration.events import EventCorefConfig
from ..exported.folder import is_exported
from ..pipelines.base import DocumentPipeline
from .starting import TASKS

Model = TypeVar("Model", bound=PreTrainedModel)
_FAMILY_TASKS = {EventCorefConfig: "events", EricaConfig: "relations"}


def load_config(arguments: Namespace) -> AnaphorConfig:
    model = locate(arguments.model)
    if is_exported(Path(model)):
        raise AnaphorError(f"{arguments.model} is an exported model: it is for `serve`, and `predict` without --ray")
    if arguments.revision is None:
        return AnaphorConfig.of_checkpoint(model)
    if Path(model).is_dir():
        raise AnaphorError(f"--revision is for a model on the Hub, and {arguments.model} is on this computer")
    with _loading(arguments):
        config_file = cached_file(model, CONFIG_NAME, revision=arguments.revision)
    return AnaphorConfig.of_checkpoint(str(config_file))


def load_pipeline(arguments: Namespace, task: str | None = None) -> DocumentPipeline:
    config = load_config(arguments)
    own_task = next((task for family, task in _FAMILY_TASKS.items() if isinstance(config, family)), "entities")
    model = locate(arguments.model)
    name = TASKS[task or own_task]
    options = {option: getattr(arguments, option) for option in ("batch_size", "device", "dtype", "revision")}
    if name == TASKS["entities"]:
        options["runtime"] = arguments.runtime
    else:
        refuse_runtime(arguments)
    with _loading(arguments):
        return pipeline(name, model=model, **options)  # type: ignore[call-overload]


def refuse_runtime(arguments: Namespace) -> None:
    if arguments.runtime not in (None, "torch"):
        raise AnaphorError(f"--runtime {arguments.runtime} is for models of entity coreference")


def load_model(arguments: Namespace, model_class: type[Model]) -> tuple[Model, PreTrainedTokenizerBase]:
    folder = locate(arguments.model)
    with _loading(arguments):
        device = arguments.device or _default_device()
        model = model_class.from_pretrained(folder, revision=arguments.revision, dtype=arguments.dtype).to(device)
        return model, AutoTokenizer.from_pretrained(folder, revision=arguments.revision)


def _default_device() -> str:
    backends = {"cuda": torch.cuda, "xpu": torch.xpu, "mps": torch.backends.mps}
    return next((name for name, backend in backends.items() if backend.is_available()), "cpu")


@contextmanager
def _loading(arguments: Namespace) -> Iterator[None]:
    try:
        yield
    except AnaphorError:
        raise
    # torch asserts that it was built for the device.
    except (AssertionError, OSError, RuntimeError, ValueError) as error:
        raise AnaphorError(f"{arguments.model}: cannot load the model: {first_line(error)}") from None
