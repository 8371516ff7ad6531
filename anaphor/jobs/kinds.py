"""The format that a file's name stands for."""

from pathlib import Path

from ..pipelines.formats.compression import uncompressed_name
from ..pipelines.formats.detection import format_of

SEPARATORS = {"csv": ",", "tsv": "\t"}
TABLES = [*SEPARATORS, "parquet"]
TOOLS = ["label-studio", "brat"]
WHOLE_FILES = ["html", "graphml"]  # are made from all results at once
OUTPUT_FORMATS = ["json", *TABLES, "conll", "conllu", *TOOLS, *WHOLE_FILES, "text"]
_SUFFIXES = {
    ".txt": "plain",
    ".md": "plain",
    ".srt": "plain",
    ".vtt": "plain",
    ".ndjson": "jsonl",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
}


def suffix_of(path: str | Path) -> str:
    """`.csv` for `a.CSV.gz`."""
    return uncompressed_name(path).suffix.lower()


def kind_of(path: str | Path) -> str | None:
    """`plain`, a table's format or a corpus's."""
    return _SUFFIXES.get(suffix_of(path)) or format_of(uncompressed_name(path))
