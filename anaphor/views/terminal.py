"""A result as text with brackets, coloured unless NO_COLOR is set."""

import os
import re
from collections.abc import Mapping
from typing import Any

from .facts import facts_of
from .marks import marked

_COLOURS = (36, 35, 32, 33, 34, 31)
_CONTROLS = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")  # a text must not steer the terminal


def format_terminal(result: Mapping[str, Any], name: str = "") -> str:
    def colour(clusters: list[int]) -> str:
        code = _COLOURS[clusters[-1] % len(_COLOURS)] if clusters else 0
        return "" if os.environ.get("NO_COLOR") else f"\x1b[{code}m"

    parts = [f"{harmless(name)}:\n" if name else ""]
    inside: list[int] = []  # the clusters of the mentions that are open
    for piece in marked(result):
        if isinstance(piece, str):
            parts.append(harmless(piece))
        elif piece.kind == "open":
            inside.append(piece.cluster["id"])
            parts.append(f"{colour(inside)}[")
        elif piece.kind == "close":
            number = piece.cluster["id"]
            inside.remove(number)
            parts.append(f"{colour([number])}]{number}{colour(inside)}")
    if "resolved_text" in result:
        parts.append(f"\n\n{harmless(result['resolved_text'])}")
    parts += [f"\n\n{harmless(chunk['resolved_text'])}" for chunk in result.get("chunks", [])]
    if facts := facts_of(result):
        lines = (f"{fact.head['representative']} | {fact.label} | {fact.tail['representative']}" for fact in facts)
        parts.append("\n\n" + harmless("\n".join(lines)))
    return "".join(parts) + "\n"


def harmless(text: str) -> str:
    """Keeps lines and tabs, and replaces what a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n").replace("\r", "\n"))
