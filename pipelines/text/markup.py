"""Finds the blocks of Markdown and HTML: code, headings, lists and tables. Plain text has none, and stays as it is."""

from collections.abc import Iterator

import regex
from markdown_it import MarkdownIt
from markdown_it.token import Token

from .edits import Edit
from .layout import LINE_END

_PARSER = MarkdownIt("commonmark", {"html": False, "inline_definitions": True}).enable("table").disable("inline")
_MAY_HAVE_BLOCKS = regex.compile(r"(?<![^\r\n\ufeff])(?:[ \t]*+[-#`~*+=_|\[]|[ \t]{4}|\t)|\|")
_LINE_END = regex.compile(LINE_END)
_FRONT_MATTER = regex.compile(
    rf"\ufeff?(---|\+\+\+)[ \t]*{LINE_END}[\w-]+ ?[:=].*?{LINE_END}\1[ \t]*(?={LINE_END}|\Z)", regex.DOTALL
)
_HEADING = regex.compile(r"(?P<opening>[^#\r\n]*#+[ \t]*).*?(?P<closing>(?:[ \t]#+)?[ \t]?)(?=[\r\n]|\Z)")
_BULLET = regex.compile(r"[ \t]*[-*+][ \t]+(?:\[[ xX]\][ \t])?")
_CELL_BORDER = regex.compile(r"(?:`[^`\r\n]*`|\\\|)(*SKIP)(*FAIL)|\||[\r\n]+")
_SIGN_OF_CODE = regex.compile(
    r"""[={}\\|] | \$[\sA-Za-z({] | \w\((?!s\)) | \w\[(?!\d+\]) | [^\W_]_[^\W_] | (?<!\S)--?[a-z] | (?<!\S)[./~]*/\w
    | \w\ in\ \w+:\s | ;\s*\}""",
    regex.VERBOSE,
)
_SENTENCE_MARK = regex.compile(r"""[^\W\d_]{2}[.!?,;]['"”’)]*(?:\s|\Z)|[。！？，]""")
_PARAGRAPH = regex.compile(rf"(?:[^\r\n]*+\S[^\r\n]*+|[^\r\n]++){LINE_END}?+(?:[ \t]*+\S[^\r\n]*+{LINE_END}?+)*+")
# Signs of code for each word. Markdown takes indented lines for code, but letters, verse and strings are indented too.
_SIGNS_IN_A_BLOCK = 1 / 25
_SIGNS_IN_A_PARAGRAPH = 1 / 6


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


def unmarked_code(text: str) -> Iterator[Edit]:
    """Locks code that was pasted with no fence around it. It may still be prose, so it is not hidden."""
    if _SIGN_OF_CODE.search(text):
        for paragraph in _PARAGRAPH.finditer(text):
            if _signs_per_word(paragraph[0]) >= _SIGNS_IN_A_PARAGRAPH:
                yield Edit(*paragraph.span(), "lock")


def _block_edits(token: Token, text: str, lines: list[int]) -> Iterator[Edit]:
    """`lines` has where each line of the block starts, and where the block ends."""
    start = lines[0]
    end = lines[-1]
    if token.type in ("hr", "definition") or _is_code(token, text[lines[-2] : end]):
        yield Edit(start, end, "break")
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
        yield Edit(lines[-2], lines[-1], "break")
        if len(lines) == 3:  # more lines are a paragraph with a rule under it
            yield Edit(lines[0], lines[1], "lock")
    elif heading := _HEADING.match(text, lines[0]):
        yield Edit(*heading.span(), "lock")
        yield Edit(*heading.span("opening"), "break")
        yield Edit(*heading.span("closing"), "break")


def _is_code(token: Token, last_line: str) -> bool:
    if token.type not in ("fence", "code_block"):
        return False
    # Tildes also part scenes and underline titles, and a stray fence must not hide the rest of a text.
    is_closed = token.type == "fence" and last_line.strip().startswith(token.markup)
    if is_closed and (token.markup.startswith("`") or token.info.strip().isalnum()):
        return True
    content = token.content.strip()
    is_a_sentence = content[:1].isupper() or _SENTENCE_MARK.search(content)
    if not is_a_sentence and (is_closed or token.type == "code_block"):
        return content[:1].islower() or not any(map(str.isalpha, content))
    return _signs_per_word(content) >= _SIGNS_IN_A_BLOCK


def _signs_per_word(text: str) -> float:
    return len(_SIGN_OF_CODE.findall(text)) / max(1, len(text.split()))
