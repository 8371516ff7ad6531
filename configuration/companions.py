"""The files that make weights a whole checkpoint: the tokenizer and the card."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import cached_file

from .card_text import plain_card, scores_in, without_scores
from .errors import AnaphorError, first_line

CARD = "README.md"
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
_HUB_ARGUMENTS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")


def hub_arguments(load_arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `from_pretrained`'s arguments that say where its files are."""
    return {name: load_arguments[name] for name in _HUB_ARGUMENTS if name in load_arguments}


def read_companions(source: str | os.PathLike, load_arguments: Mapping[str, Any]) -> dict[str, bytes]:
    """Those that a folder or repo has. They are read at once, as the source may be gone by the next save."""
    arguments = hub_arguments(load_arguments) | {
        "_raise_exceptions_for_missing_entries": False,
        "_raise_exceptions_for_connection_errors": False,
    }
    paths = {name: cached_file(source, name, **arguments) for name in (*TOKENIZER_FILES, CARD)}
    return {name: Path(path).read_bytes() for name, path in paths.items() if path}


def check_tokenizer_files(source: str | os.PathLike, companions: Mapping[str, bytes], required: bool) -> None:
    """From one of its two files, transformers would make up a tokenizer that knows no word, or no special token.

    A model that was made from a bare config has neither, and may still be loaded where none is `required`.
    """
    if not required and companions.keys().isdisjoint(TOKENIZER_FILES):
        return
    for name in TOKENIZER_FILES:
        if name not in companions:
            raise AnaphorError(f"{source}: the checkpoint has no {name}")
        try:
            json.loads(companions[name])
        except ValueError as error:
            raise AnaphorError(f"{source}: {name} is cut short or damaged ({first_line(error)})") from None


def check_tokenizer(tokenizer: PreTrainedTokenizerBase | None, advice: str = "is tokenizer.json missing?") -> None:
    """For a folder or repo without a vocabulary, transformers makes up a tokenizer that knows no word."""
    if tokenizer is None:
        raise AnaphorError("the model needs its tokenizer")
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise AnaphorError(f"{tokenizer.name_or_path} has no tokenizer; {advice}")


def write_companions(folder: Path, companions: Mapping[str, bytes], same_weights: bool) -> None:
    """A card that the folder already has is kept. Scores stay only beside the weights that they came with."""
    loaded = companions[CARD] if CARD in companions else plain_card(folder).encode()
    card = (folder / CARD).read_bytes() if (folder / CARD).is_file() else loaded
    text, loaded_text = (each.decode(errors="surrogateescape") for each in (card, loaded))
    if not same_weights or scores_in(text) != scores_in(loaded_text):
        card = without_scores(text).encode(errors="surrogateescape")
    for name, content in {**companions, CARD: card}.items():
        (folder / name).write_bytes(content)


def encoder_companions(encoder: str | os.PathLike, revision: str | None = None) -> dict[str, bytes]:
    """An encoder's tokenizer, saved anew, since older repos keep it in other files."""
    tokenizer = AutoTokenizer.from_pretrained(encoder, revision=revision, trust_remote_code=False)
    with TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}
