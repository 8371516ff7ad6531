"""The small form of a model: a PEFT LoRA adapter and the heads, in half precision or int8, over a named encoder."""

from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, cast

from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from ..configuration.base import AnaphorConfig
from ..configuration.errors import AnaphorError, first_line
from ..modeling.base import AnaphorModel
from ..modeling.damage import reading_weights, refuse_missing, refuse_resized, refuse_unplaced
from ..modeling.int8 import dequantize, quantize
from ..pipelines.families import class_named
from . import HEADS, LORA
from .pins import PinnedEncoder

if TYPE_CHECKING:
    from peft import LoraConfig, PeftModel

_SMALLEST_MATRIX = 2**11  # that is rounded to int8; an adapter is made of small ones


def save_adapter(model: AnaphorModel, encoder: PinnedEncoder, folder: Path, in_int8: bool = False) -> None:
    """`model.encoder` is a PEFT model over `encoder`."""
    from peft import get_peft_model_state_dict  # slow to import, and inference does not need it

    settings = deepcopy(cast("PeftModel", model.encoder).peft_config["default"])
    settings.base_model_name_or_path = encoder.name
    settings.revision = encoder.revision
    settings.save_pretrained(str(folder))
    lora = get_peft_model_state_dict(model.encoder, save_embedding_layers=False)
    for file_name, state in {LORA: lora, HEADS: _heads(model)}.items():
        stored = quantize(state, _SMALLEST_MATRIX) if in_int8 else dict(state)
        stored |= {name: tensor.half() for name, tensor in stored.items() if name in state}  # a scale may be too small
        save_file({name: tensor.cpu() for name, tensor in stored.items()}, folder / file_name)
    model.config.architectures = [type(model).__name__]
    model.config.to_json_file(folder / "config.json")


def merge_adapter(folder: Path) -> AnaphorModel:
    """A normal model, in float32."""
    config = AnaphorConfig.of_checkpoint(str(folder))
    model = class_of(config)._from_config(config)
    model.load_state_dict(_read_whole(folder / HEADS, _heads(model)), strict=False)
    attach_adapter(model, folder)
    model.encoder = cast("PeftModel", model.encoder).merge_and_unload()
    return model.eval()


def class_of(config: AnaphorConfig) -> type[AnaphorModel]:
    """The class that a checkpoint was saved from."""
    names = [name for name in config.architectures or [] if name in config.model_classes.values()]
    return class_named(names[0] if names else config.model_classes["AutoModel"])


def lora_config(folder: Path) -> "LoraConfig":
    from peft import LoraConfig

    for name in ("adapter_config.json", LORA):  # PEFT would look for a missing one on the Hub
        if not (folder / name).is_file():
            raise AnaphorError(f"{folder}: the adapter has no {name}")
    try:
        return LoraConfig.from_pretrained(str(folder))
    except (TypeError, ValueError) as error:
        raise AnaphorError(f"{folder}: cannot merge the adapter: {first_line(error)}") from None


def encoder_of(folder: Path) -> PinnedEncoder:
    settings = lora_config(folder)
    return PinnedEncoder(str(settings.base_model_name_or_path), settings.revision)


def attach_adapter(model: AnaphorModel, folder: Path) -> None:
    """Makes the model's encoder a PEFT model: the adapter over its own encoder."""
    from peft import get_peft_model, get_peft_model_state_dict, set_peft_model_state_dict

    settings = lora_config(folder)
    settings.inference_mode = False
    settings.base_model_name_or_path = None  # or PEFT warns that the model's own encoder has no name
    encoder = encoder_of(folder)
    try:
        encoder.load_into(model)
        model.encoder = get_peft_model(model.encoder, settings)  # type: ignore[assignment]
    except (RuntimeError, ValueError) as error:
        raise AnaphorError(f"{folder}: cannot merge the adapter: {first_line(error)}") from None
    needed = get_peft_model_state_dict(model.encoder, save_embedding_layers=False)
    set_peft_model_state_dict(model.encoder, _read_whole(folder / LORA, needed))


def _heads(model: nn.Module) -> dict[str, Tensor]:
    return {name: tensor for name, tensor in model.state_dict().items() if not name.startswith("encoder.")}


def _read_whole(path: Path, needed: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """PEFT would only warn of a tensor that is missing."""
    if not path.is_file():
        raise AnaphorError(f"{path.parent}: the adapter has no {path.name}")
    with reading_weights(path):
        stored = dequantize(load_file(path))
    refuse_missing(path, needed.keys() - stored.keys())
    refuse_unplaced(path, stored.keys() - needed.keys())
    refuse_resized(path, [name for name, tensor in needed.items() if stored[name].shape != tensor.shape])
    return stored
