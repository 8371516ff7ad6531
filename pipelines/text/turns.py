"""Finds who speaks in a transcript or a chat, from lines that open with `Name:`."""

from bisect import bisect_right

import regex

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?i: ?[ap]m)?[\])]?"
_NAME = r"\p{L}[\w.'’-]{0,30}(?: [\p{Lu}\d][\w.'’-]{0,30}){0,2}"
TURN = regex.compile(rf"(?<![^\r\n\ufeff])[ \t]{{0,8}}(?:{_TIME} )?(?P<name>{_NAME})(?: {_TIME})?:\s")


def infer_speakers(text: str, sentence_offsets: list[int]) -> list[str]:
    """One for each sentence, given where each starts; none unless the text has two turns."""
    turns = list(TURN.finditer(text))
    if len(turns) < 2:
        return []
    names, starts = ["", *(turn["name"].casefold() for turn in turns)], [turn.start() for turn in turns]
    return [names[bisect_right(starts, offset)] for offset in sentence_offsets]
