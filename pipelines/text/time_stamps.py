"""Finds the time stamps of transcripts and subtitles. What is left reads as `Name: words` lines, or as prose."""

from collections.abc import Iterator

import regex

from ..languages.base import Language
from .edits import Edit
from .layout import LINE_END, LINE_START

_CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_TIME = rf"{_CLOCK}(?i: ?[ap]m)?"
_STAMP = rf"(?:{_TIME}|\[{_TIME}(?: ?[-–] ?{_TIME})?\]|\({_TIME}(?: ?[-–] ?{_TIME})?\))"
_NAME = r"[\p{Lu}\p{Han}][\w.'’-]{0,30}(?:,? (?:\p{Ll}{2,3} ){0,2}[\p{Lu}\d][\w.'’-]{0,30}){0,3}"

_ANY_CLOCK = regex.compile(r"\d:\d\d")
_TIMING = rf"[ \t]*{_CLOCK}[ \t]*-->[ \t]*{_CLOCK}[^\r\n]*+"
_CUE_NAME = rf"(?:[ \t]*\d+[ \t]*|(?<={LINE_END}{{2}})[^\r\n]{{1,200}}+){LINE_END}"  # or its number
_CUE = regex.compile(rf"{LINE_START}(?:{_CUE_NAME})?{_TIMING}\s*?(?:{LINE_END}|\Z)")
_WEBVTT_BLOCK = regex.compile(
    rf"(?:\A\ufeff?WEBVTT|(?<={LINE_END}{{2}})(?:NOTE|STYLE|REGION))\b[^\r\n]*+(?:{LINE_END}(?!{_TIMING})[^\r\n]++)*+"
)
_CUE_MARKUP = regex.compile(rf"<{_CLOCK}>|</?(?:c|lang|ruby|rt)(?:[. ][^<>]{{0,200}})?>|</v>|\{{\\[^{{}}]{{1,200}}\}}")
_VOICE = regex.compile(r"(?P<opening><v(?:\.[\w.-]+)?[ \t]+)(?P<name>[^<>\r\n]{1,100})(?P<closing>>)")
_NEW_VOICE = regex.compile(r"[ \t]*(?:-|>>|&gt;&gt;)[ \t]*")  # how subtitles mark one that has no name
_ENDS_SENTENCE = regex.compile(r"""(?r)[.!?…。！？]["”’)\]]*(?:<[^<>]*>)*\s*\Z""")

_NAME_AND_STAMP = regex.compile(
    rf"{LINE_START}[ \t]*(?P<name>{_NAME})(?P<stamp>(?:[ \t]++(?:[-–—|][ \t])?){_STAMP}:?[ \t]*+{LINE_END}\s*+)(?=\S)"
)
_TIMED_LINE = regex.compile(rf"{_NAME}[ \t]++{_STAMP}[ \t]*+(?![^\r\n])")
_STAMP_BEFORE_COLON = regex.compile(rf"{LINE_START}[ \t]*{_NAME}(?P<stamp>[ \t]++{_STAMP})(?=:\s)")
_OPENING_STAMP = regex.compile(rf"{LINE_START}[ \t]*(?P<stamp>{_STAMP})(?:[ \t]*+(?P<alone>{LINE_END})|[ \t]++)")
_BRACKETED_STAMP = regex.compile(rf"(?<=\S)[ \t]\[{_CLOCK}\]|(?<=:)[ \t]\({_CLOCK}\)")


def time_stamps(text: str, language: Language) -> Iterator[Edit]:
    if not _ANY_CLOCK.search(text):
        return
    if "-->" in text and (cues := list(_CUE.finditer(text))):
        yield from _subtitle_edits(text, cues, language)
        return
    # One line of a kind may be a heading or an appointment, and a timetable has nothing said between its lines.
    headers = list(_NAME_AND_STAMP.finditer(text))
    spoken = [header for header in headers if not _TIMED_LINE.match(text, header.end())]
    if len(spoken) > max(1, len(headers) / 2):
        yield from (Edit(*header.span("stamp"), "colon") for header in headers)
    stamps = [found.span("stamp") for found in _STAMP_BEFORE_COLON.finditer(text)]
    stamps += [found.span() for found in _BRACKETED_STAMP.finditer(text)]
    for found in _OPENING_STAMP.finditer(text):
        if found["alone"] or not found["stamp"][0].isdigit() or language.turn_pattern.match(text, found.start()):
            stamps.append(found.span())
    if len(stamps) > 1:
        yield from (Edit(*span, "hide") for span in stamps)


def _subtitle_edits(text: str, cues: list[regex.Match[str]], language: Language) -> Iterator[Edit]:
    """A sentence runs on into the next cue, unless that has another speaker."""
    if text.lstrip("\ufeff").startswith("WEBVTT"):
        yield from (Edit(*block.span(), "break") for block in _WEBVTT_BLOCK.finditer(text))
    yield from (Edit(*found.span(), "hide") for found in _CUE_MARKUP.finditer(text))
    speaker = None
    said_from = 0  # where the words of the cue before start
    for cue in cues:
        said = text[said_from : cue.start()].rstrip()
        start = said_from + len(said)
        said_from = cue.end()
        label = _VOICE.match(text, cue.end()) or language.turn_pattern.match(text, cue.end())
        if label and label["name"] == speaker and not _ENDS_SENTENCE.search(said):
            yield Edit(start, label.end(), "space")
        elif label:
            speaker = label["name"]
            yield Edit(start, cue.end(), "break")
        elif mark := _NEW_VOICE.match(text, cue.end()):
            yield Edit(start, mark.end(), "break")
        else:
            yield Edit(start, cue.end(), "space")
    for voice in _VOICE.finditer(text):
        yield Edit(*voice.span("opening"), "break")
        yield Edit(*voice.span("closing"), "colon")
