"""Reads files of JSON records: one a line, indented over many lines, or in one array."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from ...configuration.errors import AnaphorError
from ..text.document import Document
from .files import LINE_BREAK, error_at, read_text
from .located import LocatedDocument
from .predictions import predicted_field, with_clusters_from
from .records import read_record

Read = TypeVar("Read")
_VALUE_START = re.compile(r"[^\s\ufeff]")


def read_json(text: str, path: Path, annotated: bool, predicted: bool = False) -> Iterator[LocatedDocument]:
    field = _predicted_field(text, path) if predicted else "clusters"

    def read(record: object) -> tuple[Document, bool]:
        return read_record(with_clusters_from(record, field), annotated)

    for line, (document, has_words) in located_records(text, path, read):
        yield LocatedDocument(document, path, line, has_words)


def _predicted_field(text: str, path: Path) -> str:
    records = [record for _, record in located_records(text, path, lambda record: record)]
    try:
        return predicted_field(records)
    except AnaphorError as error:
        raise error_at(path, 1, error) from None


def read_records(path: Path, encoding: str, read: Callable[[Any], Read]) -> Iterator[Read]:
    """What `read` makes of each record. Its errors, and pydantic's, get the record's place."""
    return (result for _, result in located_records(read_text(path, encoding), path, read))


def invalid_part(error: ValidationError) -> str:
    first = error.errors()[0]
    return f"{'.'.join(map(str, first['loc'])) or 'the top'}: {first['msg']}"


def located_records(text: str, path: Path, read: Callable[[Any], Read]) -> Iterator[tuple[int, Read]]:
    for line, value in json_values(text, path):
        in_array = isinstance(value, list)
        for number, record in enumerate(value if isinstance(value, list) else [value], start=1):
            try:
                result = read(record)
            except (AnaphorError, ValidationError) as error:
                cause = invalid_part(error) if isinstance(error, ValidationError) else error
                raise error_at(path, line, f"record {number}: {cause}" if in_array else cause) from None
            yield line, result


def json_values(text: str, path: Path) -> Iterator[tuple[int, object]]:
    """Each top-level value, with the line where it starts."""
    decoder = json.JSONDecoder()
    line = 1
    start = 0
    end = 0
    while found := _VALUE_START.search(text, end):
        line += len(LINE_BREAK.findall(text, start, found.start()))
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            raise error_at(path, line, f"the record that starts here is not valid JSON: {error}") from None
        yield line, value
