"""Loads the event model that proposes merges of a collection's entities, for `cross_document=True`.

It is loaded through `pipeline()`, so that the remote code of an entity model need not carry the event code.
Remote code therefore runs the code of the event checkpoint that the user names. The package never does.
"""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, cast

from transformers import Pipeline, PreTrainedConfig, PreTrainedModel, pipeline

from ..configuration.base import CODE_MODULE
from ..configuration.errors import AnaphorError

if TYPE_CHECKING:
    from .events import EventCoreferencePipeline

_EVENT_TASK = "event-coreference"
_EVENT_MODEL_TYPE = "anaphor-event"


class EventModels:
    """The event pipelines that one coreference pipeline has asked for, each loaded once."""

    _locate: ClassVar[Callable[[str | None], str] | None] = None

    def __init__(self) -> None:
        self._loaded: dict[str | None, EventCoreferencePipeline] = {}

    @classmethod
    def use_installed_code(cls, locate: Callable[[str | None], str]) -> None:
        """The package calls this, and remote code does not. `locate` knows the shipped names, and the default."""
        cls._locate = locate

    def get(
        self, given: str | os.PathLike | Pipeline | None, like: PreTrainedModel
    ) -> "EventCoreferencePipeline | None":
        """The pipeline that the option `cross_document_model` means, on the device and in the dtype of `like`.

        Remote code has no default.
        """
        if given is None and EventModels._locate is None:
            return None
        if isinstance(given, Pipeline):
            _check_model_type(given.model.config.model_type, "the given pipeline's")
            return cast("EventCoreferencePipeline", given)
        name = None if given is None else str(given)
        if name not in self._loaded:
            self._loaded[name] = self._load(name, like)
        return self._loaded[name]

    @classmethod
    def _load(cls, name: str | None, like: PreTrainedModel) -> "EventCoreferencePipeline":
        source = str(name) if cls._locate is None else cls._locate(name)
        settings, _ = PreTrainedConfig.get_config_dict(source)
        _check_model_type(settings.get("model_type"), source)
        is_remote_code = cls._locate is None
        if is_remote_code and not settings.get("auto_map", {}).get("AutoModel", "").startswith(f"{CODE_MODULE}."):
            raise AnaphorError(
                f"{source} has the code of anaphor 0.1, which this model cannot call; after `import anaphor`, run "
                f"`AutoModel.from_pretrained({source!r}).save_pretrained(folder)` and name that folder"
            )
        return pipeline(  # type: ignore[call-overload]
            _EVENT_TASK, model=source, device=like.device, dtype=like.dtype, trust_remote_code=is_remote_code
        )


def _check_model_type(model_type: str | None, source: str) -> None:
    if model_type != _EVENT_MODEL_TYPE:
        raise AnaphorError(f"cross_document_model must be an event model, and {source} is a {model_type} model")
