"""Writes results as CSV, TSV or Parquet, beside the input's own columns."""

import csv
import io
import json
import pickle
import re
from collections.abc import Iterable, Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from ..features import result_features
from .fields import Fields, plain, to_json, with_result
from .inputs import Item
from .kinds import SEPARATORS

_FORMULA = re.compile(r"\s*[-=+@]|[\t\r]")
_NUMBER = re.compile(r"\s*[-+][\d.,]*(e[-+]?\d+)?%?\s*", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")
_ROWS_PER_GROUP = 1000
_CHARACTERS_PER_GROUP = 2_000_000
_DOES_NOT_FIT = (pa.ArrowException, OverflowError, TypeError, ValueError)


class Table:
    """The columns are known only after the last row. So results wait in one file, and the input's fields in another."""

    def __init__(self, file_format: str, scratch: IO[bytes], has_events: bool) -> None:
        self.format = file_format
        self.has_events = has_events
        self.scratch = scratch  # has no name, so its pickles are ours; they keep the types that JSON would lose
        self.input_types: dict[str, pa.DataType | None] = {}  # None if the inputs state none, or several

    def noting(self, items: Iterable[Item]) -> Iterator[Item]:
        """Every item must pass through here, also those that an earlier run has done."""
        for item in items:
            pickle.dump(item.fields, self.scratch)
            for name in item.fields:
                kind = item.types.get(name) if item.types else None
                if self.input_types.setdefault(name, kind) != kind:
                    self.input_types[name] = None
            yield item

    def write(self, results: IO[bytes], output: IO[bytes]) -> None:
        """`results` has a line of JSON for each item."""
        if self.format == "parquet":
            self._write_parquet(results, output)
        else:
            self._write_separated(results, output)

    def _rows(self, results: IO[bytes]) -> Iterator[tuple[Fields, Fields]]:
        """Each row, and the result in it."""
        results.seek(0)
        self.scratch.seek(0)
        for line in results:
            result = json.loads(line)
            yield with_result(pickle.load(self.scratch), result), result

    def _columns(self, results: IO[bytes]) -> tuple[list[str], list[str]]:
        """The names of the input's columns, and of the results'."""
        every: dict[str, None] = {}
        ours: dict[str, None] = {}
        repeats_text = True
        for row, result in self._rows(results):
            every |= dict.fromkeys(row)
            ours |= dict.fromkeys(result)
            repeats_text &= any((row[name] or "") == row["text"] for name in ("Text", "TEXT") if name in row)
        if repeats_text:  # many databases take the two for one name
            every.pop("text", None)
        # The text stays where the input had it.
        theirs = [name for name in every if name not in ours or name == "text"]
        return theirs, [name for name in ours if name != "text"]

    def _write_separated(self, results: IO[bytes], output: IO[bytes]) -> None:
        theirs, ours = self._columns(results)
        names = theirs + ours
        text = io.TextIOWrapper(output, "utf-8", errors="replace", newline="")
        writer = csv.writer(text, delimiter=SEPARATORS[self.format])
        writer.writerow(map(_cell, names))
        writer.writerows([_cell(row.get(name)) for name in names] for row, _ in self._rows(results))
        text.detach()

    def _write_parquet(self, results: IO[bytes], output: IO[bytes]) -> None:
        types = self._column_types(results)
        schema = pa.schema([(_encodable(name), kind or pa.string()) for name, kind in types.items()])
        with pq.ParquetWriter(output, schema) as writer:
            for rows in self._groups(results):
                columns = [_array([row.get(name) for row in rows], kind) for name, kind in types.items()]
                writer.write_table(pa.table(columns, schema=schema))

    def _groups(self, results: IO[bytes]) -> Iterator[list[Fields]]:
        group: list[Fields] = []
        characters = 0
        for row, _ in self._rows(results):
            group.append(row)
            characters += len(str(row["text"]))
            if len(group) == _ROWS_PER_GROUP or characters >= _CHARACTERS_PER_GROUP:
                yield group
                group = []
                characters = 0
        if group:
            yield group

    def _column_types(self, results: IO[bytes]) -> dict[str, pa.DataType | None]:
        """The input's type, else one that fits all values. None is for values of several kinds, which become text."""
        theirs, ours = self._columns(results)
        types = {name: self.input_types.get(name) for name in theirs if name != "text"}
        unknown = [name for name in theirs + ours if types.get(name) is None]
        types |= dict.fromkeys(unknown, pa.null())
        # The files of one dataset must agree, also if one has no clusters.
        usual = result_features(
            resolve=True, speech=True, chunks=True, relations=True, events=self.has_events
        ).arrow_schema
        types |= {field.name: field.type for field in usual if field.name in ours}
        for step in (_widened, _checked):  # a later group's type may not hold an earlier group's values
            for rows in self._groups(results):
                for name in unknown:
                    if (kind := types[name]) is not None:
                        types[name] = step([row.get(name) for row in rows], kind)
        return {name: types[name] for name in theirs + ours}


def _widened(values: list[object], kind: pa.DataType) -> pa.DataType | None:
    try:
        schemas = [pa.schema({"column": each}) for each in (kind, pa.array(_encodable(values)).type)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    except _DOES_NOT_FIT:
        return None


def _checked(values: list[object], kind: pa.DataType) -> pa.DataType | None:
    try:
        column = _array(values, kind)
        pq.write_table(pa.table({"column": column[:0]}), io.BytesIO())  # Parquet has no place for `{}`
    except _DOES_NOT_FIT:
        return None
    return kind


def _array(values: list[object], kind: pa.DataType | None) -> pa.Array:
    if kind is None:
        return _array([None if value is None else _as_text(value) for value in values], pa.string())
    return pa.array(_encodable(values), kind)


def _encodable(value: object) -> object:
    """Half of an emoji, which JSON allows, becomes one character that UTF-8 has, so that offsets hold."""
    if isinstance(value, str):
        return value if value.isascii() else _SURROGATE.sub("\ufffd", value)
    if isinstance(value, dict):
        return {name: _encodable(each) for name, each in value.items()}
    return list(map(_encodable, value)) if isinstance(value, list) else value


def _as_text(value: object) -> str:
    value = plain(value)
    if value is None:
        return ""
    return value if isinstance(value, str) else to_json(value)


def _cell(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running a text as a formula."""
    text = _as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text
