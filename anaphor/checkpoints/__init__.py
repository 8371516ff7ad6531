"""The shipped weights, and the cache that makes normal checkpoints of them."""

import os
import shutil
from hashlib import sha256
from pathlib import Path

from filelock import FileLock
from huggingface_hub import constants

from ..configuration.base import AnaphorConfig
from ..configuration.companions import CARD
from ..configuration.errors import AnaphorError, unknown_name
from ..configuration.remote_code import flat_sources
from .adapters import HEADS, merge_adapter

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
    return (stored_folder(name) / HEADS).is_file()


def cache_folder() -> Path:
    return Path(os.environ.get("ANAPHOR_CACHE") or Path(constants.HF_HOME) / "anaphor").expanduser()


def checkpoint(name: str | os.PathLike) -> str:
    """The folder of a normal checkpoint, with its code, for a shipped model's name or an adapter's folder.

    It is made once, under `$ANAPHOR_CACHE` or else `$HF_HOME/anaphor`. An adapter's encoder is downloaded.
    """
    source = stored_folder(name)
    if name not in shipped_names() and not is_adapter(name):
        raise unknown_name("shipped model or adapter folder", str(name), shipped_names())
    files = sorted(path for path in source.iterdir() if path.is_file())
    digest = sha256(repr(flat_sources()).encode())
    for path in files:
        digest.update(path.read_bytes())
    cache = cache_folder()
    target = cache / f"{source.resolve().name}-{digest.hexdigest()[:16]}"
    if not target.is_dir():
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock"):
                if not target.is_dir():  # another process may have made it meanwhile
                    _build(source, files, target)
        except OSError as error:
            raise AnaphorError(f"cannot write to {cache}; set ANAPHOR_CACHE to another folder ({error})") from None
    return str(target)


def _build(source: Path, files: list[Path], target: Path) -> None:
    unfinished = Path(f"{target}.unfinished")
    shutil.rmtree(unfinished, ignore_errors=True)
    unfinished.mkdir()
    try:
        if is_adapter(source):
            merge_adapter(source).save_pretrained(unfinished)
            files = [path for path in files if path.name == CARD]
        else:
            AnaphorConfig.of_checkpoint(str(source)).save_pretrained(unfinished)
            files = [path for path in files if not (unfinished / path.name).exists()]
        for path in files:
            shutil.copyfile(path, unfinished / path.name)
        unfinished.rename(target)
    finally:
        shutil.rmtree(unfinished, ignore_errors=True)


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
