"""Tells transformers about the configs, models and pipelines, and tells those what only the package knows."""

from functools import cache, partial

import transformers
from transformers import AutoConfig
from transformers.pipelines import PIPELINE_REGISTRY

from .checkpoints import COMPANION_MODELS, DEFAULT_MODELS, locate, model_for
from .configuration.base import AnaphorConfig
from .configuration.storage import use_storage
from .model_cards.plain import plain_card
from .pipelines.base import DocumentPipeline
from .pipelines.companion_models import CompanionModels
from .pipelines.families import FAMILIES, class_named, family_of
from .pipelines.saving.remote_code import remote_code
from .pipelines.saving.storage import CheckpointStorage
from .pipelines.saving.workarounds import TASK_ALIASES, LazyDefaultModel

_PLAIN_CARDS = {name: plain_card(name) for family in FAMILIES for name in family.model_classes.values()}


def register() -> None:
    """Registers the same classes that a config names as its remote code."""
    use_storage(CheckpointStorage(code_of, _PLAIN_CARDS, is_remote_code=False))
    CompanionModels.use_installed_code(_locate_companion)
    DocumentPipeline.shipped_model_for = model_for
    for family in FAMILIES:
        _register_models(family)
    family_by_task = {task: family for family in FAMILIES for task in family.pipeline_classes}  # two may share one
    for task, family in family_by_task.items():
        _register_pipeline(task, family)
    PIPELINE_REGISTRY.task_aliases.update(TASK_ALIASES)


@cache
def code_of(config_class: type) -> str:
    """The one file of code that a checkpoint with such a config carries."""
    return remote_code(family_of(config_class), _PLAIN_CARDS)


def _register_models(family: type[AnaphorConfig]) -> None:
    AutoConfig.register(family.model_type, family, exist_ok=True)
    for auto_class, name in family.model_classes.items():
        getattr(transformers, auto_class).register(family, class_named(name), exist_ok=True)


def _register_pipeline(task: str, family: type[AnaphorConfig]) -> None:
    PIPELINE_REGISTRY.register_pipeline(
        task,
        pipeline_class=class_named(family.pipeline_classes[task]),
        pt_model=getattr(transformers, family.pipeline_model),
        default=LazyDefaultModel(partial(locate, DEFAULT_MODELS[task])) if task in DEFAULT_MODELS else None,  # type: ignore[arg-type]
        type="text",
    )


def _locate_companion(task: str, name: str | None) -> str:
    return locate(name or COMPANION_MODELS[task])
