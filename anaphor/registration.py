"""Tells transformers about the configs, models and pipelines."""

from collections import UserDict
from typing import Any

import transformers
from transformers import AutoConfig
from transformers.pipelines import PIPELINE_REGISTRY

from .checkpoints import DEFAULT_MODELS, locate
from .configuration.base import TASK_ALIASES, AnaphorConfig
from .configuration.corefqa import CorefQAConfig
from .configuration.erica import EricaConfig
from .configuration.events import EventCorefConfig
from .configuration.span import SpanCorefConfig
from .pipelines import remote
from .pipelines.event_models import EventModels

_CONFIGS: list[type[AnaphorConfig]] = [SpanCorefConfig, CorefQAConfig, EricaConfig, EventCorefConfig]


class _Default(UserDict):
    """A shipped model's name, which becomes a folder when it is asked for: an adapter must first be merged."""

    def __getitem__(self, key: str) -> tuple[str, str]:
        return locate(self.data[key]), "main"


def register() -> None:
    """Registers the same classes that a config names as its remote code."""
    pipelines: dict[str, tuple[str, str]] = {}
    for config in _CONFIGS:
        AutoConfig.register(config.model_type, config, exist_ok=True)
        for auto_class, name in config.model_classes.items():
            getattr(transformers, auto_class).register(config, getattr(remote, name), exist_ok=True)
        pipelines |= {task: (name, config.pipeline_model) for task, name in config.pipeline_classes.items()}
    for task, (name, auto_class) in pipelines.items():
        pipeline_class = getattr(remote, name)
        default: Any = _Default(model=DEFAULT_MODELS[task]) if task in DEFAULT_MODELS else None
        PIPELINE_REGISTRY.register_pipeline(
            task, pipeline_class, getattr(transformers, auto_class), default, type="text"
        )
        del pipeline_class._registered_impl  # it would start the stock code copier on each save
    PIPELINE_REGISTRY.task_aliases.update(TASK_ALIASES)
    EventModels.use_installed_code(_find_event_model)


def _find_event_model(name: str | None) -> str:
    return locate(str(name or DEFAULT_MODELS["event-coreference"]))
