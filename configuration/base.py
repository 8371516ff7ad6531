"""What every family's config shares: an encoder, a format version and remote code."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import field, fields
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple, Self, get_args, get_origin

from huggingface_hub import CommitInfo
from transformers import CONFIG_MAPPING, AutoConfig, PreTrainedConfig

from .errors import AnaphorError, first_line, unknown_name
from .storage import storage

FORMAT_VERSION = 1
CODE_MODULE = "modeling_anaphor"  # the one file of code that a checkpoint carries


class Need(NamedTuple):
    """Where the field `name` has one of `values`, the field `other` must have one of `other_values`."""

    name: str
    values: Sequence[object]
    other: str
    other_values: Sequence[object]
    reason: str


class AnaphorConfig(PreTrainedConfig):
    """Wraps the config of any `AutoModel` encoder."""

    sub_configs: ClassVar[dict[str, type]] = {"encoder_config": AutoConfig}
    # A family names its classes, which `pipelines/families.py` must import.
    model_classes: ClassVar[dict[str, str]] = {}  # by Auto class
    pipeline_classes: ClassVar[dict[str, str]] = {}  # by task
    pipeline_model: ClassVar[str] = "AutoModel"  # the Auto class that they load
    resolver_class: ClassVar[str | None] = None  # where families share a pipeline: this one's own part of it
    serves_as_encoder: ClassVar[bool] = False  # whether other models may start from this one's
    needs: ClassVar[list[Need]] = []

    encoder_config: PreTrainedConfig = None  # type: ignore[assignment]  # None, or a dict, is made into a config
    encoder_name: str | None = None  # on the Hub, if it came from there
    format_version: int = FORMAT_VERSION
    languages: list[str] = field(default_factory=list)  # the ISO 639 codes of those that it reads; with none, any
    window_size: int = 256  # tokens that the encoder reads at once, special ones included

    def __post_init__(self, **kwargs: Any) -> None:
        if isinstance(self.format_version, int) and self.format_version > FORMAT_VERSION:
            raise AnaphorError(
                f"this checkpoint has format version {self.format_version}, and this code reads up to "
                f"{FORMAT_VERSION}: upgrade anaphor"
            )
        self.check()
        if self.encoder_config is None:
            self.encoder_config = AutoConfig.for_model("bert")
        elif isinstance(self.encoder_config, Mapping):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        if "custom_pipelines" in kwargs:
            kwargs["custom_pipelines"] = storage().custom_pipelines(kwargs["custom_pipelines"])
        super().__post_init__(**kwargs)

    @classmethod
    def of_checkpoint(cls, name_or_path: str) -> Self:
        """The config of a folder or Hub repo, or one line on why it is not a model of this kind."""
        try:
            model_type = str(PreTrainedConfig.get_config_dict(name_or_path)[0].get("model_type"))
            if model_type.startswith("anaphor-") and model_type not in CONFIG_MAPPING:
                raise AnaphorError(f"this code has no {model_type} model: upgrade anaphor")
            config = AutoConfig.from_pretrained(name_or_path, trust_remote_code=False)
        except (OSError, TypeError, ValueError) as error:
            raise AnaphorError(f"{name_or_path}: cannot load the model: {first_line(error)}") from None
        if not isinstance(config, cls):
            raise AnaphorError(f"{name_or_path}: a {config.model_type} model, not a trained anaphor model")
        return config

    def check(self) -> None:
        self.check_settings({name: getattr(self, name) for name in self._field_types()})
        for name, values, other, needed, reason in self.needs:
            if getattr(self, name) in values and getattr(self, other) not in needed:
                raise AnaphorError(
                    f"with {name} {getattr(self, name)}, {other} must be {' or '.join(map(str, needed))}: {reason}"
                )

    @classmethod
    def check_settings(cls, settings: Mapping[str, Any]) -> None:
        """Refuses an unknown field or method, and a number that cannot work.

        `huggingface_hub.dataclasses.strict` would refuse a whole number for a float, which stored configs hold.
        """
        types = cls._field_types()
        for name, value in settings.items():
            if name not in types:
                raise unknown_name("config field", name, types)
            kind = types[name]
            if get_origin(kind) is Literal and value not in get_args(kind):
                raise unknown_name(name, value, get_args(kind))
            is_count = kind is int or (kind == int | None and value is not None)
            if is_count and not (isinstance(value, int) and value > 0):
                raise AnaphorError(f"{name} must be a whole number above 0, not {value!r}")
            if kind is bool and not isinstance(value, bool):
                raise AnaphorError(f"{name} must be true or false, not {value!r}")
            if kind is float and not (isinstance(value, int | float) and value >= 0):
                raise AnaphorError(f"{name} must be a number from 0, not {value!r}")
            for container in (list, dict):
                if get_origin(kind) is container and not isinstance(value, container):
                    raise AnaphorError(f"{name} must be a {container.__name__}, not {value!r}")
        for code in settings.get("languages", []):
            if not (isinstance(code, str) and re.fullmatch("[a-z]{2,3}", code)):
                raise AnaphorError(f'languages must be ISO 639 codes in quotes, such as "en" or "no", not {code!r}')

    @classmethod
    def _field_types(cls) -> dict[str, object]:
        stock = {each.name for each in fields(PreTrainedConfig)}
        return {each.name: each.type for each in fields(cls) if each.name not in stock}

    def get_text_config(self, decoder: bool | None = None, encoder: bool | None = None) -> PreTrainedConfig:
        return self.encoder_config

    def save_pretrained(self, save_directory: str | os.PathLike, push_to_hub: bool = False, **kwargs: Any) -> None:
        """Writes `config.json` and the code that it names. Every save and push of a model passes through here."""
        options = kwargs | {"push_to_hub": push_to_hub}
        push = storage().pop_push(self, save_directory, options)
        classes = {"AutoConfig": type(self).__name__, **self.model_classes}
        self.auto_map = {auto_class: f"{CODE_MODULE}.{name}" for auto_class, name in classes.items()}
        self.custom_pipelines = storage().custom_pipelines(
            {
                task: {"impl": f"{CODE_MODULE}.{name}", "pt": [self.pipeline_model]}
                for task, name in self.pipeline_classes.items()
            }
        )
        super().save_pretrained(save_directory, **options)
        storage().write_code(self, Path(save_directory))
        push()

    def push_to_hub(self, repo_id: str, **options: Any) -> CommitInfo:
        """Uploads `config.json` and the code. Takes the options of a model's `push_to_hub`."""
        return storage().push(self, repo_id, **options)

    @classmethod
    def register_for_auto_class(cls, auto_class: str | type = "AutoConfig") -> None:
        """Does nothing, as `save_pretrained` always writes the code. The stock copier cannot follow a package."""
