"""The two files with which Hugging Face's Inference Endpoints run a pushed repo.

A push never replaces them, as their owner may have edited them. So the handler holds nothing that changes with anaphor.
"""

import json
from pathlib import Path

from .requirements import LIBRARIES

_HANDLER = '''"""Runs this checkpoint in Hugging Face's Inference Endpoints. A push keeps your edits."""

from pathlib import Path
from typing import Any

from transformers import pipeline


class EndpointHandler:
    def __init__(self, path: str | Path = "") -> None:
        """`path` is the checkpoint's folder, whose config names the task."""
        self.pipeline = pipeline(model=str(path or Path(__file__).parent), trust_remote_code=True)

    def __call__(self, data: dict[str, Any]) -> Any:
        """Takes `{"inputs": one document or a list, "parameters": {option: value}}`, and gives as many results."""
        parameters = data.get("parameters") or {}
        if "inputs" not in data or data.keys() - {"inputs", "parameters"} or not isinstance(parameters, dict):
            raise ValueError('a request is {"inputs": one document or a list, "parameters": {option: value}}')
        # Some options load a model and run its code, so a caller must not get to set them all.
        allowed = self.pipeline.request_options
        if refused := parameters.keys() - allowed:
            raise ValueError(f"a request cannot set {min(refused)!r}, but only: {', '.join(allowed)}")
        options = {name: value for name, value in parameters.items() if value is not None}
        return self.pipeline(data["inputs"], **options)
'''
ENDPOINT_FILES = {
    "handler.py": _HANDLER.encode(),
    "requirements.txt": "".join(f"{library}\n" for library in LIBRARIES).encode(),
}


def has_pipeline(config_file: Path) -> bool:
    """Of ERICA's classes, only one does. A user's own subclass is taken to."""
    settings = json.loads(config_file.read_bytes())
    loaders = {loader for task in settings["custom_pipelines"].values() for loader in task["pt"]}
    others = {name.partition(".")[2] for loader, name in settings["auto_map"].items() if loader not in loaders}
    return others.isdisjoint(settings.get("architectures") or [])
