"""Reads documents one at a time. A bad one gives its error, and the rest go on."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ..configuration.errors import AnaphorError
from ..pipelines.document import Document
from ..pipelines.inputs import Request, check_length, request_for
from ..training.corpora import format_of, read_located, read_text
from ..training.corpora.files import check_decoded, decode, error_at, files_under, undecoded_lines
from ..training.corpora.json_lines import json_values
from ..training.corpora.records import read_record

STANDARD_INPUT = "-"


class Item(NamedTuple):
    request: Request
    fields: dict[str, Any]  # that go before the result's own


def list_files(names: list[str]) -> list[str]:
    """A folder gives the texts and corpus files anywhere under it, but not hidden ones."""
    files: list[str] = []
    for name in names:
        if (path := Path(name)).is_dir():
            inside = files_under(path, lambda file: file.suffix.lower() in (".txt", ".md") or format_of(file))
            if not inside:
                raise AnaphorError(f"{name}: this folder has no .txt, .md, CoNLL or JSON file")
            files += map(str, inside)
        elif name == STANDARD_INPUT or path.exists():
            files.append(name)
        else:
            raise AnaphorError(f"{name}: no such file")
    return files


def read_items(files: list[str], arguments: Namespace) -> Iterator[Item | AnaphorError]:
    for text in arguments.text:
        yield _plain(text, "--text", "", arguments)
    for file in files:
        try:
            yield from _read_file(file, arguments)
        except AnaphorError as error:
            yield AnaphorError(f"{error} (the rest of this file is skipped)" if format_of(file) else error)


def _read_file(file: str, arguments: Namespace) -> Iterator[Item | AnaphorError]:
    encoding = arguments.encoding
    if file == STANDARD_INPUT:
        yield _plain(decode(sys.stdin.buffer.read(), "standard input", encoding), "standard input", "", arguments)
    elif format_of(file) is None:
        yield _plain(read_text(file, encoding), file, file, arguments)
    elif format_of(file) == "jsonl":
        for line, value in _values(file, encoding):
            for record in value if isinstance(value, list) else [value]:
                try:
                    yield record if isinstance(record, AnaphorError) else _of_record(record, arguments)
                except AnaphorError as error:
                    yield error_at(file, line, error)
    else:
        for found in read_located(file, encoding=encoding, annotated=False):
            try:
                check_length(found.document.text, arguments.max_characters)
                yield Item(
                    Request(found.document, found.has_words), {"id": found.document.id} if found.document.id else {}
                )
            except AnaphorError as error:
                yield error_at(file, found.line, error)


def _plain(text: str, place: str, name: str, arguments: Namespace) -> Item | AnaphorError:
    try:
        check_length(text, arguments.max_characters)
    except AnaphorError as error:
        return AnaphorError(f"{place}: {error}")
    return Item(Request(replace(Document.from_text(text), id=name)), {"id": name} if name else {})


def _values(file: str, encoding: str) -> Iterator[tuple[int, Any]]:
    """JSON lines are streamed. An array, or records over several lines, must be read whole."""
    lines = ((number, line) for number, line in undecoded_lines(file, encoding) if line.strip(" \t\0"))
    if (first := next(lines, None)) is None:
        return
    # A NUL means that all of the file is in another encoding, which reading it whole says once.
    if Path(file).suffix.lower() == ".json" or first[1].strip() in ("{", "[", "[{") or "\0" in first[1]:
        yield from json_values(read_text(file, encoding), Path(file))
        return
    for number, line in chain([first], lines):
        try:
            check_decoded(file, number, line, encoding)
            yield number, json.loads(line)
        except AnaphorError as error:
            yield number, error
        except (ValueError, RecursionError) as error:
            yield number, error_at(file, number, f"the line is not valid JSON: {error}")


def _of_record(record: Any, arguments: Namespace) -> Item:
    given, name = record, arguments.text_field
    if isinstance(record, Mapping) and name is not None:
        if not isinstance(record.get(name), str):
            raise AnaphorError(f"the record has no text in {name!r}; its fields are {list(record)}")
        if record.get("text", record[name]) != record[name]:
            raise AnaphorError(
                "the result's 'text' would replace the record's own; rename that, or leave out --text-field"
            )
        given = {"text": record[name]}  # its other fields may mean anything
    if isinstance(given, Mapping) and isinstance(given.get("text"), str):
        check_length(given["text"], arguments.max_characters)
    if arguments.task == "events" and isinstance(given, Mapping) and given.get("query") is not None:
        raise AnaphorError('"query" is for entities; with --text-field, it is kept as any other field')
    document, has_words = read_record(given, annotated=False)
    check_length(document.text, arguments.max_characters)
    fields = {key: value for key, value in record.items() if key not in ("clusters", "resolved_text", "replacements")}
    return Item(request_for(document, has_words, given), ({"id": document.id} if document.id else {}) | fields)
