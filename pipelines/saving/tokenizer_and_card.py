"""The files that make weights a whole checkpoint: the tokenizer and the card."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import AutoTokenizer, PreTrainedTokenizerBase
from transformers.utils import cached_file

from ...configuration.errors import AnaphorError, first_line
from ...configuration.storage import Files
from .card_edits import scores_in, without_scores

CARD = "README.md"
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
_LOCATION_OPTIONS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")


def location_options(load_options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of `from_pretrained`'s arguments that say where its files are."""
    return {name: load_options[name] for name in _LOCATION_OPTIONS if name in load_options}


def read_tokenizer_and_card(source: str | os.PathLike, load_options: Mapping[str, Any], needs_tokenizer: bool) -> Files:
    """Those that a folder or repo has. They are read at once, as the source may be gone by the next save."""
    files = {}
    for name in (*TOKENIZER_FILES, CARD):
        path = cached_file(
            source,
            name,
            **location_options(load_options),
            _raise_exceptions_for_missing_entries=False,
            # A request that failed must not be reported as a file that is missing.
            _raise_exceptions_for_connection_errors=needs_tokenizer and name != CARD,
        )
        if path:
            files[name] = Path(path).read_bytes()
    if needs_tokenizer or not files.keys().isdisjoint(TOKENIZER_FILES):  # a model made from a bare config has none
        _check_tokenizer_files(source, files)
    return files


def _check_tokenizer_files(source: str | os.PathLike, files: Files) -> None:
    """From one of its two files, transformers would make up a tokenizer that knows no word, or no special token."""
    for name in TOKENIZER_FILES:
        if name not in files:
            raise AnaphorError(f"{source}: the checkpoint has no {name}")
        try:
            json.loads(files[name])
        except ValueError as error:
            raise AnaphorError(f"{source}: {name} is cut short or damaged ({first_line(error)})") from None


def check_tokenizer(tokenizer: PreTrainedTokenizerBase | None, advice: str = "is tokenizer.json missing?") -> None:
    """For a folder or repo without a vocabulary, transformers makes up a tokenizer that knows no word."""
    if tokenizer is None:
        raise AnaphorError("the model needs its tokenizer")
    if len(tokenizer) <= len(tokenizer.all_special_tokens):
        raise AnaphorError(f"{tokenizer.name_or_path} has no tokenizer; {advice}")


def write_tokenizer_and_card(folder: Path, files: Files, keep_scores: bool, plain_cards: Mapping[str, str]) -> None:
    """A card that the folder already has is kept. Scores stay only beside the weights that they came with."""
    loaded_card = files[CARD] if CARD in files else _plain_card(folder, plain_cards).encode()
    card = (folder / CARD).read_bytes() if (folder / CARD).is_file() else loaded_card
    text = card.decode(errors="surrogateescape")
    if not keep_scores or scores_in(text) != scores_in(loaded_card.decode(errors="surrogateescape")):
        card = without_scores(text).encode(errors="surrogateescape")
    for name, content in {**files, CARD: card}.items():
        (folder / name).write_bytes(content)


def _plain_card(folder: Path, plain_cards: Mapping[str, str]) -> str:
    """A user's own subclass gets that of its family's `AutoModel`."""
    settings = json.loads((folder / "config.json").read_bytes())
    class_names = [*(settings.get("architectures") or []), settings["auto_map"]["AutoModel"].partition(".")[2]]
    return next(plain_cards[name] for name in class_names if name in plain_cards)


def read_encoder_tokenizer(encoder: str | os.PathLike, revision: str | None = None) -> Files:
    """An encoder's tokenizer, saved anew, since older repos keep it in other files."""
    tokenizer = AutoTokenizer.from_pretrained(encoder, revision=revision, trust_remote_code=False)
    with TemporaryDirectory() as folder:
        tokenizer.save_pretrained(folder)
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}
