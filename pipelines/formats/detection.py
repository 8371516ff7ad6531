"""Tells a corpus file's format from its suffix, or else from its content."""

import re
from pathlib import Path

from .compression import uncompressed_name
from .conll_reader import has_header
from .files import numbered_lines

SUFFIXES = {
    "conll": (".conll", "_conll", ".key", ".response"),
    "conllu": (".conllu",),
    "jsonl": (".jsonl", ".jsonlines", ".ndjson", ".json"),
    "brat": (".ann",),
}
ALL_SUFFIXES = ", ".join(suffix for suffixes in SUFFIXES.values() for suffix in suffixes)
_FIRST_LINES = {
    "jsonl": re.compile(r'\{\s*("|\}|$)|\[\s*(\{|\]|$)'),
    "conllu": re.compile(r"#\s*(newdoc|sent_id|global\.)|(1|1-\d+|0\.1)((\t[^\t]+){9}|( +\S+){9})$"),
    "conll": re.compile(r"#\s*begin document|[^#]"),
}
_ROW_WITH_BARE_BRACKETS = re.compile(r"\d.*\s\([^\s=]*$")


def format_of(path: str | Path) -> str | None:
    """The format that a file's suffix names, if any."""
    name = uncompressed_name(path).name.lower()
    return next((format for format, suffixes in SUFFIXES.items() if name.endswith(suffixes)), None)


def format_of_file(path: Path, text: str) -> str | None:
    """`.key` and `.response` name a role, and `.conll` is used for CoNLL-U too, so there the content tells."""
    by_suffix = format_of(path)
    return _format_of_content(text) if by_suffix in (None, "conll") else by_suffix


def _format_of_content(text: str) -> str | None:
    lines = [line.strip() for _, line in numbered_lines(text)]
    format = next((name for line in lines for name, opening in _FIRST_LINES.items() if opening.match(line)), None)
    # A CoNLL file may have ten columns too, or open with a stray line.
    if format == "conllu" and any(map(_ROW_WITH_BARE_BRACKETS.match, lines)):
        return "conll"
    return "conll" if format != "conll" and has_header(text) else format
