"""Finds the response document that answers each key document."""

from pathlib import Path

from ...configuration.errors import AnaphorError
from ..corpora import LocatedDocument, read_located


def read_pairs(
    key_path: str | Path, response_path: str | Path, encoding: str
) -> list[tuple[LocatedDocument, LocatedDocument]]:
    """Pairs by id, or by position if an id is missing."""
    keys, responses = (read_located(path, encoding=encoding) for path in (key_path, response_path))
    keys_by_id, responses_by_id = _by_id(keys), _by_id(responses)
    if len(keys_by_id) == len(keys) and len(responses_by_id) == len(responses):
        _refuse_unpaired([key for key in keys if key.document.id not in responses_by_id], response_path)
        _refuse_unpaired([each for each in responses if each.document.id not in keys_by_id], key_path)
        return [(key, responses_by_id[key.document.id]) for key in keys]
    _refuse_unpaired(keys[len(responses) :], response_path)
    _refuse_unpaired(responses[len(keys) :], key_path)
    pairs = list(zip(keys, responses, strict=True))
    for key, response in pairs:
        if key.document.id and response.document.id and key.document.id != response.document.id:
            raise AnaphorError(
                f"{describe(response)} stands where {place(key)} has {key.document.id!r}; "
                "documents are paired by position because some have no id"
            )
    return pairs


def place(located: LocatedDocument) -> str:
    return f"{located.path}:{located.line}"


def describe(located: LocatedDocument) -> str:
    """The start of a message about a document."""
    name = f"document {located.document.id!r}" if located.document.id else "this document"
    return f"{place(located)}: {name}"


def _by_id(documents: list[LocatedDocument]) -> dict[str, LocatedDocument]:
    by_id: dict[str, LocatedDocument] = {}
    for located in documents:
        if first := by_id.get(located.document.id):
            raise AnaphorError(f"{describe(located)} repeats the id of {place(first)}")
        if located.document.id:
            by_id[located.document.id] = located
    return by_id


def _refuse_unpaired(unpaired: list[LocatedDocument], other_path: str | Path) -> None:
    if unpaired:
        raise AnaphorError(f"{describe(unpaired[0])} has no counterpart in {other_path}")
