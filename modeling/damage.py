"""Refuses weights that are damaged or incomplete, which transformers would fill with random numbers."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from json import JSONDecodeError

from safetensors import SafetensorError

from ..configuration.errors import AnaphorError, first_line


@contextmanager
def reading_weights(source: object) -> Iterator[None]:
    try:
        yield
    except (JSONDecodeError, SafetensorError) as error:  # shards have an index in JSON
        raise AnaphorError(f"{source}: the weights are cut short or damaged ({first_line(error)})") from None


def _refuse(source: object, names: Collection[str], fault: str) -> None:
    """Does nothing if there are no `names`."""
    if names:
        others = f" and {len(names) - 1} more" if len(names) > 1 else ""
        raise AnaphorError(f"{source}: the weights {fault}: {min(names)}{others}")


def refuse_missing(source: object, names: Collection[str]) -> None:
    _refuse(source, names, "lack tensors that the model needs")


def refuse_resized(source: object, names: Collection[str]) -> None:
    _refuse(source, names, "have other sizes than the config gives")


def refuse_unplaced(source: object, names: Collection[str]) -> None:
    _refuse(source, names, "hold tensors that the config has no place for")
