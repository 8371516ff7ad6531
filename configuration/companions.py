"""The files that make weights a whole checkpoint: the tokenizer and the card."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from transformers import AutoTokenizer
from transformers.utils import cached_file

CARD = "README.md"
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")
_HUB_ARGUMENTS = (
    "cache_dir",
    "force_download",
    "local_files_only",
    "proxies",
    "revision",
    "subfolder",
    "token",
)

USAGE = """```python
from transformers import pipeline

model = "PATH_OR_REPO_ID"
coref = pipeline("coreference", model=model, trust_remote_code=True)
print(coref("Marta lost her key. She looked for it everywhere."))
```"""
PLAIN_CARD = f"""---
library_name: transformers
tags:
- anaphor
- coreference-resolution
---

# A coreference model

Made with anaphor. No scores were recorded for these weights.

{USAGE}
"""


def card_for(card: str, repo_id: str) -> str:
    """The card, with its usage snippet loading from a repo."""
    return re.sub(r'^model = "[^"\n]*"(?=\r?$)', f'model = "{repo_id}"', card, flags=re.MULTILINE)


def read_companions(source: str | os.PathLike, load_arguments: Mapping[str, Any]) -> dict[str, bytes]:
    """Those that a folder or repo has. They are read at once, as the source may be gone by the next save."""
    arguments = {name: load_arguments[name] for name in _HUB_ARGUMENTS if name in load_arguments}
    arguments |= {
        "_raise_exceptions_for_missing_entries": False,
        "_raise_exceptions_for_connection_errors": False,
    }
    paths = {name: cached_file(source, name, **arguments) for name in (*TOKENIZER_FILES, CARD)}
    return {name: Path(path).read_bytes() for name, path in paths.items() if path}


def encoder_companions(encoder: str | os.PathLike) -> dict[str, bytes]:
    """An encoder's tokenizer, saved anew, since older repos keep it in other files."""
    with TemporaryDirectory() as folder:
        AutoTokenizer.from_pretrained(encoder, trust_remote_code=False).save_pretrained(folder)
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}
