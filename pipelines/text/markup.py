"""Finds the blocks of Markdown and HTML: code, headings, lists and tables. Plain text has none, and stays as it is."""

from collections.abc import Iterator

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from .edits import Edit
from .layout import LINE_END, LINE_START

_PARSER = MarkdownIt("commonmark", {"html": False, "inline_definitions": True}).enable("table").disable("inline")
_MAY_HAVE_BLOCKS = regex.compile(rf"{LINE_START}(?:[ \t]*+[-#`~*+=_|\[]|[ \t]{{4}}|\t)|\|")
_LINE_END = regex.compile(LINE_END)
_FRONT_MATTER = regex.compile(
    rf"\ufeff?(---|\+\+\+)[ \t]*{LINE_END}[\w-]+ ?[:=].*?{LINE_END}\1[ \t]*(?={LINE_END}|\Z)", regex.DOTALL
)
_HEADING = regex.compile(r"(?P<opening>[^#\r\n]*#+[ \t]*)(?P<title>.*?)(?P<closing>(?:[ \t]#+)?[ \t]?)(?=[\r\n]|\Z)")
_BULLET = regex.compile(r"[ \t]*[-*+][ \t]+(?:\[[ xX]\][ \t])?")
_CELL_BORDER = regex.compile(r"(?:`[^`\r\n]*`|\\\|)(*SKIP)(*FAIL)|\||[\r\n]+")
_SIGN_OF_CODE = regex.compile(
    r"""[={}\\|] | \$[\sA-Za-z({] | [^\W\p{Han}]\((?!s\)) | \w\[(?!\d+\]) | [^\W_]_[^\W_] | (?<!\S)--?[a-z]
    | (?<!\S)[./~]*/\w | \w\ in\ \w+:\s | ;\s*\}""",
    regex.VERBOSE,
)
_SENTENCE_MARK = regex.compile(r"""[^\W\d_]{2}[.!?,;]['"”’)]*(?:\s|\Z)|[。！？，]""")
_SENTENCE_END = regex.compile(r"\p{Ll}{2}\.\s")
_LETTER = regex.compile(r"\p{L}")
_WORD = regex.compile(r"\p{Han}{1,2}|[^\s\p{Han}]+")  # Chinese has no spaces to count
_NOT_BLANK = regex.compile(r"\S")
_INLINE_CODE = regex.compile(r"`+[^`\r\n]+`+")
_CODE_IN_A_SENTENCE = regex.compile(r"(?<!\S)(?:--?[a-z][\w-]*+|[a-z_]++:) [a-z]+|\{[^{}\r\n]*+\}")  # --lang it
_TILDES_UNDER_A_TITLE = regex.compile(
    rf"(?<=\A|\A\ufeff|\n\r?\n|~\r?\n)(?P<title>[^\r\n~]{{1,200}}+){LINE_END}(?P<underline>~{{4,}}+)(?![^\r\n])"
)
_PARAGRAPH = regex.compile(rf"(?:[^\r\n]*+\S[^\r\n]*+|[^\r\n]++){LINE_END}?+(?:[ \t]*+\S[^\r\n]*+{LINE_END}?+)*+")
# Signs of code for each word. Markdown takes indented lines for code, but letters, verse and strings are indented too.
_SIGNS_IN_A_BLOCK = 1 / 25
_SIGNS_IN_A_PARAGRAPH = 1 / 6
_WORDS_IN_A_COMMAND = 4  # on average, where there is no other sign


def blocks(text: str) -> Iterator[Edit]:
    if not _MAY_HAVE_BLOCKS.search(text):
        return
    if front_matter := _FRONT_MATTER.match(text):
        yield Edit(*front_matter.span(), "break")
    skipped = front_matter.end() if front_matter else int(text.startswith("\ufeff"))
    line_starts = [skipped, *(found.end() for found in _LINE_END.finditer(text, skipped)), len(text)]
    for token in _PARSER.parse(text[skipped:]):
        if token.map:
            yield from _block_edits(token, text, line_starts[token.map[0] : token.map[1] + 1])


def underlines(text: str) -> Iterator[Edit]:
    """Those of reStructuredText's titles, which Markdown would pair up as a fence."""
    for found in _TILDES_UNDER_A_TITLE.finditer(text) if "~~~~" in text else ():
        if len(found["underline"]) >= len(found["title"].rstrip()):
            yield Edit(*found.span("title"), "heading")
            yield _end_of_heading(text, *found.span("underline"), title=found["title"])


def unmarked_code(text: str) -> Iterator[Edit]:
    """Locks code that was pasted with no fence around it. It may still be prose, so it is not hidden."""
    yield from (Edit(*found.span(), "lock") for found in _CODE_IN_A_SENTENCE.finditer(text))
    is_cased = not text.islower()
    for paragraph in _PARAGRAPH.finditer(text):
        is_unpunctuated = is_cased and not _is_a_sentence(paragraph[0])
        if is_unpunctuated or _signs_per_word(paragraph[0]) >= _SIGNS_IN_A_PARAGRAPH:
            yield Edit(*paragraph.span(), "lock")


def _block_edits(token: Token, text: str, lines: list[int]) -> Iterator[Edit]:
    """`lines` has where each line of the block starts, and where the block ends."""
    start = lines[0]
    end = lines[-1]
    if token.type in ("hr", "definition") or (token.type == "fence" and _fences_code(token, text[lines[-2] : end])):
        yield Edit(start, end, "break")
    elif token.type == "code_block":
        is_set_off = bool(_NOT_BLANK.search(text, 0, start) or _NOT_BLANK.search(text, end))
        for paragraph in _PARAGRAPH.finditer(text, start, end):
            if _looks_like_code(paragraph[0], is_set_off):
                yield Edit(*paragraph.span(), "break")
    elif token.type == "heading_open":
        yield from _heading_edits(token, text, lines)
    elif token.type == "list_item_open" and (bullet := _BULLET.match(text, start)):
        yield Edit(*bullet.span(), "break")
    elif token.type == "table_open":
        yield Edit(lines[1], lines[2], "break")  # the row of dashes
        for first, last in (start, lines[1]), (lines[2], end):
            yield from (Edit(*border.span(), "break") for border in _CELL_BORDER.finditer(text, first, last))


def _heading_edits(token: Token, text: str, lines: list[int]) -> Iterator[Edit]:
    """Links point at a heading by its words, so they are locked."""
    if not token.markup.startswith("#"):  # underlined
        yield _end_of_heading(text, lines[-2], lines[-1], title=text[lines[-3] : lines[-2]])
        is_one_line = not _LETTER.search(text, lines[0], lines[-3])  # but for reStructuredText's overline
        if is_one_line and not _SENTENCE_END.search(text, lines[-3], lines[-2]):  # else a paragraph over a rule
            yield Edit(lines[-3], lines[-2], "heading")
    elif heading := _HEADING.match(text, lines[0]):
        yield Edit(*heading.span(), "heading")
        yield Edit(*heading.span("opening"), "break")
        yield _end_of_heading(text, *heading.span("closing"), title=heading["title"])


def _end_of_heading(text: str, start: int, end: int, title: str) -> Edit:
    """An encoder sees no line breaks, and without a full stop it would read `Falcon Falcon is a parser`."""
    needs_stop = title.rstrip()[-1:].isalnum() and start < len(text)
    return Edit(start, max(end, start + 1), "stop") if needs_stop else Edit(start, end, "break")


def _fences_code(token: Token, last_line: str) -> bool:
    """Tildes also part scenes, and a stray fence must not hide the rest of a text."""
    is_closed = last_line.strip().startswith(token.markup)
    if is_closed and (token.markup.startswith("`") or token.info.strip().isalnum()):
        return True
    return _looks_like_code(token.content, is_set_off=is_closed)


def _looks_like_code(block: str, is_set_off: bool) -> bool:
    """A block that `is_set_off` from other text may be code though it has only words, as `make test` has."""
    if _signs_per_word(_INLINE_CODE.sub("code", block)) >= _SIGNS_IN_A_BLOCK:
        return True
    is_terse = _word_count(block) <= _WORDS_IN_A_COMMAND * len(block.strip().splitlines())
    return is_set_off and is_terse and not _is_a_sentence(block)


def _is_a_sentence(block: str) -> bool:
    opening = _LETTER.search(block)
    return bool(opening and not opening[0].islower()) or bool(_SENTENCE_MARK.search(block))


def _signs_per_word(text: str) -> float:
    return len(_SIGN_OF_CODE.findall(text)) / max(1, _word_count(text))


def _word_count(text: str) -> int:
    return len(text.split() if text.isascii() else _WORD.findall(text))
