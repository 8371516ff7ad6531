"""The ways to give a pipeline documents, and how they are grouped for a model."""

from collections.abc import Iterable, Iterator, Mapping, Sized
from typing import Any, Protocol, TypeVar

from .text.document import Document

USUAL_BATCH_SIZE = 16
_CHARACTERS_PER_BATCH = 50_000  # closes a batch early, so that long documents do not add up in memory
_CHARACTERS_PER_SHARE = 1_500  # so that a usual batch of short texts has several


class _HasDocument(Protocol):
    @property
    def document(self) -> Document: ...


AnyRequest = TypeVar("AnyRequest", bound=_HasDocument)


def batches(
    requests: Iterable[AnyRequest], batch_size: int = USUAL_BATCH_SIZE, enough_characters: int = _CHARACTERS_PER_BATCH
) -> Iterator[list[AnyRequest]]:
    batch: list[AnyRequest] = []
    characters = 0
    try:
        for request in requests:
            batch.append(request)
            characters += len(request.document.text)
            if len(batch) == batch_size or characters >= enough_characters:
                yield batch
                batch = []
                characters = 0
    except Exception:
        if batch:  # a generator cannot give these again
            yield batch
        raise
    if batch:
        yield batch


def shares_of(batch: list[AnyRequest]) -> list[list[AnyRequest]]:
    """Smaller batches, for threads. A book is not left to one, as Ctrl-C would have to wait for it."""
    if not batch or any(len(request.document.text) > _CHARACTERS_PER_BATCH for request in batch):
        return [batch]
    return list(batches(batch, len(batch), _CHARACTERS_PER_SHARE))


def as_records(inputs: Any) -> Any:
    """A table's rows, as going through a table gives its columns, and a row of pandas as one record."""
    if hasattr(inputs, "iloc"):  # pandas
        if inputs.ndim == 2:
            return inputs.to_dict("records")
        return inputs.to_dict() if "text" in inputs.index or "sentences" in inputs.index else inputs
    for method in "to_dicts", "to_pylist":  # Polars, Arrow
        if hasattr(inputs, method):
            return getattr(inputs, method)()
    return inputs


def is_one_document(inputs: object) -> bool:
    # A torch dataset, such as `KeyDataset`, has a length and items but no `__iter__`.
    return isinstance(inputs, str | bytes | bytearray | Mapping) or not isinstance(inputs, Iterable | Sized)
