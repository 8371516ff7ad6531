"""Puts names in the place of pronouns. A text must never get worse by it, so in doubt the pronoun stays."""

from collections.abc import Mapping
from typing import Any

from .replacements import ReplacementFinder, inner_names


def rewrite(result: Mapping[str, Any], finder: ReplacementFinder) -> dict[str, Any]:
    """The `resolved_text` and `replacements` of a result."""
    chosen = finder.for_pronouns(result["clusters"])
    text = result["text"]
    pieces = []
    replacements = []
    done = 0
    length = 0
    for _, found in sorted(chosen.items()):
        if (phrase := found.phrase(found.slot, inner_names(found.name, chosen))) is None:
            continue
        start, end = finder.prose.in_place.character_span(found.slot.words)
        pieces += [text[done:start], phrase]
        length += start - done
        offsets = {"start": start, "end": end, "resolved_start": length, "resolved_end": length + len(phrase)}
        replacements.append(offsets | {"cluster": found.cluster, "score": found.score})
        length += len(phrase)
        done = end
    return {"resolved_text": "".join(pieces) + text[done:], "replacements": replacements}
