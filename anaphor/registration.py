"""Tells transformers about the configs, models and pipelines."""

import transformers
from transformers import AutoConfig, AutoModel
from transformers.pipelines import PIPELINE_REGISTRY

from .checkpoints import DEFAULT_MODEL, SHIPPED
from .configuration.base import TASK_ALIASES, AnaphorConfig
from .configuration.corefqa import CorefQAConfig
from .configuration.span import SpanCorefConfig
from .pipelines import remote

_CONFIGS: list[type[AnaphorConfig]] = [SpanCorefConfig, CorefQAConfig]
_DEFAULT_MODELS = {"coreference": DEFAULT_MODEL}


def register() -> None:
    """Registers the same classes that a config names as its remote code."""
    pipelines = {}
    for config in _CONFIGS:
        AutoConfig.register(config.model_type, config, exist_ok=True)
        for auto_class, name in config.model_classes.items():
            getattr(transformers, auto_class).register(config, getattr(remote, name), exist_ok=True)
        pipelines.update(config.pipeline_classes)
    for task, name in pipelines.items():
        pipeline_class = getattr(remote, name)
        default = {"model": (str(SHIPPED / _DEFAULT_MODELS[task]), "main")}
        PIPELINE_REGISTRY.register_pipeline(task, pipeline_class, AutoModel, default, type="text")
        del pipeline_class._registered_impl  # it would start the stock code copier on each save
    PIPELINE_REGISTRY.task_aliases.update(TASK_ALIASES)
