"""The project's own texts, model-written and model-labelled, of the kinds that the public corpora lack.

A line of `%%` parts two texts, and `[1 Marta] met [2 [1 her] brother]` marks mentions with their entities' numbers.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, read_text
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .named import Terms
from .splits import split_without_test

WRITTEN = "written"
WRITTEN_TERMS = Terms("Apache 2.0", "model-written and model-labelled, for anaphor")
_FOLDER = Path(__file__).with_name("written_texts")
_OTHER_LANGUAGES = ("zh", "de", "es", "fr", "nl", "no")
# Each corpus is a language's folder.
WRITTEN_FOLDERS = {WRITTEN: "en"} | {f"{WRITTEN}_{code}": code for code in _OTHER_LANGUAGES}
_BRACKET = re.compile(r"(\[\d+ |[][])")
# Neighbours may be two wordings of one sentence, so they are held out together.
_TEXTS_PER_RUN = 6
_RUNS_PER_DEV_RUN = 25


def read_written(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    split = split_without_test(source, split)
    documents = []
    for path in sorted((_FOLDER / WRITTEN_FOLDERS[source]).glob("*.txt")):
        for index, (line, marked) in enumerate(_texts(path)):
            is_dev = (index // _TEXTS_PER_RUN) % _RUNS_PER_DEV_RUN == _RUNS_PER_DEV_RUN - 1
            if is_dev != (split == "dev"):
                continue
            try:
                documents.append(replace(from_brackets(marked), id=f"{path.name}:{line}"))
            except AnaphorError as error:
                raise error_at(path, line, error) from None
    return documents


def _texts(path: Path) -> Iterator[tuple[int, str]]:
    """Each with the number of its first line."""
    line = 1
    for marked in re.split(r"(?m)^%%\r?\n", read_text(path)):
        yield line, marked.strip()
        line += marked.count("\n") + 1


def from_brackets(marked: str) -> Document:
    text = ""
    opened: list[tuple[str, int]] = []  # the bracket and the start of each mention that has not ended
    clusters: dict[str, list[Span]] = defaultdict(list)
    for part in _BRACKET.split(marked):
        if part == "[" or (part == "]" and not opened):
            raise AnaphorError(f"a stray {part} after {text[-30:]!r}")
        if part == "]":
            bracket, start = opened.pop()
            clusters[bracket].append((start, len(text)))
        elif part.startswith("["):
            opened.append((part, len(text)))
        else:
            text += part
    if opened:
        raise AnaphorError(f"{opened[-1][0]}is not closed")
    return replace(Document.from_text(text), clusters=sorted(map(sorted, clusters.values())))
