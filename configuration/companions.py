"""The files that make weights a whole checkpoint: the tokenizer and the card."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import AutoTokenizer
from transformers.utils import cached_file

from .card_text import plain_card, scores_in, without_scores

CARD = "README.md"
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
_HUB_ARGUMENTS = ("cache_dir", "force_download", "local_files_only", "proxies", "revision", "subfolder", "token")


def read_companions(source: str | os.PathLike, load_arguments: Mapping[str, Any]) -> dict[str, bytes]:
    """Those that a folder or repo has. They are read at once, as the source may be gone by the next save."""
    arguments = {name: load_arguments[name] for name in _HUB_ARGUMENTS if name in load_arguments}
    arguments |= {
        "_raise_exceptions_for_missing_entries": False,
        "_raise_exceptions_for_connection_errors": False,
    }
    paths = {name: cached_file(source, name, **arguments) for name in (*TOKENIZER_FILES, CARD)}
    return {name: Path(path).read_bytes() for name, path in paths.items() if path}


def write_companions(folder: Path, companions: Mapping[str, bytes], same_weights: bool) -> None:
    """A card that the folder already has is kept. Scores stay only beside the weights that they came with."""
    loaded = companions[CARD] if CARD in companions else plain_card(folder).encode()
    card = (folder / CARD).read_bytes() if (folder / CARD).is_file() else loaded
    text, loaded_text = (each.decode(errors="surrogateescape") for each in (card, loaded))
    if not same_weights or scores_in(text) != scores_in(loaded_text):
        card = without_scores(text).encode(errors="surrogateescape")
    for name, content in {**companions, CARD: card}.items():
        (folder / name).write_bytes(content)


def encoder_companions(encoder: str | os.PathLike) -> dict[str, bytes]:
    """An encoder's tokenizer, saved anew, since older repos keep it in other files."""
    with TemporaryDirectory() as folder:
        AutoTokenizer.from_pretrained(encoder, trust_remote_code=False).save_pretrained(folder)
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}
