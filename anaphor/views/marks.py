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
    opening = defaultdict(list)
    for cluster in result["clusters"]:
        for mention in cluster["mentions"]:
            opening[mention["start"]].append((cluster, mention))
    ends = {mention["end"] for each in opening.values() for _, mention in each}
    inside: list[tuple[Any, Any]] = []
    done = 0
    for offset in sorted({*opening, *ends}):
        yield result["text"][done:offset]
        done, paused = offset, []
        while any(mention["end"] == offset for _, mention in inside):
            if (each := inside.pop())[1]["end"] != offset:
                paused.append(each)
            yield Mark("close" if each[1]["end"] == offset else "pause", *each)
        starting = sorted(opening.get(offset, []), key=lambda each: -each[1]["end"])
        yield from (Mark("resume", *each) for each in reversed(paused))
        yield from (Mark("open", *each) for each in starting)
        inside += [*reversed(paused), *starting]
    yield result["text"][done:]
