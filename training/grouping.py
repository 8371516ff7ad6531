"""Takes items a group at a time, to bound the memory that a pass needs."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def in_groups(
    items: Iterable[Item], size: int, size_of: Callable[[Item], int] = lambda item: 1
) -> Iterator[list[Item]]:
    """A group ends with the item that brings it to `size`."""
    group: list[Item] = []
    filled = 0
    for item in items:
        group.append(item)
        filled += size_of(item)
        if filled >= size:
            yield group
            group = []
            filled = 0
    if group:
        yield group
