"""Chooses the format of a job's output, and puts each result in it."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..configuration.errors import AnaphorError
from ..pipelines.entities.results import spans_of
from ..pipelines.formats.documents import format_document
from ..views.graphml import format_graphml
from ..views.page import format_page
from ..views.terminal import format_terminal, harmless
from .annotation import check_output, format_for_tool
from .fields import to_json, with_result
from .inputs import Item
from .kinds import OUTPUT_FORMATS, TABLES, TOOLS, WHOLE_FILES, kind_of, suffix_of

# JSON under such a name would be opened by a program that cannot read it.
_NOT_WRITTEN = {".arrow", ".doc", ".docx", ".feather", ".ods", ".odt", ".pdf", ".xls", ".xlsx", ".zip", ".zst"}


def is_on_terminal(arguments: Namespace) -> bool:
    return not arguments.output and sys.stdout.isatty()


def output_format(arguments: Namespace) -> str:
    chosen = arguments.format or _format_by_name(arguments.output or "")
    if is_on_terminal(arguments):
        chosen = arguments.format or "text"
        if chosen in TABLES:
            raise AnaphorError(f"--format {chosen} needs --output, or a pipe")
    for option in ("cross_document", "resolve", "speech", "chunks") if chosen in ("conll", "conllu", *TOOLS) else ():
        if getattr(arguments, option):
            raise AnaphorError(f"--{option.replace('_', '-')} needs --format json: {chosen} has no place for it")
    if chosen in TOOLS:
        check_output(chosen, arguments.output)
    return chosen


def check_format_fits(file_format: str, task: str) -> None:
    if task == "relations" and file_format in ("conll", "conllu", *TOOLS):
        raise AnaphorError(f"{file_format} is not written for relations; use --format json, graphml or html")
    if task != "relations" and file_format == "graphml":
        raise AnaphorError("graphml needs --task relations")


def _format_by_name(path: str) -> str:
    suffix = suffix_of(path)
    if suffix in _NOT_WRITTEN:
        raise AnaphorError(f"{path}: {suffix} files are not written; use .csv, .parquet or .jsonl, and .gz to compress")
    kind = {".html": "html", ".htm": "html", ".graphml": "graphml"}.get(suffix) or kind_of(path)
    return kind if kind in OUTPUT_FORMATS else "json"


def formatted_results(
    results: Iterable[tuple[dict[str, Any], Item]], done: int, file_format: str, arguments: Namespace
) -> Iterator[str]:
    if file_format in WHOLE_FILES:
        pairs = list(results)
        titles = [str(item.fields.get("id", "")) for _, item in pairs]
        write = (
            partial(format_page, cross_document=arguments.cross_document) if file_format == "html" else format_graphml
        )
        texts = iter([write([result for result, _ in pairs], titles)])
    else:
        texts = (_formatted(*pair, number, file_format) for number, pair in enumerate(results, done + 1))
    return map(harmless, texts) if is_on_terminal(arguments) and file_format != "text" else texts


def _formatted(result: dict[str, Any], item: Item, number: int, file_format: str) -> str:
    document = item.request.document
    if file_format in TABLES:
        return to_json(result) + "\n"  # the table has the item's fields
    if file_format == "json":
        return to_json(with_result(item.fields, result)) + "\n"
    if file_format == "text":
        return "\n" * (number > 1) + format_terminal(result, str(item.fields.get("id", "")))
    predicted = replace(document, clusters=spans_of(result), id=document.id or f"document-{number}")
    if file_format in TOOLS:
        return format_for_tool(file_format, predicted, result)
    return format_document(predicted, file_format, item.source, is_first=number == 1)
