"""Tells a record's own fields from those that speak to us, and keeps them beside a result."""

import json
from base64 import b64encode
from collections.abc import Callable, Container, Mapping
from datetime import date, time
from math import isfinite

from ..pipelines.formats.predictions import are_pipeline_clusters

Fields = dict[str, object]
_Test = Callable[[object], bool]


def _list_of(test: _Test) -> _Test:
    return lambda value: isinstance(value, list) and bool(value) and all(map(test, value))


_is_offsets = _list_of(lambda value: type(value) is int)  # not seconds, coordinates or flags
_are_result_chunks = _list_of(lambda value: isinstance(value, Mapping) and {"start", "resolved_text"} <= value.keys())
_are_spans = _list_of(lambda value: _is_offsets(value) and isinstance(value, list) and len(value) == 2)
_is_cluster = _list_of(lambda value: _is_offsets(value) or (isinstance(value, Mapping) and "start" in value))
_is_clusters = _list_of(lambda value: _is_cluster(value.get("mentions") if isinstance(value, Mapping) else value))
# Posts, search logs and transcripts use these names too. A field is ours only if it has the shape of ours.
_SHAPES: dict[str, _Test] = {
    "id": lambda value: isinstance(value, str | int),
    "doc_key": lambda value: isinstance(value, str | int),
    "mentions": _list_of(_is_offsets),
    "chunks": lambda value: _are_spans(value) or _are_result_chunks(value),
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
    clusters = _decoded(fields.get("clusters"))
    is_earlier_result = clusters == [] or _is_clusters(clusters)
    if is_earlier_result:
        fields = {name: value for name, value in fields.items() if not _is_outdated(name, value)}
    shared = fields.keys() & (result.keys() if is_earlier_result else {"text"} & result.keys())
    return with_fields(fields, result, replaced=[name for name in shared if fields[name] == result[name]])


def with_fields(fields: Fields, added: Mapping[str, object], replaced: Container[str]) -> Fields:
    """A field that has the name of an added one is kept as `input_NAME`, unless it is to be `replaced`."""
    kept: Fields = {}
    for name, value in fields.items():
        if name in added and name not in replaced:
            while name in added or name in fields or name in kept:
                name = f"input_{name}"
        kept[name] = value
    return kept | dict(added)


def _is_outdated(name: str, value: object) -> bool:
    """Of a field in an earlier result."""
    if name == "chunks":
        chunks = _decoded(value)
        return chunks in (None, "", []) or _are_result_chunks(chunks)
    if name == "language":
        return not value  # none could be told
    return name in ("clusters", "resolved_text", "replacements", "speech")


def _decoded(value: object) -> object:
    """A cell of a CSV file holds a list as JSON."""
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return value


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
