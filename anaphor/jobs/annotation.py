"""Results for annotation tools. A job writes a line for each, from which the tool's files are made at its end."""

import json
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from ..configuration.errors import AnaphorError
from ..pipelines.entities.results import scores_of
from ..pipelines.formats.brat_writer import check_folder, write_brat
from ..pipelines.formats.label_studio_writer import as_array, format_task, write_labelling_config
from ..pipelines.text.document import Document
from .fields import to_json
from .output import destination


def check_output(tool: str, path: str | None) -> None:
    if tool == "brat":
        if not path:
            raise AnaphorError("--format brat needs --output, the name of a new folder")
        check_folder(path)


def format_for_tool(tool: str, predicted: Document, result: dict[str, Any]) -> str:
    if tool == "brat":
        return to_json([predicted.id, predicted.text, predicted.clusters]) + "\n"
    return format_task(predicted, list(chain.from_iterable(scores_of(result))))


def write_for_tool(tool: str, lines: IO[bytes], path: str | None) -> None:
    if tool == "brat":
        assert path, "check_output asks for one"
        write_brat(_documents(lines), path)
        return
    with destination(path) as file:
        file.writelines(piece.encode() for piece in as_array(line.decode() for line in lines))
    if path:
        write_labelling_config(path)


def _documents(lines: IO[bytes]) -> Iterator[Document]:
    for name, text, clusters in map(json.loads, lines):
        spans = [[(start, end) for start, end in cluster] for cluster in clusters]
        yield Document(text, words=[], sentence_starts=[], clusters=spans, id=name)  # brat has no words
