"""The shipped weights, and the way from them or from an adapter to a normal checkpoint."""

import os
import shutil
from functools import partial
from pathlib import Path

from ..configuration.base import AnaphorConfig
from ..configuration.companions import CARD
from ..configuration.errors import AnaphorError, unknown_name
from .adapters import HEADS, LORA, merge_adapter
from .cache import cache_folder as cache_folder
from .cache import cached_copy

SHIPPED = Path(__file__).parent
DEFAULT_MODEL = "span-small-en"
DEFAULT_MODELS = {
    "coreference": DEFAULT_MODEL,
    "event-coreference": "event-small-en",
    "relation-extraction": "erica-docred-small-en",
}


def shipped_names() -> list[str]:
    return sorted(config.parent.name for config in SHIPPED.glob("*/config.json"))


def stored_folder(name: str | os.PathLike) -> Path:
    return SHIPPED / name if name in shipped_names() else Path(name).expanduser()


def is_adapter(name: str | os.PathLike) -> bool:
    """One that has lost its heads counts, so that it is told so."""
    folder = stored_folder(name)
    only_lora = [path.name for path in folder.glob("*.safetensors")] == [LORA]
    return (folder / HEADS).is_file() or (only_lora and (folder / "config.json").is_file())


def checkpoint(name: str | os.PathLike) -> str:
    """The folder of a normal checkpoint, with its code, for a shipped model's name or an adapter's folder.

    It is made once, under `$ANAPHOR_CACHE` or else `$HF_HOME/anaphor`. An adapter's encoder is downloaded.
    """
    source = stored_folder(name)
    if name not in shipped_names() and not is_adapter(name):
        raise unknown_name("shipped model or adapter folder", str(name), shipped_names())
    return str(cached_copy(source, partial(_write_checkpoint, source), is_shipped=name in shipped_names()))


def _write_checkpoint(source: Path, folder: Path) -> None:
    files = [path for path in source.iterdir() if path.is_file()]
    if is_adapter(source):
        merge_adapter(source).save_pretrained(folder)
        files = [path for path in files if path.name == CARD]
    else:
        AnaphorConfig.of_checkpoint(str(source)).save_pretrained(folder)
        files = [path for path in files if not (folder / path.name).exists()]
    for path in files:
        shutil.copyfile(path, folder / path.name)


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
