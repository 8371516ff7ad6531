"""Finds the markup within lines: code, addresses, tags, links and emphasis. markdown-it gives no offsets for these."""

import html
from collections.abc import Iterator, Sequence

import regex
from markdown_it.common.html_blocks import block_names

from .edits import Action, Edit
from .layout import LINE_END

# Markup may touch a Chinese character, as no space comes between words there.
_SPACED_LETTER = r"[^\W_\p{Han}]"
_IN_PARAGRAPH = rf"(?:[^\r\n]|{LINE_END}(?![ \t]*[\r\n]))"
# In older texts a backtick opens a quotation: `Come,' she said, `now.' Treebanks write ``so''.
_CODE_SPAN = (
    r"(?::\w{1,20}:)?(?<![^\W\p{Han}]|`)(?P<ticks>`++)(?!\s[^`]{0,500}?\s'{1,2}\s)"
    rf"(?P<code>{_IN_PARAGRAPH}{{1,500}}?)(?<!`)(?P=ticks)(?!`)(?!(?<=\s`+)\w|t\b)"
)
_INLINE_TAGS = "a abbr b bdi big cite del em font i ins mark q s small span strike strong sub sup time u wbr".split()  # noqa: SIM905
_ATTRIBUTES = r"(?:\s[^<>]{0,2000}+)?/?>"
_CODE_AND_TAGS = regex.compile(
    "|".join(
        [
            _CODE_SPAN,
            r"<(?P<element>(?i:code|kbd|samp|tt|var))\b[^<>]{0,200}>(?P<code>[^<]{1,500})</(?P=element)>",
            r"(?P<break><(?P<element>(?i:pre|script|style|svg))\b(?s:(?!<(?P=element)\b).)*?</(?P=element)>)",
            r"(?P<break><(?P<element>(?i:h[1-6]|title))\b[^<>]{0,200}>)"
            r"(?=(?P<heading>(?s:.){1,300}?)</(?P=element)>)",
            r"(?P<hide><!--(?s:(?!<!--).)*?-->)",
            rf"(?P<break></?(?i:\L<block_tags>){_ATTRIBUTES})",
            rf"(?P<space></?(?i:br|img|picture|source|video){_ATTRIBUTES}|&nbsp;)",
            rf"(?P<hide></?(?i:\L<inline_tags>){_ATTRIBUTES}|</[\w:-]+>|<[\w:-]+\s+[\w:-]+=[^<>]{{0,2000}}+>)",
            r"(?P<code><[a-z][a-z0-9+.-]{1,20}://[^\s<>]++>)",
            r"(?P<code>\{\{[^{}\r\n]++\}\}|\{%[^{}\r\n]++\}|\$\$[^$]{1,2000}+\$\$)",  # templates and formulas
        ]
    ),
    block_tags=[*block_names, "!doctype", "pre"],
    inline_tags=[*_INLINE_TAGS, "code"],
)
_LABEL = r"(?:[^\[\]]|\[[^\[\]]{0,200}+\]){0,1000}+"
_TITLE = r"""\s+(?:"[^"]{0,300}+"|'[^']{0,300}+')"""
_TARGET = rf"(?:\((?:[^()\s]|\([^()\s]*+\)){{0,2000}}+(?:{_TITLE})?\)|\[(?!\d+\])[^\[\]]{{1,200}}+\])"
_IMAGE = regex.compile(rf"(?P<hide>!\[{_LABEL}\]{_TARGET}|\[\^[\w-]+\]:?)")  # and a footnote's mark
_LINK = regex.compile(
    rf"""(?P<hide>\[\[)(?P<lock>[^\[\]]{{1,200}}+)(?P<hide>\]\])
    | (?P<hide>\[)(?P<lock>{_LABEL})(?P<hide>\]\[\])
    | (?P<hide>\[)(?!\d+\]\[){_LABEL}(?P<hide>\]{_TARGET})""",
    regex.VERBOSE,
)
_BRACKETED = regex.compile(r"\[([^\[\]]{1,200}+)\](?:\[([^\[\]]{1,200}+)\])?")
_DEFINITION = regex.compile(r"^ {0,3}\[([^\[\]^]{1,200}+)\]:\s*\S", regex.MULTILINE)
_ADDRESS = regex.compile(
    r"(?P<code>(?<![^\W\p{Han}]|[.+-])(?:[a-z][a-z0-9+.-]{1,20}://|www\.)"
    r"(?:[^\s<>()\[\]\"\p{Han}，。、；：！？（）]|(?<=[/=])\p{Han}+|\([^\s()]*+\))*(?<![.,;:!?'’”*_])"
    r"|(?<!\w)__[a-z_]+__)"
)
_EMPHASIS = regex.compile(
    rf"(?<!{_SPACED_LETTER}|\\)(?P<hide>(?P<marks>(?P<mark>[*_])(?P=mark){{0,2}}+|(?P<mark>~)~))(?=\S)"
    rf"(?:(?!(?P=mark)){_IN_PARAGRAPH}){{1,2000}}+(?<=\S)(?P<hide>(?P=marks))(?!{_SPACED_LETTER})"
)
_CHARACTER_REFERENCE = regex.compile(r"&(?:[A-Za-z][A-Za-z\d]{1,31}|#\d{1,7}|#[xX][\dA-Fa-f]{1,6});")
_ACTIONS: list[Action] = ["hide", "space", "break", "code", "lock", "heading"]


def code_and_tags(text: str) -> Iterator[Edit]:
    for found in _CODE_AND_TAGS.finditer(text) if _has_any(text, ["`", "<", "&", "{", "$$"]) else ():
        if found["code"] is None:
            yield from _edits_of(found)
        else:
            start, end = found.span("code")
            yield Edit(found.start(), start, "hide")
            yield Edit(start, end, "code")
            yield Edit(end, found.end(), "hide")


def images(text: str) -> Iterator[Edit]:
    return _edits(_IMAGE, text, "[")


def links(text: str) -> Iterator[Edit]:
    """A link's words stay. Where they are also what finds its target, they are locked."""
    return _edits(_LINK, text, "[")


def defined_labels(source: str) -> set[str]:
    return {label.casefold() for label in _DEFINITION.findall(source)} if "]:" in source else set()


def references(text: str, labels: set[str]) -> Iterator[Edit]:
    """The links that only a definition tells from plain brackets: `[label]` and `[words][1]`."""
    for found in _BRACKETED.finditer(text) if labels else ():
        if (found[2] or found[1]).casefold() in labels:
            yield Edit(found.start(), found.start(1), "hide")
            yield Edit(found.end(1), found.end(), "hide")
            if found[2] is None:
                yield Edit(*found.span(1), "lock")


def addresses(text: str) -> Iterator[Edit]:
    return _edits(_ADDRESS, text, "://", "www.", "__")


def emphasis(text: str) -> Iterator[Edit]:
    """One level of it."""
    return _edits(_EMPHASIS, text, "*", "_", "~~")


def character_references(text: str) -> Iterator[Edit]:
    """Such as `&rsquo;`. One that stands for no single character is code."""
    for found in _CHARACTER_REFERENCE.finditer(text) if "&" in text else ():
        meant = html.unescape(found[0])
        yield Edit(*found.span(), "code" if len(meant) != 1 else "space" if meant.isspace() else "unescape")


def _edits(pattern: regex.Pattern[str], text: str, *telltales: str) -> Iterator[Edit]:
    """Most texts have none of the `telltales`, and are spared the search."""
    for found in pattern.finditer(text) if _has_any(text, telltales) else ():
        yield from _edits_of(found)


def _edits_of(found: regex.Match[str]) -> Iterator[Edit]:
    """A group's name says what becomes of each thing that it matched."""
    for action in _ACTIONS:
        if action in found.re.groupindex:
            yield from (Edit(*span, action) for span in found.spans(action))


def _has_any(text: str, telltales: Sequence[str]) -> bool:
    return any(telltale in text for telltale in telltales)
