"""Files of JSON records: one a line, indented over many lines, or in one array."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ...configuration.errors import AnaphorError
from ...pipelines.document import Document
from .files import LINE_BREAK, LocatedDocument, error_at
from .records import read_record, sentence_record, text_record

_VALUE_START = re.compile(r"[^\s\ufeff]")


def read_json(text: str, path: Path, annotated: bool) -> Iterator[LocatedDocument]:
    for line, value in _values(text, path):
        in_array = isinstance(value, list)
        for number, record in enumerate(value if isinstance(value, list) else [value], start=1):
            try:
                document, has_words = read_record(record, annotated)
            except AnaphorError as error:
                raise error_at(path, line, f"record {number}: {error}" if in_array else error) from None
            yield LocatedDocument(document, path, line, has_words, record)


def _values(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line where it starts."""
    decoder = json.JSONDecoder()
    line, start, end = 1, 0, 0
    while found := _VALUE_START.search(text, end):
        line += len(LINE_BREAK.findall(text, start, found.start()))
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise error_at(path, line, f"the record that starts here is not valid JSON: {error}") from None
        yield line, value


def format_jsonl(document: Document) -> str:
    return json.dumps(text_record(document), ensure_ascii=False) + "\n"


def format_e2e(document: Document) -> str:
    return json.dumps(sentence_record(document), ensure_ascii=False) + "\n"
