"""The shipped weights, and the way from them or from an adapter to a normal checkpoint.

Importing this imports neither torch nor transformers.
"""

import json
import os
from pathlib import Path

from ..configuration.errors import AnaphorError, unknown_name

HEADS = "heads.safetensors"  # the two files of an adapter's weights
LORA = "adapter_model.safetensors"

SHIPPED = Path(__file__).parent
DEFAULT_MODEL = "span-small-en"
DEFAULT_MODELS = {
    "coreference": DEFAULT_MODEL,
    "event-coreference": "event-base-en",
    "relation-extraction": "erica-docred-small-en",
}
# For a pipeline that another one calls. Merging entities hardly gains from the larger event model.
COMPANION_MODELS = DEFAULT_MODELS | {"event-coreference": "event-small-en"}


def shipped_names() -> list[str]:
    return sorted(config.parent.name for config in SHIPPED.glob("*/config.json"))


def model_for(task: str, language: str | None) -> str | None:
    """The shipped model for a language: the task's default if that reads it, else another of its family, if any."""
    if (default := DEFAULT_MODELS.get(task)) is None:
        return None
    configs = {name: json.loads((SHIPPED / name / "config.json").read_bytes()) for name in [default, *shipped_names()]}
    family = [name for name, config in configs.items() if config["architectures"] == configs[default]["architectures"]]
    return next((name for name in family if language in configs[name]["languages"]), None)


def default_model(task: str, language: str | None = None) -> str:
    return (language and model_for(task, language)) or DEFAULT_MODELS[task]


def stored_folder(name: str | os.PathLike) -> Path:
    return SHIPPED / name if name in shipped_names() else Path(name).expanduser()


def is_adapter(name: str | os.PathLike) -> bool:
    """One that has lost its heads counts, so that it is told so."""
    folder = stored_folder(name)
    only_lora = [path.name for path in folder.glob("*.safetensors")] == [LORA]
    return (folder / HEADS).is_file() or (only_lora and (folder / "config.json").is_file())


def checkpoint(name: str | os.PathLike) -> str:
    """The folder of a normal checkpoint, with its code, for a shipped model or an adapter.

    It is made once, under `$ANAPHOR_CACHE` or else `$HF_HOME/anaphor`. An adapter's encoder is downloaded.

    Args:
        name: A shipped model's name, such as `"span-base-en"`, or an adapter's folder.

    Example:
        >>> coref = pipeline("coreference", model=anaphor.checkpoint("span-base-en"))
    """
    if name not in shipped_names() and not is_adapter(name):
        raise unknown_name("shipped model or adapter folder", str(name), shipped_names())
    from .cache import cached_copy  # it imports torch

    return str(cached_copy(stored_folder(name), is_shipped=name in shipped_names()))


def locate(model: str) -> str:
    """What to give `from_pretrained` for a shipped model's name, an adapter, a folder or a repo id."""
    path = stored_folder(model)
    if is_adapter(path):
        return checkpoint(path)
    if path.is_dir():
        return str(path)
    if len(path.parts) != 2 or model.startswith((".", "/", "~")) or path.parent.is_dir():
        raise AnaphorError(f"{model}: no such folder; the shipped models are {', '.join(shipped_names())}")
    return model
