"""Reads the file of `--names`."""

from pathlib import Path

from ..configuration.errors import AnaphorError
from ..pipelines.entities.known_names import KnownNames
from ..pipelines.formats.files import error_at, read_text
from ..pipelines.formats.json_lines import json_values


def read_names(path: str, encoding: str) -> object:
    """The value of the option `names`, checked."""
    values = list(json_values(read_text(path, encoding), Path(path)))
    if len(values) != 1:
        raise AnaphorError(f"{path}: expected one JSON object of names, but there are {len(values)} values")
    ((line, names),) = values
    try:
        KnownNames(names)
    except AnaphorError as error:
        raise error_at(path, line, error) from None
    return names
