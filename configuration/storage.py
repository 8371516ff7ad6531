"""The one place where configs and models reach the folders after them.

`save_pretrained` and `push_to_hub` must write whole checkpoints, with code, a tokenizer and a card. Those belong to
`pipelines/saving/`, which configs and models may not import. So they ask for the `Storage` that is declared here, and
are handed one: by `anaphor.registration.register` in the package, and by the last line of the file in remote code.
"""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

from huggingface_hub import CommitInfo
from transformers import PreTrainedConfig, PreTrainedModel

Config = TypeVar("Config", bound=PreTrainedConfig)
Files = dict[str, bytes]  # by name


class Saveable(Protocol):
    """A config, a model or a pipeline."""

    def save_pretrained(self, save_directory: str | os.PathLike, **kwargs: Any) -> None: ...


class Storage(Protocol):
    """All of a checkpoint but its weights and `config.json`."""

    def write_code(self, config: PreTrainedConfig, folder: Path) -> None:
        """Writes the one file that runs a checkpoint with this config."""

    def custom_pipelines(self, entries: Mapping[str, Any]) -> dict[str, Any]:
        """What a config holds under this name, which tells `pipeline()` whether to run the checkpoint's code."""

    def read_saved_config(
        self, config_class: type[Config], source: str | os.PathLike, load_options: Mapping[str, Any]
    ) -> Config:
        """The config as it is stored, without the settings that `from_pretrained`'s options change."""

    def read_tokenizer_and_card(self, source: str | os.PathLike, load_options: Mapping[str, Any]) -> Files:
        """Those of a folder or repo. Refuses a tokenizer that is damaged."""

    def read_encoder_tokenizer(self, encoder: str | os.PathLike, revision: str | None = None) -> Files:
        """That of a bare encoder, in the files that a checkpoint keeps it in."""

    def write_tokenizer_and_card(self, folder: Path, files: Files, keep_scores: bool) -> None:
        """Where there is no card, it writes a plain one."""

    def refuse_load(self, error: Exception) -> PreTrainedModel:
        """Makes `error` reach the user who asked for a model, by raising it or by what it gives in a model's place."""

    def pop_push(
        self, saveable: Saveable, folder: str | os.PathLike, save_options: dict[str, Any]
    ) -> Callable[[], object]:
        """Takes what is about pushing out of `save_pretrained`'s options, and gives what to call after saving."""

    def push(self, saveable: Saveable, repo_id: str, **options: Any) -> CommitInfo:
        """Saves it and uploads the result, in one commit."""


_storage: Storage | None = None


def use_storage(given: Storage) -> None:
    global _storage
    _storage = given


def storage() -> Storage:
    if _storage is None:
        raise RuntimeError("anaphor has not yet registered with transformers")
    return _storage
