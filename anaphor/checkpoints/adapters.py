"""The small form of a model: a PEFT LoRA adapter and the heads, in half precision, over a named encoder."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from ..configuration.base import AnaphorConfig
from ..configuration.errors import AnaphorError, first_line

HEADS = "heads.safetensors"
_LORA = "adapter_model.safetensors"


def save_adapter(model: Any, encoder: str, folder: Path) -> None:
    """`model.encoder` is a PEFT model over `encoder`."""
    from peft import get_peft_model_state_dict  # slow to import, and inference does not need it

    lora_config = deepcopy(model.encoder.peft_config["default"])
    lora_config.base_model_name_or_path = encoder
    lora_config.save_pretrained(str(folder))
    lora = get_peft_model_state_dict(model.encoder, save_embedding_layers=False)
    heads = {name: tensor for name, tensor in model.state_dict().items() if not name.startswith("encoder.")}
    for file_name, state in {_LORA: lora, HEADS: heads}.items():
        save_file({name: tensor.half().cpu() for name, tensor in state.items()}, folder / file_name)
    model.config.to_json_file(folder / "config.json")


def merge_adapter(folder: Path) -> Any:
    """A normal model, in float32."""
    from peft import LoraConfig, PeftModel

    model = AutoModel.from_config(AnaphorConfig.of_checkpoint(str(folder)))
    for name in ("adapter_config.json", _LORA):  # PEFT would look for a missing one on the Hub
        if not (folder / name).is_file():
            raise AnaphorError(f"{folder}: the adapter has no {name}")
    try:
        encoder = LoraConfig.from_pretrained(str(folder)).base_model_name_or_path
        _load_encoder(model, str(encoder))
        model.load_state_dict(model.encoder.state_dict(prefix="encoder.") | load_file(folder / HEADS))
        model.encoder = PeftModel.from_pretrained(model.encoder, str(folder), torch_device="cpu").merge_and_unload()
    except (RuntimeError, SafetensorError, ValueError) as error:
        raise AnaphorError(f"{folder}: cannot merge the adapter: {first_line(error)}") from None
    return model.eval()


def _load_encoder(model: Any, encoder: str) -> None:
    if Path(encoder).is_absolute() and not Path(encoder).is_dir():
        raise AnaphorError(f"it was trained over the encoder in {encoder}, which is gone")
    try:
        model._load_encoder(encoder)
    except OSError as error:
        raise AnaphorError(
            f"it needs the encoder {encoder}; try `hf download {encoder}` ({first_line(error)})"
        ) from None
