"""Which weights learn, and how fast: the whole encoder, LoRA adapters on it, or the heads alone."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor, nn

from ..modeling.base import AnaphorModel
from .recipe import Recipe, Stage


def add_lora(model: AnaphorModel, rank: int, top_layers: int | None = None) -> None:
    """On each linear layer of the encoder, or of its highest layers alone."""
    targets = "all-linear" if top_layers is None else _linear_names(model, top_layers)
    settings = LoraConfig(r=rank, lora_alpha=2 * rank, target_modules=targets)
    model.register_module("encoder", get_peft_model(model.encoder, settings))


def _linear_names(model: AnaphorModel, top_layers: int) -> str:
    """As one pattern. A name holds the number of its layer, as `encoder.layer.3.output.dense` does."""
    depth = model.config.encoder_config.num_hidden_layers
    numbers = "|".join(map(str, range(max(0, depth - top_layers), depth)))
    linear = [name for name, module in model.encoder.named_modules() if isinstance(module, nn.Linear)]
    parts = {found[1] for name in linear if (found := re.search(r"\.\d+\.(.+)", name))}
    return rf".*\.({numbers})\.({'|'.join(map(re.escape, sorted(parts)))})"


def build_optimizer(model: AnaphorModel, recipe: Recipe, stage: Stage) -> torch.optim.Optimizer:
    """Sets which parameters need gradients. Each group's `peak_lr` is what the schedule scales."""
    for name, parameter in model.encoder.named_parameters():
        parameter.requires_grad_(stage.freeze != "encoder" and (not recipe.lora_rank or "lora_" in name))
    if stage.freeze == "embeddings":
        model.get_input_embeddings().requires_grad_(False)
    if reader := getattr(model, "reader", None):
        # It adds to the encoder's input, so its gradient would have to pass through the layers without adapters too.
        reader.requires_grad_(stage.freeze != "encoder" and not recipe.lora_layers)
    encoder_rate = stage.lora_learning_rate if recipe.lora_rank else stage.encoder_learning_rate
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            rate = encoder_rate if name.startswith("encoder.") else stage.head_learning_rate
            if recipe.rehearses and not name.startswith("scheme_heads."):
                rate *= recipe.shared_rate
            decay = stage.weight_decay if parameter.ndim > 1 else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": group, "peak_lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()],
        fused=model.device.type in ("cpu", "cuda"),
    )


@contextmanager
def mixed_with_start(model: AnaphorModel, share: float) -> Iterator[None]:
    """Afterwards, each weight goes this share of the way back. Such a mean often beats both of its ends."""
    start = {name: weight.detach().cpu().clone() for name, weight in model.named_parameters()} if share else {}
    yield
    for name, before in start.items():
        weight = model.get_parameter(name).detach()
        weight.lerp_(before.to(weight.device), share)


def set_learning_rates(optimizer: torch.optim.Optimizer, stage: Stage, done: float) -> None:
    """A linear rise, then a linear fall. `done` is the share of the stage, since epochs differ in length."""
    factor = done / stage.warmup if done < stage.warmup else (1 - done) / (1 - stage.warmup)
    for group in optimizer.param_groups:
        group["lr"] = group["peak_lr"] * factor
