"""Overlapping windows, as ranges of tokens."""

from itertools import pairwise


def sliding_windows(tokens: range, size: int, stride: int | None = None) -> list[range]:
    """Each starts `stride` tokens after the last, or half a window."""
    stride = stride or size // 2
    reaches_the_end = max(tokens.stop - size, tokens.start)  # a window that starts here or later is the last
    firsts = range(tokens.start, reaches_the_end + stride, stride)
    return [range(first, min(first + size, tokens.stop)) for first in firsts]


def owned_parts(windows: list[range]) -> list[range]:
    """Where windows overlap, a token belongs to the one in which it is more central. They come in text order."""
    middles = [(earlier.stop + later.start) // 2 for earlier, later in pairwise(windows)]
    starts = [0, *middles]
    stops = [*middles, windows[-1].stop]
    return [
        range(max(window.start, start), min(window.stop, stop))
        for window, start, stop in zip(windows, starts, stops, strict=True)
    ]
