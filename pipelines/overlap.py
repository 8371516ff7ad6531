"""Lets Python's work on one piece of text go on while a runtime, which frees the interpreter, is at another."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Piece = TypeVar("Piece")
Outcome = TypeVar("Outcome")
_AHEAD = 2  # one in the encoder, and one before or after it


def overlapped(work: Callable[[Piece], Outcome], pieces: Iterable[Piece]) -> Iterator[Outcome]:
    """As `map`, but the next pieces are worked on while the caller has an outcome."""
    begun: deque[Future[Outcome]] = deque()
    with ThreadPoolExecutor(_AHEAD) as pool:
        for piece in pieces:
            begun.append(pool.submit(work, piece))
            if len(begun) > _AHEAD:
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()
