"""`pipeline("coreference")`"""

from typing import TYPE_CHECKING, Any

import torch
from transformers import Pipeline

from ..modeling.entities import EntityCorefModel
from .base import ClusterPipeline
from .entities.resolver import RESOLVERS
from .event_models import EventModels
from .flows.coreference import CoreferenceFlow
from .runtimes.interface import Runtime
from .runtimes.table import RUNTIMES, StartedRuntimes, runtime_class

if TYPE_CHECKING:
    from .entities.collection import CollectionLinker


class CoreferencePipeline(CoreferenceFlow, ClusterPipeline):  # type: ignore[misc]
    """Finds which phrases of a text name the same thing.

    A document is a `str`, `{"text": str}`, `{"sentences": [[word, ...], ...], "speakers": [name, ...]}` or
    `{"messages": [{"role": str, "content": str}, ...]}`.
    A dict may hold `"mentions": [[start, end], ...]`, in characters, to cluster just those, and
    `"query": [start, end]` to get only that mention's cluster. With `"chunks": [[start, end], ...]`, the result has
    each of those rewritten to stand alone, as it has each message. One document gives a dict, a list of them a list,
    and any other iterable a lazy iterator. Options go to `pipeline()`, or to a single call.

    Args:
        singletons: Keeps mentions that join no cluster.
        scheme: Whose idea of a mention holds; one of the model's `config.schemes`, by default the first.
        names: Known entities, as `{"Ana Lind": ["Annie"]}`. Each is one cluster, which its key stands for.
        resolve: Adds the text with names in the place of pronouns.
        chunks: `"sentences"` adds each sentence as a chunk, for documents that bring no chunks of their own.
        min_score: The score that a replacement needs.
        speech: Adds each quotation and turn, with the cluster of its speaker.
        language: The text's language, in the place of a guess.
        runtime: `"onnx"`, the default where that can run, or `"torch"`.
        cross_document: Takes a list as one collection, whose results share their clusters' ids.
        cross_document_model: The event model that proposes further merges in a collection: a name, or a pipeline.
        batch_size: Documents at a time.
        max_characters: The length past which a document is refused.

    Example:
        >>> import anaphor
        >>> from transformers import pipeline
        >>> coref = pipeline("coreference")
        >>> coref("Marta lost her key.", resolve=True)["resolved_text"]
        "Marta lost Marta's key."
    """

    model: EntityCorefModel

    def __init__(self, model: EntityCorefModel, *args: Any, **kwargs: Any) -> None:
        if kwargs.get("device") is None and _is_for_a_macs_cpu(model, kwargs.get("runtime")):
            kwargs["device"] = "cpu"
        super().__init__(model, *args, **kwargs)
        self._resolver_class = RESOLVERS[self.model.config.resolver_class]
        self.featurizer = self._resolver_class.featurizer_class.of_model(self.tokenizer, self.model.config)
        self._event_models = EventModels()
        self._runtimes = StartedRuntimes()

    def _check_runtime(self, name: str | None) -> None:
        runtime_class(name, self.model)

    def _runtime(self, given: str | Runtime | None) -> Runtime:
        return self._runtimes.get(given, self.model)

    def _event_linker(self, given: str | Pipeline | None) -> "CollectionLinker | None":
        events = self._event_models.get(given, like=self.model)
        return None if events is None else events.linker


def _is_for_a_macs_cpu(model: EntityCorefModel, runtime: object) -> bool:
    """transformers would move it to MPS, where ONNX Runtime cannot run it."""
    is_free = isinstance(model, EntityCorefModel) and getattr(model, "hf_device_map", None) is None
    wants_onnx = is_free and runtime in (None, "onnx")
    return wants_onnx and torch.backends.mps.is_available() and not RUNTIMES["onnx"].obstacle(model)
