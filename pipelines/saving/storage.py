"""Loads, saves and pushes all of a checkpoint but its weights and config, for `configuration/storage.py`."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast

from huggingface_hub import CommitInfo
from transformers import PreTrainedConfig, PreTrainedModel

from ...configuration.storage import Config, Files, Saveable
from .code_files import write_code_file
from .hub import pop_push, push_saved
from .tokenizer_and_card import (
    location_options,
    read_encoder_tokenizer,
    read_tokenizer_and_card,
    write_tokenizer_and_card,
)
from .workarounds import PipelinesByAlias, PipelinesNotToRun, Refusal, is_loading_for_pipeline


class CheckpointStorage:
    """The package and remote code differ only in what they give this.

    Args:
        code_of: Gives the text of the code file for a config's class.
        plain_cards: By the name of a model's class, the card for a checkpoint that no training run has described.
        is_remote_code: Whether this is itself the code of a checkpoint.
    """

    def __init__(self, code_of: Callable[[type], str], plain_cards: Mapping[str, str], is_remote_code: bool) -> None:
        self.code_of = code_of
        self.plain_cards = plain_cards
        self.is_remote_code = is_remote_code

    def write_code(self, config: PreTrainedConfig, folder: Path) -> None:
        write_code_file(folder, self.code_of(type(config)))

    def custom_pipelines(self, entries: Mapping[str, Any]) -> dict[str, Any]:
        return PipelinesByAlias(entries) if self.is_remote_code else PipelinesNotToRun(entries)

    def read_saved_config(
        self, config_class: type[Config], source: str | os.PathLike, load_options: Mapping[str, Any]
    ) -> Config:
        return config_class.from_pretrained(source, **location_options(load_options))

    def read_tokenizer_and_card(self, source: str | os.PathLike, load_options: Mapping[str, Any]) -> Files:
        return read_tokenizer_and_card(source, load_options, needs_tokenizer=is_loading_for_pipeline())

    def read_encoder_tokenizer(self, encoder: str | os.PathLike, revision: str | None = None) -> Files:
        return read_encoder_tokenizer(encoder, revision)

    def write_tokenizer_and_card(self, folder: Path, files: Files, keep_scores: bool) -> None:
        write_tokenizer_and_card(folder, files, keep_scores, self.plain_cards)

    def refuse_load(self, error: Exception) -> PreTrainedModel:
        if not is_loading_for_pipeline():
            raise error
        return cast(PreTrainedModel, Refusal(error))

    def pop_push(
        self, saveable: Saveable, folder: str | os.PathLike, save_options: dict[str, Any]
    ) -> Callable[[], object]:
        return pop_push(saveable, folder, save_options)

    def push(self, saveable: Saveable, repo_id: str, **options: Any) -> CommitInfo:
        return push_saved(saveable, repo_id, **options)
