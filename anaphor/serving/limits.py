"""How much a server takes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import Any

from ..configuration.errors import AnaphorError
from .errors import Refusal

_TEXT_FIELDS = ("text", "sentences", "messages")
_SPAN_FIELDS = ("chunks", "mentions")
_SPAN_OVERLAP = 10  # given spans may cover the longest text this many times, as a result repeats the text of each


@dataclass(frozen=True)
class Limits:
    max_bytes: int = 2_000_000
    max_characters: int = 200_000
    max_documents: int = 1000
    max_queue: int = 256

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if value < 1:
                raise AnaphorError(f"--{name.replace('_', '-')} must be above 0, not {value}")

    def check_bytes(self, count: int) -> None:
        _check(count, self.max_bytes, "bytes", "--max-bytes")

    def check_documents(self, documents: Sequence[Any], options: Mapping[str, Any]) -> None:
        """They have not been parsed, which would take time, so each may be any JSON."""
        _check(len(documents), self.max_documents, "documents", "--max-documents")
        names = list(options.get("names", {}).items())
        characters = sum(map(characters_in, documents)) + _length_of_strings(names)
        _check(characters, self.max_characters, "characters", "--max-characters")
        covered = sum(length for document in documents for length in _span_lengths(document))
        _check(covered, _SPAN_OVERLAP * self.max_characters, "characters in chunks and mentions", "--max-characters")


def characters_in(document: Any) -> int:
    return _length_of_strings([*map(document.get, _TEXT_FIELDS)] if isinstance(document, dict) else document)


def _length_of_strings(nested: Any) -> int:
    length = 0
    pending = [nested]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            length += len(value)
        elif isinstance(value, list | tuple):
            pending += value
        elif isinstance(value, dict):
            pending += value.values()
    return length


def _span_lengths(document: Any) -> Iterator[int]:
    fields = map(document.get, _SPAN_FIELDS) if isinstance(document, dict) else []
    for span in (span for spans in fields if isinstance(spans, list) for span in spans):
        match span:
            case [int(start), int(end)] | {"start": int(start), "end": int(end)}:
                yield abs(end - start)


def _check(count: int, limit: int, unit: str, option: str) -> None:
    if count > limit:
        message = f"the request has over {limit:,} {unit}; split it, or raise the server's {option}"
        raise Refusal(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, message)
