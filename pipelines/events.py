"""`pipeline("event-coreference")`"""

from typing import Any

from ..configuration.errors import AnaphorError
from .base import ClusterPipeline
from .entities.collection import CollectionLinker
from .entities.results import Prediction
from .text.requests import MAX_CHARACTERS, Request, at_position


class EventCoreferencePipeline(ClusterPipeline):
    """Finds the words that name an event, and which of them name the same one.

    Documents are as for the coreference pipeline; `"mentions"` are triggers. Each mention of the result also has a
    `type` and `arguments`.

    Options: with `cross_document`, a list is one collection, whose results share their clusters' ids; `singletons`
    keeps events that are named once; `language` names the text's language, in the place of a guess;
    `max_characters` is the length past which a document is refused.
    """

    task_name = "event-coreference"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.linker = CollectionLinker(self.model, self.tokenizer)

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
