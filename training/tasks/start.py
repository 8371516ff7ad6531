"""Loads what a run starts from: a trained model, or a bare encoder under new heads."""

from pathlib import Path
from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedTokenizerBase

from ...checkpoints import is_adapter, locate
from ...configuration.base import AnaphorConfig
from ...configuration.errors import AnaphorError, unknown_name
from ...pipelines.saving.tokenizer_and_card import check_tokenizer, read_encoder_tokenizer
from ..recipe import Recipe
from .base import Model

_LAYERS = "num_hidden_layers"


def load_start(
    model_class: type[Model], recipe: Recipe, settings: dict[str, Any]
) -> tuple[Model, PreTrainedTokenizerBase]:
    """The model, in float32, and its tokenizer. `settings` are config fields."""
    start = locate(recipe.model) if recipe.model else _folder_or_id(str(recipe.encoder))
    tokenizer_source = _folder_or_id(recipe.tokenizer) if recipe.tokenizer else start
    encoder_config = AutoConfig.from_pretrained(start, trust_remote_code=False).get_text_config()
    changes = settings.get("encoder_config", {})
    _check_encoder_settings(changes, encoder_config)
    if depth := _lowest_layers(recipe, changes, encoder_config):
        settings = settings | {"encoder_config": depth | changes}
    if recipe.model:
        # Asked to raise, transformers would only point to a report that is not shown.
        options = {"dtype": torch.float32, "ignore_mismatched_sizes": True}
        model, loading = model_class.from_pretrained(start, output_loading_info=True, **options, **settings)
        if resized := sorted(name for name, *_ in loading["mismatched_keys"]):
            raise AnaphorError(f"`config` changes the size of {recipe.model}'s trained weights, such as {resized[0]}")
        return model, AutoTokenizer.from_pretrained(start, trust_remote_code=False)
    tokenizer = AutoTokenizer.from_pretrained(tokenizer_source, trust_remote_code=False)
    check_tokenizer(tokenizer, "name one with --tokenizer")
    if recipe.tokenizer and len(tokenizer) > encoder_config.vocab_size:
        raise AnaphorError(f"the tokenizer has {len(tokenizer)} tokens, and the encoder {encoder_config.vocab_size}")
    model = model_class.from_encoder(start, **settings)
    if recipe.tokenizer:
        model.tokenizer_and_card = read_encoder_tokenizer(tokenizer_source)
    return model, tokenizer


def _folder_or_id(name: str) -> str:
    if is_adapter(name):
        return locate(name)
    if not name.startswith((".", "/", "~")):
        return name
    if not (path := Path(name).expanduser()).is_dir():
        raise AnaphorError(f"{name}: no such folder")
    return str(path)


def _lowest_layers(recipe: Recipe, changes: dict[str, Any], encoder_config: PreTrainedConfig) -> dict[str, Any]:
    """The settings that keep only the lowest layers: as many as the recipe asks for, or as its warm start has."""
    available = getattr(encoder_config, _LAYERS, 0)
    wanted = changes.get(_LAYERS)
    if _LAYERS in changes and not (type(wanted) is int and 0 < wanted <= available):
        raise AnaphorError(f"{_LAYERS} must be from 1 to the encoder's {available}, not {wanted!r}")
    if not wanted and recipe.warm_start:
        wanted = getattr(AnaphorConfig.of_checkpoint(locate(recipe.warm_start)).encoder_config, _LAYERS, None)
    if not wanted or wanted >= available:
        return {}
    kinds = getattr(encoder_config, "layer_types", None)  # ModernBERT lists each layer's attention
    return {_LAYERS: wanted} | ({"layer_types": kinds[:wanted]} if kinds else {})


def _check_encoder_settings(changes: object, encoder_config: PreTrainedConfig) -> None:
    """transformers ignores a setting that it does not know."""
    if not isinstance(changes, dict):
        raise AnaphorError(f"encoder_config must be a mapping, not {changes!r}")
    for name in changes:
        if not hasattr(encoder_config, name):
            raise unknown_name("encoder_config field", name, encoder_config.to_dict())
