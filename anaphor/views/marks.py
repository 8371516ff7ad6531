"""Cuts a result's text where its mentions open and close."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple


class Mark(NamedTuple):
    """`resume` and `pause` go round the end of another mention that this one crosses, so that all pieces nest."""

    kind: Literal["open", "close", "resume", "pause"]
    cluster: Mapping[str, Any]
    mention: Mapping[str, Any]


def marked(result: Mapping[str, Any]) -> Iterator[str | Mark]:
    """The pieces of the text, with the marks between them."""
    opening: dict[int, list[Mark]] = defaultdict(list)
    for cluster in result["clusters"]:
        for mention in cluster["mentions"]:
            opening[mention["start"]].append(Mark("open", cluster, mention))
    ends = {mark.mention["end"] for marks in opening.values() for mark in marks}
    inside: list[Mark] = []  # outermost first
    done = 0
    for offset in sorted({*opening, *ends}):
        yield result["text"][done:offset]
        done = offset
        paused: list[Mark] = []
        while any(mark.mention["end"] == offset for mark in inside):
            innermost = inside.pop()
            if innermost.mention["end"] == offset:
                yield innermost._replace(kind="close")
            else:
                paused.insert(0, innermost)
                yield innermost._replace(kind="pause")
        yield from (mark._replace(kind="resume") for mark in paused)
        starting = sorted(opening.get(offset, []), key=lambda mark: -mark.mention["end"])
        yield from starting
        inside += paused + starting
    yield result["text"][done:]
