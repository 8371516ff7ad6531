"""Reads the records of JSON lines, CSV, TSV and Parquet one at a time. A bad one gives its error."""

import csv
import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..configuration.errors import AnaphorError, first_line
from ..pipelines.formats.compression import open_bytes
from ..pipelines.formats.files import check_decoded, error_at, reading
from ..pipelines.formats.json_lines import json_values
from .kinds import suffix_of

if TYPE_CHECKING:
    import pyarrow as pa

OPENINGS = ("{", "[", "[{")  # the first line of indented JSON
_SEPARATORS = ",\t;|"
_LINES_TO_HEADER = 20  # under a title
_LONGEST_CELL = 2**31 - 1  # the csv module stops at 131,072 characters by itself
_PARQUET_ROWS = 64  # at a time


class Row(NamedTuple):
    place: str
    record: object
    text_field: str | None = None  # the column that holds a table's text
    types: dict[str, "pa.DataType"] | None = None  # of a Parquet file's columns


class NoTextColumnError(AnaphorError):
    def __init__(self, place: str, wanted: str, columns: list[str], advice: str = "") -> None:
        super().__init__(
            f"{place}: no column is named {wanted!r}; name one of {columns!r:.300} with --text-field{advice}"
        )


def json_rows(lines: Iterable[str], name: str, encoding: str) -> Iterator[Row | AnaphorError]:
    """JSON lines are streamed. An array, or records over several lines, must be read whole."""
    numbered = enumerate((line.lstrip("\ufeff") for line in lines), start=1)
    first = next((each for each in numbered if each[1].strip()), None)
    if first is None:
        return
    remaining = chain([first], numbered)
    if suffix_of(name) == ".json" or first[1].strip() in OPENINGS:
        text = "\n" * (first[0] - 1) + joined(remaining, name, encoding)
        for number, value in json_values(text, Path(name)):
            yield from _rows_in(value, f"{name}:{number}")
        return
    for number, line in remaining:
        if not line.strip(" \t\0\r\n"):
            continue
        try:
            check_decoded(name, number, line, encoding)
            value = json.loads(line)
        except AnaphorError as error:
            yield error
        except (ValueError, RecursionError) as error:
            yield error_at(name, number, f"the line is not valid JSON: {error}")
        else:
            yield from _rows_in(value, f"{name}:{number}")


def _rows_in(value: object, place: str) -> Iterator[Row]:
    return (Row(place, record) for record in (value if isinstance(value, list) else [value]))


def joined(numbered_lines: Iterable[tuple[int, str]], name: str, encoding: str) -> str:
    lines = []
    for number, line in numbered_lines:
        check_decoded(name, number, line, encoding)
        lines.append(line)
    return "".join(lines)


def parquet_rows(path: str, text_field: str | None) -> Iterator[Row]:
    import pyarrow as pa  # no other input needs its time and memory
    import pyarrow.parquet as pq

    with reading(path), open_bytes(path) as stream:
        try:
            table = pq.ParquetFile(stream)
            types = {field.name: field.type for field in table.schema_arrow}
            column = _text_column(list(types), text_field or "text")
            if column is None and (text_field or "sentences" not in types):
                raise NoTextColumnError(path, text_field or "text", list(types))
            is_record = text_field is None and column in (None, "text")  # it may say more, as a JSON record does
            records = (record for batch in table.iter_batches(_PARQUET_ROWS) for record in batch.to_pylist())
            for number, record in enumerate(records, start=1):
                yield Row(f"{path}: row {number}", record, None if is_record else column, types)
        except AnaphorError:
            raise
        except (pa.ArrowException, OverflowError, ValueError) as error:
            raise AnaphorError(f"{path}: cannot be read as Parquet: {first_line(error)}") from None


class _Header(NamedTuple):
    line: int
    separator: str
    names: list[str]
    text_column: str
    is_spaced: bool  # typed as `id, text`


def table_rows(
    lines: Iterator[str], name: str, encoding: str, text_field: str | None, separator: str
) -> Iterator[Row | AnaphorError]:
    """The rows under the header of a CSV or TSV file. `separator` is the first to be tried."""
    csv.field_size_limit(_LONGEST_CELL)
    top = list(islice(lines, _LINES_TO_HEADER))
    if not "".join(top).strip():
        return
    header = _find_header(top, name, encoding, text_field or "text", separator)
    width = len(header.names)
    below = chain(top[header.line :], lines)
    number = header.line + 1
    for own_lines, cells in _split_rows(below, header):
        start = number
        number += len(own_lines)
        try:
            joined(enumerate(own_lines, start), name, encoding)
        except AnaphorError as error:
            yield error
            continue
        if cells is None:
            yield error_at(name, start, f'a quoted cell is not closed rightly, by line {number - 1}; double its own "')
        elif not "".join(cells).strip():
            continue
        elif len(cells) < width or any(cells[width:]):
            cause = f"the header has {width} cells, and this row {len(cells)}"
            yield error_at(name, start, f"{cause}; a text with {header.separator!r} or a line break must be in quotes")
        else:
            yield Row(f"{name}:{start}", dict(zip(header.names, cells, strict=False)), header.text_column)


def _find_header(top: list[str], name: str, encoding: str, wanted: str, separator: str) -> _Header:
    """The first row of several cells, by whichever separator gives it the text's column. A title has one cell."""
    first: tuple[int, list[str]] | None = None
    for number, line in enumerate(top, start=1):
        check_decoded(name, number, line, encoding)
        splits = {each: _header_cells(line, each) for each in separator + _SEPARATORS}
        if not all(splits.values()) or line.startswith("sep="):  # a blank row, or a note to Excel
            continue
        for each, cells in splits.items():
            column = _text_column(cells, wanted)
            if column is not None and cells.count(column) > 1:
                raise error_at(name, number, f"several columns are named {column!r}; rename all but one")
            # Further down, one such cell is just a row.
            if column is not None and (first is None or len(cells) > 1):
                return _Header(
                    number, each, _distinct(cells), column, is_spaced=line.count(f"{each} ") >= len(cells) - 1 > 0
                )
        first = number, next((cells for cells in splits.values() if len(cells) > 1), splits[separator])
        if len(first[1]) > 1:
            break
    number, cells = first or (1, [])
    raise NoTextColumnError(f"{name}:{number}", wanted, cells, ", or make the header the first row")


def _header_cells(line: str, separator: str) -> list[str]:
    cells = next(csv.reader([line.lstrip("\ufeff")], delimiter=separator, skipinitialspace=True), [])
    while cells and not cells[-1].strip():  # a spreadsheet saves empty columns too
        cells.pop()
    return cells


def _text_column(names: list[str], wanted: str) -> str | None:
    if wanted in names:
        return wanted
    return next((name for name in names if name.strip().casefold() == wanted.strip().casefold()), None)


def _distinct(names: list[str]) -> list[str]:
    """A repeated name gets a number, so that no column is lost."""
    return [f"{name}.{earlier}" if (earlier := names[:index].count(name)) else name for index, name in enumerate(names)]


def _split_rows(lines: Iterable[str], header: _Header) -> Iterator[tuple[list[str], list[str] | None]]:
    """Each row's lines, and its cells, or None if its quotes are broken."""
    separator = header.separator
    width = len(header.names)
    taken: list[str] = []

    def noting() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    reader = csv.reader(noting(), delimiter=separator, skipinitialspace=header.is_spaced, strict=True)
    while True:
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
        # Many TSV files quote nothing. There, a text that opens with a quotation mark must not swallow the next rows.
        is_suspect = cells is None or len(cells) != width or (len(taken) > 1 and width > 1)
        if separator == "\t" and is_suspect and all(line.count("\t") == width - 1 for line in taken if line.strip()):
            yield from (([line], line.rstrip("\r\n").split("\t")) for line in taken)
        else:
            yield taken, cells
