"""Loads a model of another family that a pipeline works with.

It is loaded through `pipeline()`, so that the remote code of one family need not carry the other's.
Remote code therefore runs the code of the checkpoint that the user names. The package never does.
"""

import os
from collections.abc import Callable
from typing import ClassVar, Generic, Protocol, TypeVar, cast

from transformers import Pipeline, PreTrainedConfig, pipeline

from ..configuration.base import CODE_MODULE
from ..configuration.errors import AnaphorError

Companion = TypeVar("Companion", bound=Pipeline)


class Placed(Protocol):
    """Such as a model."""

    @property
    def device(self) -> object: ...

    @property
    def dtype(self) -> object: ...


class CompanionModels(Generic[Companion]):
    """The pipelines of one task that another pipeline has asked for, each loaded once."""

    option: ClassVar[str]  # by which the user names one
    task: ClassVar[str]
    kind: ClassVar[str]
    model_types: ClassVar[tuple[str, ...]]
    _locate: ClassVar[Callable[[str, str | None], str] | None] = None

    def __init__(self) -> None:
        self._loaded: dict[str | None, Companion] = {}

    @staticmethod
    def use_installed_code(locate: Callable[[str, str | None], str]) -> None:
        """The package calls this, and remote code does not. `locate` knows the shipped names, and a task's default."""
        CompanionModels._locate = locate

    def get(self, given: str | os.PathLike | Pipeline | None, like: Placed) -> Companion | None:
        """The pipeline that the option means, on the device and in the dtype of `like`. Remote code has no default."""
        if given is None and CompanionModels._locate is None:
            return None
        if isinstance(given, Pipeline):
            self._check_model_type(given.model.config.model_type, "the given pipeline's")
            return cast(Companion, given)
        name = None if given is None else str(given)
        if name not in self._loaded:
            self._loaded[name] = self._load(name, like)
        return self._loaded[name]

    def _load(self, name: str | None, like: Placed) -> Companion:
        locate = CompanionModels._locate
        source = str(name) if locate is None else locate(self.task, name)
        settings, _ = PreTrainedConfig.get_config_dict(source)
        self._check_model_type(settings.get("model_type"), source)
        is_remote_code = locate is None
        if is_remote_code and not settings.get("auto_map", {}).get("AutoModel", "").startswith(f"{CODE_MODULE}."):
            raise AnaphorError(
                f"{source} has the code of anaphor 0.1, which this model cannot call; after `import anaphor`, run "
                f"`AutoModel.from_pretrained({source!r}).save_pretrained(folder)` and name that folder"
            )
        return pipeline(  # type: ignore[call-overload]
            self.task, model=source, device=like.device, dtype=like.dtype, trust_remote_code=is_remote_code
        )

    def _check_model_type(self, model_type: str | None, source: str) -> None:
        if model_type not in self.model_types:
            raise AnaphorError(f"{self.option} must be {self.kind}, and {source} is a {model_type} model")
