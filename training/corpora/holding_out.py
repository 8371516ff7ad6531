"""Which documents become dev data, where a recipe gives none. Stored runs resume only while each rule stays."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..digest import digest_of

Item = TypeVar("Item")
HoldOutRule = Callable[[Sequence[str]], Sequence[int]]  # from each document's text to the positions held out
_ENOUGH_HELD_OUT = 50


def every_tenth(texts: Sequence[str]) -> Sequence[int]:
    """From the last."""
    return range(len(texts))[::-10]


def every_tenth_or_fewer(texts: Sequence[str]) -> Sequence[int]:
    """For plain text, of which there may be far more than is worth scoring."""
    step = max(10, len(texts) // _ENOUGH_HELD_OUT)
    return range(len(texts))[::-step]


def every_tenth_text(texts: Sequence[str]) -> Sequence[int]:
    """Documents with one text stay together, as do the questions about a passage."""
    distinct = list(dict.fromkeys(texts))
    held_out = set(distinct[::-10])
    return [position for position, text in enumerate(texts) if text in held_out]


def last_tenth(texts: Sequence[str]) -> Sequence[int]:
    """Neighbouring documents stay together, as they are likelier to share events."""
    return range(len(texts) * 9 // 10, len(texts))


def train_or_dev(works: Sequence[Item], split: str) -> list[Item]:
    """For a named corpus that comes without dev data: every tenth work, from the last."""
    dev = range(len(works))[::-10]
    return [work for position, work in enumerate(works) if (position in dev) == (split == "dev")]


def in_fair_order(items: Sequence[Item]) -> list[Item]:
    """Shuffled in the same way on any machine, so that `documents: N` is a fair sample."""
    return [items[position] for position in sorted(range(len(items)), key=lambda position: digest_of([position]))]
