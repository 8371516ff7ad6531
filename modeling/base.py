"""What every family's model shares: a wrapped encoder, and how it is started, loaded, saved and pushed."""

import math
import os
import zlib
from pathlib import Path
from typing import Any, Self

import torch
from torch import nn
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers import initialization as init

from ..configuration.base import AnaphorConfig
from ..configuration.companions import encoder_companions, read_companions, write_companions
from ..configuration.errors import AnaphorError
from ..configuration.hub import pop_push, push_saved
from .int8 import register_int8


class AnaphorModel(PreTrainedModel):
    """A model with heads over any `AutoModel` encoder."""

    config: Any
    config_class: Any
    base_model_prefix = "anaphor"
    main_input_name = "batch"
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        register_int8(cls.config_class.model_type)

    def __init__(self, config: AnaphorConfig) -> None:
        config.check()  # `from_pretrained` sets its keyword arguments after the config is made
        super().__init__(config)
        self.encoder = _without_pooler(AutoModel.from_config(config.encoder_config))
        _check_window(self.encoder, config.window_size)
        self._companions: dict[str, bytes] = {}
        self._checksum_when_loaded: int | None = None

    @classmethod
    def from_encoder(cls, name_or_path: str | os.PathLike, **settings: Any) -> Self:
        """A pretrained encoder under untrained heads. `settings` are config fields."""
        cls.config_class.check_settings(settings)
        encoder_config = AutoConfig.from_pretrained(name_or_path, trust_remote_code=False)
        if isinstance(encoder_config, AnaphorConfig):
            if not encoder_config.serves_as_encoder:
                raise AnaphorError(f"{name_or_path} is a trained anaphor model, not a bare encoder")
            encoder_config = encoder_config.encoder_config
        encoder_config.update(settings.pop("encoder_config", {}))
        encoder_config.dtype, encoder_config.name_or_path = torch.float32, ""  # a local path must not be published
        settings.setdefault("encoder_name", None if Path(name_or_path).exists() else str(name_or_path))
        model = cls(cls.config_class(encoder_config=encoder_config, **settings))
        model._load_encoder(name_or_path)
        return model

    def _load_encoder(self, name_or_path: str | os.PathLike) -> None:
        encoder = AutoModel.from_pretrained(name_or_path, dtype=torch.float32, trust_remote_code=False)
        encoder = encoder.encoder if isinstance(encoder, AnaphorModel) else _without_pooler(encoder)
        own = self.encoder.state_dict()  # it may have only the lowest layers
        self.encoder.load_state_dict({name: tensor for name, tensor in encoder.state_dict().items() if name in own})
        self._companions = encoder_companions(name_or_path)

    @classmethod
    def from_pretrained(cls, pretrained_model_name_or_path: Any, *args: Any, **kwargs: Any) -> Any:
        loaded: Any = super().from_pretrained(pretrained_model_name_or_path, *args, **kwargs)
        model = loaded[0] if isinstance(loaded, tuple) else loaded  # with `output_loading_info`
        if pretrained_model_name_or_path is not None:
            model._companions = read_companions(pretrained_model_name_or_path, kwargs)
            model._checksum_when_loaded = checksum(model)
        return loaded

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None:  # type: ignore[override]
        """Writes a whole checkpoint: weights, config, code, tokenizer and card."""
        folder = Path(save_directory)
        if folder.is_file():
            raise AnaphorError(f"{folder} is a file, not a folder")
        push = pop_push(folder, kwargs)
        # The original format of an int8 checkpoint would need the weights rounded again.
        super().save_pretrained(folder, **{**kwargs, "save_original_format": False})
        if not kwargs.get("is_main_process", True):
            return
        same_weights = kwargs.get("state_dict") is None and checksum(self) == self._checksum_when_loaded
        write_companions(folder, self._companions, same_weights)
        push()

    def push_to_hub(self, repo_id: str, **options: Any) -> Any:
        """Uploads weights, tokenizer, code and card. Takes `private`, `revision`, `token` and the like."""
        return push_saved(self, repo_id, **options)

    @classmethod
    def register_for_auto_class(cls, auto_class: Any = "AutoModel") -> None:
        """Does nothing: the config writes the remote code."""

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        for name, parameter in module.named_parameters(recurse=False):
            if name not in ("weight", "bias", "in_proj_weight"):  # the heads' bare parameters all start at zero
                init.zeros_(parameter)


def checksum(*modules: nn.Module) -> int:
    total = 0
    for parameter in (each for module in modules for each in module.parameters() if not each.is_meta):
        total = zlib.crc32(parameter.detach().cpu().flatten().view(torch.uint8).numpy().data, total)
    return total


def _without_pooler(encoder: Any) -> Any:
    """Only token vectors are used, so a sentence pooler would be dead weight."""
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    return encoder


def _check_window(encoder: Any, window_size: int) -> None:
    # RoBERTa and its kin count positions from after their padding index.
    unused = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    limit = getattr(encoder.config, "max_position_embeddings", math.inf) - unused
    if not 16 <= window_size <= limit:
        raise AnaphorError(f"window_size is {window_size}, but must be from 16 to this encoder's {limit} tokens")
