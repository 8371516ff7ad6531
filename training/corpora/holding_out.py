"""Which documents become dev data, where a recipe gives none. Stored runs resume only while each rule stays."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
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


def split_by_work(paths: Sequence[Path], split: str, work_of: Callable[[Path], str]) -> list[Path]:
    """For a corpus without splits: of every ten works by name, the second is dev and the seventh test."""
    works = sorted(set(map(work_of, paths)))
    held_out = dict.fromkeys(works[1::10], "dev") | dict.fromkeys(works[6::10], "test")
    return [path for path in paths if held_out.get(work_of(path), "train") == split]


def split_by_name(paths: Sequence[Path], split: str, held_out: Mapping[str, Collection[str]]) -> list[Path]:
    """For one of few works, where `held_out` has the stems of the dev and test files."""
    splits = {stem: name for name, stems in held_out.items() for stem in stems}
    return [path for path in paths if splits.get(path.stem, "train") == split]


def in_fair_order(items: Sequence[Item]) -> list[Item]:
    """Shuffled in the same way on any machine, so that `documents: N` is a fair sample."""
    return [items[position] for position in sorted(range(len(items)), key=lambda position: digest_of([position]))]
