"""The small form of a model: a PEFT LoRA adapter and the heads, in half precision, over a named encoder."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ..configuration.base import AnaphorConfig
from ..configuration.errors import AnaphorError, first_line
from ..pipelines import remote

HEADS = "heads.safetensors"
_LORA = "adapter_model.safetensors"


def save_adapter(model: Any, encoder: str, folder: Path) -> None:
    """`model.encoder` is a PEFT model over `encoder`."""
    from peft import get_peft_model_state_dict  # slow to import, and inference does not need it

    settings = deepcopy(model.encoder.peft_config["default"])
    settings.base_model_name_or_path = encoder
    settings.save_pretrained(str(folder))
    lora = get_peft_model_state_dict(model.encoder, save_embedding_layers=False)
    heads = {name: tensor for name, tensor in model.state_dict().items() if not name.startswith("encoder.")}
    for file_name, state in {_LORA: lora, HEADS: heads}.items():
        save_file({name: tensor.half().cpu() for name, tensor in state.items()}, folder / file_name)
    model.config.architectures = [type(model).__name__]
    model.config.to_json_file(folder / "config.json")


def merge_adapter(folder: Path) -> Any:
    """A normal model, in float32."""
    config = AnaphorConfig.of_checkpoint(str(folder))
    model = class_of(config)._from_config(config)
    attach_adapter(model, folder, with_heads=True)
    model.encoder = model.encoder.merge_and_unload()
    return model.eval()


def class_of(config: AnaphorConfig) -> Any:
    """The class that a checkpoint was saved from."""
    names = [name for name in config.architectures or [] if name in config.model_classes.values()]
    return getattr(remote, names[0] if names else config.model_classes["AutoModel"])


def lora_config(folder: Path) -> Any:
    from peft import LoraConfig

    for name in ("adapter_config.json", _LORA):  # PEFT would look for a missing one on the Hub
        if not (folder / name).is_file():
            raise AnaphorError(f"{folder}: the adapter has no {name}")
    try:
        return LoraConfig.from_pretrained(str(folder))
    except ValueError as error:
        raise AnaphorError(f"{folder}: cannot merge the adapter: {first_line(error)}") from None


def attach_adapter(model: Any, folder: Path, with_heads: bool = False) -> None:
    """Makes the model's encoder a PEFT model: the adapter over its own encoder."""
    from peft import PeftModel

    encoder = lora_config(folder).base_model_name_or_path
    try:
        _load_encoder(model, str(encoder))
        if with_heads:
            model.load_state_dict(model.encoder.state_dict(prefix="encoder.") | load_file(folder / HEADS))
        model.encoder = PeftModel.from_pretrained(model.encoder, str(folder), torch_device="cpu", is_trainable=True)
    except (RuntimeError, SafetensorError, ValueError) as error:
        raise AnaphorError(f"{folder}: cannot merge the adapter: {first_line(error)}") from None


def _load_encoder(model: Any, encoder: str) -> None:
    if Path(encoder).is_absolute() and not Path(encoder).is_dir():
        raise AnaphorError(f"it was trained over the encoder in {encoder}, which is gone")
    try:
        model._load_encoder(encoder)
    except OSError as error:
        raise AnaphorError(
            f"it needs the encoder {encoder}; try `hf download {encoder}` ({first_line(error)})"
        ) from None
