"""Takes spans between a result's `text` and its `resolved_text`."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from operator import itemgetter
from typing import Any

from ....configuration.errors import AnaphorError
from ...text.spans import Span

_ORIGINAL = ("start", "end")
_RESOLVED = ("resolved_start", "resolved_end")


def original_span(result: Mapping[str, Any], start: int, end: int) -> Span:
    """Takes a span of a result's `resolved_text` to its `text`. Part of an inserted name gives the whole pronoun.

    Args:
        result: From a call with `resolve=True`.
        start, end: In characters of its `resolved_text`; the end is left out.

    Example:
        >>> result = coref("The twins hid. They ran.", resolve=True)
        >>> original_span(result, 15, 24)  # "The twins"
        (15, 19)
    """
    return _moved(result, (start, end), _RESOLVED, _ORIGINAL)


def resolved_span(result: Mapping[str, Any], start: int, end: int) -> Span:
    """Takes a span of a result's `text` to its `resolved_text`. Part of a replaced pronoun gives the whole name.

    Args:
        result: From a call with `resolve=True`.
        start, end: In characters of its `text`; the end is left out.

    Example:
        >>> result = coref("The twins hid. They ran.", resolve=True)
        >>> resolved_span(result, 15, 19)  # "They"
        (15, 24)
    """
    return _moved(result, (start, end), _ORIGINAL, _RESOLVED)


def _moved(result: Mapping[str, Any], span: Span, source: tuple[str, str], target: tuple[str, str]) -> Span:
    """`source` and `target` are the keys of a replacement's offsets in the two texts."""
    if (replacements := result.get("replacements")) is None:
        raise AnaphorError("the result has no resolved text; call the pipeline with resolve=True")
    if not 0 <= span[0] <= span[1]:
        raise AnaphorError(f"{list(span)} is no span: it needs 0 <= start <= end")

    def moved(offset: int, passed: int, edge: str) -> int:
        if not passed:
            return offset
        last = replacements[passed - 1]
        beyond = offset - last[source[1]]
        return last[edge] if beyond < 0 else last[target[1]] + beyond

    start_of = itemgetter(source[0])
    start = moved(span[0], bisect_right(replacements, span[0], key=start_of), target[0])
    end = moved(span[1], bisect_left(replacements, span[1], key=start_of), target[1])
    return start, end
