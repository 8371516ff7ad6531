"""Gives a new model what a trained one has learned, though they be of different families."""

from dataclasses import fields
from typing import Any

import torch
from peft import PeftModel
from peft.tuners.lora import LoraLayer
from torch import nn
from transformers import AutoModel

from ..checkpoints import locate
from ..configuration.base import AnaphorConfig
from ..configuration.entities import EntityCorefConfig
from ..configuration.errors import AnaphorError
from ..configuration.events import EventCorefConfig
from ..configuration.span import SpanCorefConfig
from ..modeling.base import AnaphorModel
from ..modeling.corefqa.model import CorefQAModel
from ..modeling.entities import EntityCorefModel
from ..modeling.events.model import EventCorefModel

# What a span model's config says of its data and its taggers. A run settles those anew.
_NOT_INHERITED = {"schemes", "word_tags", "entity_types", "singleton_thresholds", "score_weights"}


def first_pass_settings(name: str) -> dict[str, Any]:
    """The config fields that make CorefQA's first pass the same as a trained span model."""
    config = AnaphorConfig.of_checkpoint(locate(name))
    if not isinstance(config, SpanCorefConfig) or not getattr(config, "first_pass", True):
        raise AnaphorError(f"{name} ranks no antecedents, so it cannot give a first pass its warm start")
    names = {each.name for each in fields(SpanCorefConfig)} - {each.name for each in fields(AnaphorConfig)}
    return {name: getattr(config, name) for name in sorted(names - _NOT_INHERITED | {"window_size"})}


@torch.no_grad()
def warm_start(model: AnaphorModel, name: str) -> None:
    """Takes the encoder, and the parts that find mentions if they are of the same kind and size.

    CorefQA's first pass takes the linker too. All else stays new.
    """
    config = AnaphorConfig.of_checkpoint(locate(name))
    family = EventCorefConfig if isinstance(model, EventCorefModel) else EntityCorefConfig
    if not isinstance(model, EntityCorefModel | EventCorefModel) or not isinstance(config, family):
        raise AnaphorError(f"a warm start from {name} needs both models to be of entity coreference, or of events")
    trained = AutoModel.from_pretrained(locate(name), dtype=torch.float32, trust_remote_code=False)
    if _encoder_identity(trained) != _encoder_identity(model):
        raise AnaphorError(f"{name} has another encoder, so it cannot give a warm start")
    if isinstance(model.encoder, PeftModel):
        _fit_adapters(model.encoder.get_base_model(), trained.encoder)
    else:
        model.encoder.load_state_dict(trained.encoder.state_dict())
    shared = min(model.reader.mark_count, trained.reader.mark_count)  # a family's own marks come last
    model.reader.mark_embeddings[:shared] = trained.reader.mark_embeddings[:shared]
    deciding = ("mention_detector", "head_size", "max_mention_width", "standardizes_tokens")
    if all(getattr(model.config, field, False) == getattr(trained.config, field, False) for field in deciding):
        own = _detectors(model)
        theirs = _detectors(trained)
        for key in own.keys() & theirs.keys():
            own[key].load_state_dict(theirs[key].state_dict())
    if isinstance(model, CorefQAModel) and model.config.first_pass:
        model.linker.load_state_dict(trained.linker.state_dict())
        for scheme in set(model.config.schemes) & set(trained.config.schemes):
            model._head(scheme).embedding.copy_(trained._head(scheme).embedding)


def _detectors(model: EntityCorefModel | EventCorefModel) -> dict[str, nn.Module]:
    if isinstance(model, EntityCorefModel):
        parts: dict[str, nn.Module] = {scheme: model._head(scheme).detector for scheme in model.config.schemes}
        if standardizer := getattr(model, "standardizer", None):  # the detectors read what it gives
            parts["standardizer of tokens"] = standardizer
        if part_reader := getattr(model, "part_reader", None):
            parts["reader of tokens' parts"] = part_reader
        return parts
    # A classifier of attributes fits only the same values.
    return {
        f"{model.config.trigger_labels}" if name == "attributes" else name: part
        for name, part in model.finder.named_children()
    }


def _encoder_identity(model: AnaphorModel) -> list[object]:
    """An encoder from a folder has no name, so its kind and sizes count too."""
    deciding = ("model_type", "vocab_size", "hidden_size", "num_hidden_layers")
    return [model.config.encoder_name, *(getattr(model.config.encoder_config, field, None) for field in deciding)]


def _fit_adapters(encoder: nn.Module, trained: nn.Module) -> None:
    """Each adapter becomes the closest one of its rank to the change that training made (Eckart and Young 1936)."""
    layers: dict[str, LoraLayer] = {name: each for name, each in encoder.named_modules() if isinstance(each, LoraLayer)}
    for name, layer in layers.items():
        change = trained.get_parameter(f"{name}.weight") - layer.get_base_layer().get_parameter("weight")
        left, sizes, right = torch.linalg.svd(change, full_matrices=False)  # of [outputs, inputs]
        rank = min(layer.r["default"], len(sizes))
        scaled_left = left[:, :rank] * sizes[:rank] / layer.scaling["default"]
        layer.lora_A.get_parameter("default.weight")[:rank] = right[:rank]
        layer.lora_B.get_parameter("default.weight")[:, :rank] = scaled_left
