"""The event model that proposes merges of a collection's entities, for `cross_document=True`."""

from typing import TYPE_CHECKING

from .companion_models import CompanionModels

if TYPE_CHECKING:
    from .events import EventCoreferencePipeline  # noqa: F401 (the base class names it)


class EventModels(CompanionModels["EventCoreferencePipeline"]):
    option = "cross_document_model"
    task = "event-coreference"
    kind = "an event model"
    model_types = ("anaphor-event",)
