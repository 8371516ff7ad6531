"""`pipeline("event-coreference")`"""

from typing import Any, ClassVar

from ..configuration.errors import AnaphorError
from ..configuration.events import ROLES
from ..modeling.events.model import EventCorefModel
from .base import ClusterPipeline
from .entities.collection import CollectionLinker
from .entities.results import Prediction
from .features.events import EventFeaturizer
from .runtimes.torch_runtime import TorchRuntime
from .text.requests import MAX_CHARACTERS, Request, at_position


class EventCoreferencePipeline(ClusterPipeline):
    """Finds the words that name an event, and which of them name the same one.

    Documents are as for the coreference pipeline; `"mentions"` are triggers. Each mention of the result also has a
    `type` and `arguments`. Options go to `pipeline()`, or to a single call.

    Args:
        cross_document: Takes a list as one collection, whose results share their clusters' ids.
        singletons: Keeps events that are named once.
        language: The text's language, in the place of a guess.
        batch_size: Documents at a time, unless they are one collection.
        max_characters: The length past which a document is refused.

    Example:
        >>> import anaphor
        >>> from transformers import pipeline
        >>> events = pipeline("event-coreference")
        >>> reports = ["A quake struck Izmir on Monday.", "Monday's quake in Izmir hurt twelve people."]
        >>> results = events(reports, cross_document=True)
    """

    model: EventCorefModel
    task_name = "event-coreference"
    request_options: ClassVar[list[str]] = ["cross_document", "language", "singletons"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        featurizer = EventFeaturizer(self.tokenizer, self.model.config)
        self.linker = CollectionLinker(self.model.config, featurizer, TorchRuntime(self.model), ROLES)

    def preprocess(  # type: ignore[override]
        self, given: Any, position: int = 0, max_characters: int = MAX_CHARACTERS, language: str | None = None
    ) -> Request:
        request = super().preprocess(given, position, max_characters, language)
        if request.query:
            with at_position(position):
                raise AnaphorError('"query" is for the coreference pipeline')
        return request

    def _forward(  # type: ignore[override]
        self, requests: list[Request], singletons: bool = False, cross_document: bool = False
    ) -> list[Prediction]:
        given = [None if each.mentions is None else [[span] for span in each.mentions] for each in requests]
        return self.linker.link("trigger", [each.document for each in requests], given, cross_document, singletons)
