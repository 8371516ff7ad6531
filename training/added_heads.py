"""Opens a finished span model, and writes a head that was fitted over its encoder into its folder."""

import json
from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from transformers import AutoTokenizer

from ..checkpoints import HEADS, is_adapter, locate, stored_folder
from ..configuration.errors import AnaphorError
from ..modeling.span.model import SpanCorefModel
from ..pipelines.features.words import Featurizer
from ..pipelines.formats.files import read_text


class FinishedModel:
    def __init__(self, name: str) -> None:
        folder = stored_folder(name)
        self.weights: Path = folder / (HEADS if is_adapter(folder) else "model.safetensors")
        if not self.weights.is_file():
            raise AnaphorError(f"{self.weights}: no such file")
        self.model = SpanCorefModel.from_pretrained(locate(name), dtype=torch.float32).eval()
        tokenizer = AutoTokenizer.from_pretrained(locate(name), trust_remote_code=False)
        self.featurizer = Featurizer.of_model(tokenizer, self.model.config)

    def store(self, attribute: str, head: nn.Module, settings: Mapping[str, object]) -> None:
        """All other tensors and settings stay as they are."""
        own = {name: tensor.half() for name, tensor in head.state_dict(prefix=f"{attribute}.").items()}
        unfinished = self.weights.with_suffix(".unfinished")
        save_file(load_file(self.weights) | own, unfinished, metadata={"format": "pt"})
        unfinished.replace(self.weights)
        config = self.weights.with_name("config.json")
        updated = json.loads(read_text(config)) | dict(settings)
        config.write_text(json.dumps(updated, indent=2, sort_keys=True) + "\n", encoding="utf-8")
