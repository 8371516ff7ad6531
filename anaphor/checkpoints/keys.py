"""Where the cache lies, and what tells that this package's code has changed. It does not import torch."""

import os
from hashlib import sha256
from importlib import resources
from pathlib import Path

from huggingface_hub import constants


def cache_folder() -> Path:
    return Path(os.environ.get("ANAPHOR_CACHE") or Path(constants.HF_HOME) / "anaphor").expanduser()


def digest_of_code() -> str:
    """Of all the modules that a checkpoint's code may come from, which is quicker than making that code."""
    digest = sha256()
    for package in ("configuration", "modeling", "pipelines", "model_cards"):
        for path in sorted(Path(str(resources.files(f"anaphor.{package}"))).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()
