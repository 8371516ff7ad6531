"""Tells a record's own fields from those that speak to us, and keeps them beside a result."""

import json
from base64 import b64encode
from collections.abc import Callable, Mapping
from datetime import date, time
from math import isfinite

from ..pipelines.formats.predictions import are_pipeline_clusters

Fields = dict[str, object]
_Test = Callable[[object], bool]


def _list_of(test: _Test) -> _Test:
    return lambda value: isinstance(value, list) and bool(value) and all(map(test, value))


_is_offsets = _list_of(lambda value: isinstance(value, int | float))
_is_cluster = _list_of(lambda value: _is_offsets(value) or (isinstance(value, Mapping) and "start" in value))
_is_clusters = _list_of(lambda value: _is_cluster(value.get("mentions") if isinstance(value, Mapping) else value))
# Posts, search logs and transcripts use these names too. A field is ours only if it has the shape of ours.
_SHAPES: dict[str, _Test] = {
    "id": lambda value: isinstance(value, str | int),
    "doc_key": lambda value: isinstance(value, str | int),
    "mentions": _list_of(_is_offsets),
    "chunks": _list_of(lambda value: _is_offsets(value) and isinstance(value, list) and len(value) == 2),
    "query": lambda value: isinstance(value, list) and len(value) == 2 and _is_offsets(value),
    "sentences": _list_of(lambda value: value == [] or _list_of(lambda word: isinstance(word, str))(value)),
    "words": _list_of(_is_offsets),
    "sentence_starts": _is_offsets,
    "clusters": _is_clusters,
}


def our_fields(record: Mapping[str, object]) -> Fields:
    """What a record says about its document."""
    ours = {name: value for name, value in record.items() if name not in _SHAPES or _SHAPES[name](value)}
    if record.get("text") is None and "sentences" in record:
        ours["sentences"] = record["sentences"]  # all that there is to read, whatever its shape
    is_labelled = "clusters" in ours and not are_pipeline_clusters(ours["clusters"])
    if not (is_labelled or "sentences" in ours or "words" in ours):  # only a corpus has a speaker for each sentence
        ours.pop("speakers", None)
    return ours


def with_result(fields: Fields, result: Mapping[str, object]) -> Fields:
    """A field that has the name of one of the result's is kept as `input_NAME`, unless it is an earlier result's."""
    is_earlier_result = _holds_clusters(fields.get("clusters"))
    kept: Fields = {}
    for name, value in fields.items():
        if is_earlier_result and name in ("clusters", "resolved_text", "replacements", "speech"):
            continue
        if is_earlier_result and name == "chunks" and name in result and not _SHAPES[name](value):
            continue
        if is_earlier_result and name == "language" and not value:  # none could be told
            continue
        is_repeated = (name == "text" or is_earlier_result) and name in result and result[name] == value
        if name in result and not is_repeated:
            while name in result or name in fields or name in kept:
                name = f"input_{name}"
        kept[name] = value
    return kept | dict(result)


def _holds_clusters(value: object) -> bool:
    if isinstance(value, str):  # a cell of a CSV file
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return False
    return value == [] or _is_clusters(value)


def to_json(value: object) -> str:
    try:
        return json.dumps(value, ensure_ascii=False, allow_nan=False, default=plain)
    except ValueError:  # NaN, which other programs do not take for JSON
        return json.dumps(plain(value), ensure_ascii=False)


def plain(value: object) -> object:
    """What JSON can hold of a value from Parquet."""
    if isinstance(value, float):
        return value if isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, Mapping):
        return {name: plain(each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)
