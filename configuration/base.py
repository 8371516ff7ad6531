"""What every family's config shares: an encoder, a format version and remote code."""

import os
from collections.abc import Mapping
from typing import Any, ClassVar, Literal, get_args, get_origin, get_type_hints

from transformers import AutoConfig, PreTrainedConfig

from .errors import AnaphorError

FORMAT_VERSION = 1


class AnaphorConfig(PreTrainedConfig):
    """Wraps the config of any `AutoModel` encoder."""

    sub_configs: ClassVar[dict[str, Any]] = {"encoder_config": AutoConfig}

    encoder_config: Any = None
    format_version: int = FORMAT_VERSION
    window_size: int = 256  # tokens that the encoder reads at once, special ones included

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise AnaphorError(
                f"this checkpoint has format version {self.format_version}, and this anaphor reads up to "
                f"{FORMAT_VERSION}: upgrade anaphor"
            )
        if self.encoder_config is None:
            self.encoder_config = AutoConfig.for_model("bert")
        elif isinstance(self.encoder_config, Mapping):
            self.encoder_config = AutoConfig.for_model(**self.encoder_config)
        super().__post_init__(**kwargs)

    def get_text_config(self, decoder: bool | None = None, encoder: bool | None = None) -> PreTrainedConfig:
        return self.encoder_config

    @classmethod
    def check_settings(cls, settings: Mapping[str, Any]) -> None:
        pass
