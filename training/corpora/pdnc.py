"""PDNC, the Project Dialogism Novel Corpus: whole novels, their characters' aliases, and who says each quotation."""

import ast
import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, read_text
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .named import Download, find_files
from .splits import required_split

PDNC = "pdnc"
PDNC_DOWNLOAD = Download(
    "https://github.com/Priya22/project-dialogism-novel-corpus", "none stated", "Vishnubhotla et al. 2022"
)
_FIRST_PERSON = re.compile(r"\bI\b")
Read = TypeVar("Read")


@dataclass(frozen=True)
class Novel(Document):
    # Each has a character's main name for a span.
    name_uses: dict[Span, str] = field(default_factory=dict)  # of the aliases that only one character bears
    quoted_selves: dict[Span, str] = field(default_factory=dict)  # the word "I" in a quotation


def read_pdnc(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """It has no splits, so dev and test are both all of it."""
    if required_split(split) == "train":
        raise AnaphorError(f"{source} states no licence, so it is only for measuring; use --split dev")
    return [_novel(path, encoding) for path in find_files(data_dir, PDNC, "novel_text.txt", PDNC_DOWNLOAD.address)]


def _novel(path: Path, encoding: str) -> Novel:
    text = read_text(path, encoding).replace("\r\n", "\n")  # as the offsets count it, whatever git made of it
    characters = _characters(path.with_name("character_info.csv"), encoding)
    longest_first = sorted(characters, key=len, reverse=True)
    spellings = "|".join(r"\s+".join(map(re.escape, alias.split())) for alias in longest_first)
    uses = re.finditer(rf"(?<!\w)(?:{spellings})(?!\w)", text)
    quotations = _rows(path.with_name("quotation_info.csv"), encoding, partial(_selves, text=text))
    return replace(
        Novel.from_text(text),
        id=path.parent.name,
        name_uses={use.span(): characters[" ".join(use[0].split())] for use in uses},
        quoted_selves={span: characters.get(speaker, speaker) for speaker, spans in quotations for span in spans},
    )


def _characters(path: Path, encoding: str) -> dict[str, str]:
    """The main name for each alias that has one bearer."""
    bearers = defaultdict(set)
    for name, aliases in _rows(path, encoding, lambda row: (row["Main Name"], [*ast.literal_eval(row["Aliases"])])):
        for alias in name, *aliases:
            bearers[" ".join(str(alias).split())].add(name)
    if characters := {alias: names.pop() for alias, names in bearers.items() if alias and len(names) == 1}:
        return characters
    raise AnaphorError(f"{path}: it lists no character")


def _selves(row: Mapping[str, str], text: str) -> tuple[str, list[Span]]:
    """A quotation's speaker, and where it says *I*."""
    spans = []
    for start, end in ast.literal_eval(row["quoteByteSpans"]):  # they count characters
        if not 0 <= start <= end <= len(text):
            raise ValueError(f"[{start}, {end}] is outside the novel")
        spans += [(start + each.start(), start + each.end()) for each in _FIRST_PERSON.finditer(text[start:end])]
    return row["speaker"], spans


def _rows(path: Path, encoding: str, read: Callable[[Mapping[str, str]], Read]) -> Iterator[Read]:
    rows = csv.DictReader(io.StringIO(read_text(path, encoding), newline=""), restval="")
    try:
        yield from (read(row) for row in rows if any(row.values()))
    except KeyError as error:
        raise error_at(path, 1, f"the comma-separated header lacks the column {error}") from None
    except (csv.Error, SyntaxError, TypeError, ValueError) as error:
        raise error_at(path, rows.line_num, f"the row cannot be read: {error}") from None
