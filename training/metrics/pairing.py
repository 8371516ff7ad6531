"""Finds the response document that answers each key document."""

from collections import defaultdict, deque
from pathlib import Path

from ...configuration.errors import AnaphorError
from ...pipelines.formats.documents import read_located
from ...pipelines.formats.located import LocatedDocument

Pair = tuple[LocatedDocument, LocatedDocument]
_LEAST_AGREEMENT = 0.75  # of words, for two documents with different ids to be one


def read_pairs(key_path: str | Path, response_path: str | Path, encoding: str) -> list[Pair]:
    """Pairs by id. Files that share no id are paired by their texts; where an id is missing, position decides."""
    keys = read_located(key_path, encoding=encoding)
    responses = read_located(response_path, encoding=encoding, predicted=True)
    keys_by_id = _by_id(keys)
    responses_by_id = _by_id(responses)
    if keys_by_id.keys().isdisjoint(responses_by_id) and (pairs := _pair_by_text(keys, responses)):
        return pairs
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


def _pair_by_text(keys: list[LocatedDocument], responses: list[LocatedDocument]) -> list[Pair] | None:
    """None unless both sides have the same documents. Those with one text are paired in their order."""
    if len(keys) != len(responses):
        return None
    if sorted(map(without_spaces, keys)) != sorted(map(without_spaces, responses)):
        pairs = list(zip(keys, responses, strict=True))
        return pairs if all(_have_like_words(*pair) for pair in pairs) else None
    waiting: dict[str, deque[LocatedDocument]] = defaultdict(deque)
    for response in responses:
        waiting[without_spaces(response)].append(response)
    return [(key, waiting[without_spaces(key)].popleft()) for key in keys]


def _have_like_words(key: LocatedDocument, response: LocatedDocument) -> bool:
    """A system may change some words, as by lower case, `[UNK]` or `(` for `-LRB-`."""
    expected = key.document.forms
    found = response.document.forms
    agreeing = sum(one.lower() == other.lower() for one, other in zip(expected, found, strict=False))
    return len(expected) == len(found) and agreeing >= _LEAST_AGREEMENT * len(expected)


def without_spaces(located: LocatedDocument) -> str:
    return "".join(located.document.text.split())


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
