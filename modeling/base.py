"""What every family's model shares: a wrapped encoder, and how it is started, loaded and saved."""

import os
from typing import Any, Self

import torch
from torch import nn
from transformers import AutoConfig, AutoModel, PreTrainedModel
from transformers import initialization as init

from ..configuration.base import AnaphorConfig


class AnaphorModel(PreTrainedModel):
    """A model with heads over any `AutoModel` encoder."""

    base_model_prefix = "anaphor"
    main_input_name = "batch"
    supports_gradient_checkpointing = True
    _supports_sdpa = True

    def __init__(self, config: AnaphorConfig) -> None:
        super().__init__(config)
        self.encoder = _without_pooler(AutoModel.from_config(config.encoder_config))

    @classmethod
    def from_encoder(cls, name_or_path: str | os.PathLike, **settings: Any) -> Self:
        """A pretrained encoder under untrained heads. `settings` are config fields."""
        encoder_config = AutoConfig.from_pretrained(name_or_path, **settings.pop("encoder_config", {}))
        encoder_config.dtype = torch.float32
        model = cls(cls.config_class(encoder_config=encoder_config, **settings))
        encoder = AutoModel.from_pretrained(name_or_path, config=encoder_config, dtype=torch.float32)
        model.encoder.load_state_dict(_without_pooler(encoder).state_dict())
        return model

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        super()._init_weights(module)
        for name, parameter in module.named_parameters(recurse=False):
            if name not in ("weight", "bias"):  # the heads' bare parameters all start at zero
                init.zeros_(parameter)


def _without_pooler(encoder: Any) -> Any:
    """Only token vectors are used, so a sentence pooler would be dead weight."""
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    return encoder
