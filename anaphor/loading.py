"""Loads the model that a command's options name."""

from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers import AutoTokenizer, pipeline

from .checkpoints import locate
from .configuration.base import AnaphorConfig
from .configuration.errors import AnaphorError, first_line
from .configuration.events import EventCorefConfig

TASKS = {"entities": "coreference", "events": "event-coreference"}


def load_pipeline(arguments: Namespace, task: str | None = None) -> Any:
    model = locate(arguments.model)
    is_for_events = isinstance(AnaphorConfig.of_checkpoint(model), EventCorefConfig)
    name = TASKS[task or ("events" if is_for_events else "entities")]
    options = {name: getattr(arguments, name) for name in ("batch_size", "device", "dtype")}
    if name == TASKS["entities"]:
        options["runtime"] = arguments.runtime
    elif arguments.runtime == "onnx":
        raise AnaphorError("--runtime onnx is for models of entity coreference")
    with _loading(arguments):
        return pipeline(name, model=model, **options)  # type: ignore[call-overload]


def load_model(arguments: Namespace, model_class: Any) -> tuple[Any, Any]:
    folder = locate(arguments.model)
    with _loading(arguments):
        device = arguments.device or torch.accelerator.current_accelerator(check_available=True) or "cpu"
        model = model_class.from_pretrained(folder, dtype=arguments.dtype).to(device)
        return model, AutoTokenizer.from_pretrained(folder)


@contextmanager
def _loading(arguments: Namespace) -> Iterator[None]:
    try:
        yield
    except (AssertionError, RuntimeError, ValueError) as error:  # torch asserts that it was built for the device
        raise AnaphorError(f"{arguments.model}: cannot load the model: {first_line(error)}") from None
