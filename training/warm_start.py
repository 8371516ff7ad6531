"""Gives a new model what a trained one has learned, though they be of different families."""

from typing import Any

import torch
from peft.tuners.lora import LoraLayer
from transformers import AutoModel

from ..checkpoints import locate
from ..configuration.base import AnaphorConfig
from ..configuration.entities import EntityCorefConfig
from ..configuration.errors import AnaphorError
from ..configuration.events import EventCorefConfig


@torch.no_grad()
def warm_start(model: Any, name: str) -> None:
    """Takes the encoder, and the parts that find mentions if they are of the same kind and size. All else stays new."""
    configs = model.config, AnaphorConfig.of_checkpoint(locate(name))
    if not any(all(isinstance(each, kind) for each in configs) for kind in (EntityCorefConfig, EventCorefConfig)):
        raise AnaphorError(f"a warm start from {name} needs both models to be of entity coreference, or of events")
    trained = AutoModel.from_pretrained(locate(name), dtype=torch.float32, trust_remote_code=False)
    if _identity(trained) != _identity(model):
        raise AnaphorError(f"{name} has another encoder, so it cannot give a warm start")
    if hasattr(model.encoder, "peft_config"):
        _fit_adapters(model.encoder.get_base_model(), trained.encoder)
    else:
        model.encoder.load_state_dict(trained.encoder.state_dict())
    shared = min(model.reader.mark_count, trained.reader.mark_count)  # a family's own marks come last
    model.reader.mark_embeddings[:shared] = trained.reader.mark_embeddings[:shared]
    fields = ("mention_detector", "head_size", "max_mention_width")
    if all(getattr(model.config, field) == getattr(trained.config, field) for field in fields):
        own, theirs = _detectors(model), _detectors(trained)
        for key in own.keys() & theirs.keys():
            own[key].load_state_dict(theirs[key].state_dict())


def _detectors(model: Any) -> dict[str, Any]:
    if isinstance(model.config, EntityCorefConfig):
        return {scheme: model._head(scheme).detector for scheme in model.config.schemes}
    # A classifier of attributes fits only the same values.
    return {
        f"{model.config.trigger_labels}" if name == "attributes" else name: part
        for name, part in model.finder.named_children()
    }


def _identity(model: Any) -> list[Any]:
    """An encoder from a folder has no name, so its kind and sizes count too."""
    fields = ("model_type", "vocab_size", "hidden_size", "num_hidden_layers")
    return [model.config.encoder_name, *(getattr(model.config.encoder_config, field, None) for field in fields)]


def _fit_adapters(encoder: Any, trained: Any) -> None:
    """Each adapter becomes the closest one of its rank to the change that training made (Eckart and Young 1936)."""
    layers: dict[str, Any] = {name: each for name, each in encoder.named_modules() if isinstance(each, LoraLayer)}
    for name, layer in layers.items():
        change = trained.get_submodule(name).weight - layer.get_base_layer().weight  # [outputs, inputs]
        left, sizes, right = torch.linalg.svd(change, full_matrices=False)
        rank = min(layer.r["default"], len(sizes))
        layer.get_parameter("lora_A.default.weight")[:rank] = right[:rank]
        layer.get_parameter("lora_B.default.weight")[:, :rank] = (
            left[:, :rank] * sizes[:rank] / layer.scaling["default"]
        )
