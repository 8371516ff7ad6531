"""Finds what a mail program or a converter did to the lines of a text, which says nothing about its meaning."""

from collections.abc import Iterator

import regex

from .edits import Edit

LINE_END = r"(?>\r\n|\r|\n)"
LINE_START = r"(?<![^\r\n\ufeff])"
# Python's prompt is not a quotation three deep, though both are written `>>> `.
_STATEMENT = r"(?:import |from \S+ import |(?:for|if|with|def|class) [^\r\n]*:|[\w.]+(?:[(\[]| =))"
# A session ends before its closing fence, or the rest of the text would be taken for the block.
_SESSION = rf"(?P<session>[ \t]*>>> {_STATEMENT}[^\r\n]*+(?:{LINE_END}[ \t]*+(?!```)\S[^\r\n]*+)*+)"
_MARKS = r"(?P<marks>(?:(?:[ \t]{0,8}>)++[ \t]?+)?+)(?=[ \t]*+(?P<words>\S)?)"
_QUOTED_LINE = regex.compile(rf"{LINE_START}(?:{_SESSION}|{_MARKS})")
_GAP = regex.compile(rf"(?<=\S)[ \t]*+(?:(?P<ends>{LINE_END})[ \t]*+)++(?=\S)")
_SHORTEST_WRAPPED_LINE = 25  # characters
_DOUBLED_SHARE = 0.8  # of all gaps between lines
_WRAPPED_SHARE = 0.2  # in wrapped prose some three quarters fall within a sentence


def quotation_marks_of_mail(text: str) -> Iterator[Edit]:
    """The `> ` before each quoted line. Where their number changes, so does the writer, and a paragraph opens."""
    if ">" not in text:
        return
    depth = 0
    for line in _QUOTED_LINE.finditer(text):
        if line["session"]:
            yield Edit(*line.span(), "break")
        elif line["words"] and (new_depth := line[0].count(">")) != depth:
            yield Edit(*line.span(), "break" if line.start() else "hide")
            depth = new_depth
        elif line["marks"]:
            yield Edit(*line.span(), "hide")


def double_spacing(text: str) -> Iterator[Edit]:
    """Every second line end, in a text that has blank lines after its lines even in the middle of sentences."""
    if "\n" not in text and "\r" not in text:
        return
    gaps = list(_GAP.finditer(text))
    doubled = [gap for gap in gaps if len(gap.spans("ends")) > 1]
    wrapped = sum(_is_within_sentence(text, *gap.span()) for gap in doubled)
    is_mostly_wrapped = wrapped > _WRAPPED_SHARE * len(gaps) and len(doubled) >= _DOUBLED_SHARE * len(gaps)
    is_wholly_doubled = wrapped >= 2 and len(doubled) == len(gaps)  # as a mail with many short lines is
    if not (is_mostly_wrapped or is_wholly_doubled):
        return
    for gap in doubled:
        for start, end in gap.spans("ends")[1::2]:
            yield Edit(start, end, "hide")


def _is_within_sentence(text: str, start: int, end: int) -> bool:
    line = text[max(0, start - _SHORTEST_WRAPPED_LINE) : start]
    is_full = len(line.splitlines()[-1]) == _SHORTEST_WRAPPED_LINE
    goes_on = line[-1].isalnum() or line[-1] in ",;"
    is_indented = text.endswith(("    ", "\t"), start, end)  # as code is, after the sentence that brings it in
    return is_full and goes_on and text[end].islower() and not is_indented
