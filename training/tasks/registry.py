"""The tasks by name, and which of them a trained model is for."""

from ...checkpoints.adapters import class_of
from ...configuration.base import AnaphorConfig
from ...pipelines.families import family_of
from .base import Task
from .corefqa import CorefQATask
from .erica.entity_types import EntityTypingTask
from .erica.pretraining import PreTrainingTask
from .erica.questions import ExtractiveTask, MultipleChoiceTask
from .erica.relations import DocumentRelationTask, SentenceRelationTask
from .events.task import EventTask
from .span import SpanTask

TASKS: dict[str, type[Task]] = {
    "span": SpanTask,
    "corefqa": CorefQATask,
    "erica-pretraining": PreTrainingTask,
    "document-relations": DocumentRelationTask,
    "sentence-relations": SentenceRelationTask,
    "multiple-choice": MultipleChoiceTask,
    "extractive-qa": ExtractiveTask,
    "entity-typing": EntityTypingTask,
    "events": EventTask,
}


def tasks_for(config: AnaphorConfig) -> list[str]:
    """Those of a model's family, its own first."""
    family = [name for name, task in TASKS.items() if family_of(type(config)) is task.model_class.config_class]
    return sorted(family, key=lambda name: TASKS[name].model_class is not class_of(config))
