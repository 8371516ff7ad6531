"""Reads documents one at a time. A bad one gives its error, and the rest go on."""

import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from ..configuration.errors import AnaphorError
from ..pipelines.formats.documents import read_located
from ..pipelines.formats.files import error_at, raw_lines
from ..pipelines.formats.label_studio_reader import task_document
from ..pipelines.formats.label_studio_tasks import is_task, parse_task
from ..pipelines.formats.records import read_record
from ..pipelines.text.document import Document
from ..pipelines.text.messages import from_messages
from ..pipelines.text.requests import Request, check_length, request_for
from .fields import Fields, our_fields, with_fields
from .folders import STANDARD_INPUT
from .kinds import SEPARATORS, kind_of, suffix_of
from .rows import OPENINGS, NoTextColumnError, Row, joined, json_rows, parquet_rows, table_rows

if TYPE_CHECKING:
    import pyarrow as pa

_RECORD_LINE = re.compile(r'\[?\s*\{\s*"[^"]*"\s*:.*\}\s*[],]?')


class Item(NamedTuple):
    request: Request
    fields: Fields  # that go before the result's own
    source: object = None  # a corpus file's rows, which its format's writer keeps
    types: Mapping[str, "pa.DataType"] | None = None  # of the fields, if they come from Parquet
    place: str = ""  # its file and line


def read_items(files: list[str], arguments: Namespace) -> Iterator[Item | AnaphorError]:
    for text in arguments.text:
        yield _plain(text, "--text", "", arguments)
    named = set(arguments.files or files)
    for file in files:
        has_begun = False
        try:
            for item in _read_file(file, arguments):
                has_begun = True
                yield item
        except AnaphorError as error:
            if isinstance(error, NoTextColumnError) and file not in named:  # a folder's table may only list its texts
                warnings.warn(f"{error} (this file is skipped)", stacklevel=1)
            else:
                yield AnaphorError(f"{error} (the rest of this file is skipped)" if has_begun else error)


def _read_file(file: str, arguments: Namespace) -> Iterator[Item | AnaphorError]:
    kind = kind_of(file)
    if kind in ("conll", "conllu", "brat"):
        return _of_corpus(file, arguments)
    if kind == "parquet":
        return _of_rows(parquet_rows(file, arguments.text_field), arguments)
    name = "standard input" if file == STANDARD_INPUT else file
    lines = raw_lines(name, arguments.encoding, sys.stdin.buffer if file == STANDARD_INPUT else None)
    if kind in (None, "plain") and suffix_of(file) != ".md":
        top = _to_first_text(lines)
        kind = _kind_by_first_line("".join(top).strip(), kind, arguments.text_field)
        lines = chain(top, lines)
    if kind == "jsonl":
        return _of_rows(_once_per_task(json_rows(lines, name, arguments.encoding)), arguments)
    if kind in SEPARATORS:
        return _of_rows(table_rows(lines, name, arguments.encoding, arguments.text_field, SEPARATORS[kind]), arguments)
    text = joined(enumerate(lines, start=1), name, arguments.encoding)
    return iter([_plain(text, name, "" if file == STANDARD_INPUT else file, arguments)])


def _to_first_text(lines: Iterator[str]) -> list[str]:
    top = []
    for line in lines:
        top.append(line)
        if line.strip():
            break
    return top


def _kind_by_first_line(line: str, kind: str | None, text_field: str | None) -> str:
    """For a pipe, or a name that says little: records must never be taken for one text."""
    if _RECORD_LINE.fullmatch(line) or (kind is None and line in OPENINGS):
        return "jsonl"
    if text_field is None:
        return "plain"
    if kind == "plain":  # spreadsheets save tab-separated rows as .txt
        return "tsv" if "\t" in line and text_field in line.split("\t") else "plain"
    return "jsonl" if line.startswith(("{", "[")) else "csv"


def _plain(text: str, place: str, name: str, arguments: Namespace) -> Item | AnaphorError:
    try:
        check_length(text, arguments.max_characters)
    except AnaphorError as error:
        return AnaphorError(f"{place}: {error}")
    return Item(Request(replace(Document.from_text(text), id=name)), {"id": name} if name else {}, place=place)


def _of_corpus(file: str, arguments: Namespace) -> Iterator[Item | AnaphorError]:
    for found in read_located(file, encoding=arguments.encoding, annotated=False):
        document = found.document
        try:
            check_length(document.text, arguments.max_characters)
        except AnaphorError as error:
            yield error_at(file, found.line, error)
        else:
            fields: Fields = {"id": document.id} if document.id else {}
            yield Item(Request(document, found.has_words), fields, found.source, place=f"{file}:{found.line}")


def _once_per_task(rows: Iterable[Row | AnaphorError]) -> Iterator[Row | AnaphorError]:
    """Label Studio's JSON-MIN repeats a task for each of its annotations."""
    earlier = None
    for row in rows:
        record = row.record if isinstance(row, Row) else None
        task_id = record.get("id") if is_task(record) and "lead_time" in record else None
        if task_id is None or task_id != earlier:
            yield row
        earlier = task_id


def _of_rows(rows: Iterable[Row | AnaphorError], arguments: Namespace) -> Iterator[Item | AnaphorError]:
    for row in rows:
        if isinstance(row, AnaphorError):
            yield row
            continue
        try:
            read = _of_task if _holds_task(row, arguments.text_field) else _of_row
            yield read(row, arguments)._replace(place=row.place)
        except AnaphorError as error:
            yield AnaphorError(f"{row.place}: {error}")


def _holds_task(row: Row, text_field: str | None) -> bool:
    """A task's text is in its `data`, so a record whose text is named beside that is none."""
    record = row.record
    if row.text_field or not is_task(record):
        return False
    data = record.get("data")
    return not (isinstance(data, Mapping) and text_field in record and text_field not in data)


def _of_task(row: Row, arguments: Namespace) -> Item:
    """Of Label Studio. Its data are the record's fields."""
    task = parse_task(row.record)
    shown = task
    if arguments.text_field:
        shown = task.model_copy(update={"data": {"text": _given(task.data, arguments.text_field)["text"]}})
    document = replace(task_document(shown, f"task {task.name!r}"), id=task.name)
    check_length(document.text, arguments.max_characters)
    own = {name: value for name, value in [("id", task.name), ("meta", task.meta)] if value}
    is_named_by_data = str(task.data.get("id")) == task.name
    return Item(Request(document), with_fields(task.data, own, replaced=["id"] if is_named_by_data else []))


def _of_row(row: Row, arguments: Namespace) -> Item:
    record = row.record
    if not isinstance(record, Mapping):
        raise AnaphorError(f"expected an object with 'text' or 'sentences', found {type(record).__name__}")
    text_field = row.text_field or arguments.text_field
    is_chat = record.get("messages") is not None and not (text_field or record.get("text"))
    given = our_fields(record) if is_chat else _given(record, text_field)
    if isinstance(text := given.get("text"), str):
        check_length(text, arguments.max_characters)
    if arguments.task == "events" and "query" in given:
        raise AnaphorError('"query" is for entities; with --text-field, it is kept as any other field')
    document, has_words = (from_messages(record["messages"]), False) if is_chat else read_record(given, annotated=False)
    check_length(document.text, arguments.max_characters)
    fields: Fields = {"id": document.id} if document.id and "id" not in record else {}
    request = replace(request_for(document, has_words, given), is_chat=is_chat)
    return Item(request, fields | dict(record), types=row.types)


def _given(record: Mapping[str, object], text_field: str | None) -> Fields:
    """The part of a record that is read."""
    ours = our_fields(record)
    if text_field is None and (record.get("text") is not None or record.get("sentences") is not None):
        return ours
    name = text_field or "text"
    if name not in record or not isinstance(record[name], str | None):
        raise AnaphorError(f"the record has no text in {name!r}; name one of {list(record)} with --text-field")
    return {"id": ours.get("id"), "text": record[name] or ""}  # an empty cell keeps its row
