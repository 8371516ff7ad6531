"""CoNLL-2012, and its narrower relatives down to a word and a bracket column."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from ..text.document import Document
from .brackets import BracketReader, split_brackets
from .files import error_at, numbered_lines
from .located import LocatedDocument

_BEGIN = re.compile(r"#\s*begin document\b\s*", re.IGNORECASE)
_END = re.compile(r"#\s*end document\b", re.IGNORECASE)
_NAME_AND_PART = re.compile(r"(?:\((.*)\)|(.*?));?\s*(?:(?<=[\s;])part\s+(\d{1,9}))?")
_BLANKS = ("", "-", "_")
_WORD_COLUMN, _SPEAKER_COLUMN = 3, 9

_Lines = list[tuple[int, str]]


@dataclass(frozen=True)
class ConllRows:
    """A document as its file has it, but for the last column."""

    header: str | None  # the reference scorer pairs documents by this exact line
    lines: list[str]  # a word's row is cut where its brackets begin
    word_lines: list[int]  # the index of each word's row in `lines`
    blank: str  # what the file writes for no brackets


def read_conll(text: str, path: Path) -> Iterator[LocatedDocument]:
    for header, first_line, lines in _split_documents(text, path):
        document, source = _read_document(header, lines, path)
        yield LocatedDocument(document, path, first_line, True, source)


def has_header(text: str) -> bool:
    return any(_BEGIN.match(line.strip()) for _, line in numbered_lines(text))


def _split_documents(text: str, path: Path) -> Iterator[tuple[str | None, int, _Lines]]:
    """Each document's header, the number of its first line, and its lines. A file without headers is one document."""
    header: str | None = None
    first_line = 0
    lines: _Lines = []
    for number, line in numbered_lines(text):
        if _BEGIN.match(line.strip()):
            if header is not None:
                break
            _skip_stray_lines(lines, path)
            header = line
            first_line = number
            lines = []
        elif not _END.match(line.strip()):
            lines.append((number, line))
        elif header is not None:
            yield header, first_line, lines
            header = None
            lines = []
        elif any(_looks_like_row(stray) for _, stray in lines):
            raise error_at(path, number, "'#end document' has no '#begin document'")
    if header is not None:
        raise error_at(path, first_line, "this document has no '#end document'; is it cut short?")
    if first_line:
        _skip_stray_lines(lines, path)
    elif any(line.strip() and not _is_comment(line) for _, line in lines):
        yield None, 1, lines


def _skip_stray_lines(lines: _Lines, path: Path) -> None:
    """The reference scorer ignores what lies between documents. So do we, but not silently if it may be words."""
    if rows := [number for number, line in lines if _looks_like_row(line)]:
        cause = f"skipped {len(rows)} row(s) outside '#begin document' and '#end document'"
        warnings.warn(f"{path}:{rows[0]}: {cause}", stacklevel=2)


def _looks_like_row(line: str) -> bool:
    *others, last = _columns(line)
    return bool(others) and not _is_comment(line) and (last in _BLANKS or bool(split_brackets(last)))


def _is_comment(line: str) -> bool:
    """A row may begin with `#` too, as a word; it then ends in a bracket column."""
    if not line.lstrip().startswith("#"):
        return False
    *others, last = _columns(line)
    if "\t" in line:
        return False if others else not line.endswith("\t")
    return not (len(others) == 1 and (last in _BLANKS or split_brackets(last)))


def _columns(line: str) -> list[str]:
    line = line.strip()
    return re.split(r" *\t *" if "\t" in line else " +", line)


def _document_id(header: str) -> str:
    """The name, followed by the part unless that is 0."""
    match = _NAME_AND_PART.fullmatch(_BEGIN.sub("", header.strip(), count=1))
    assert match, "the pattern takes any line as a bare name"
    name, part = match[1] or match[2] or "", int(match[3] or 0)
    return f"{name}; part {part:03d}" if part else name


def _read_document(header: str | None, lines: _Lines, path: Path) -> tuple[Document, ConllRows]:
    rows = [(number, line) for number, line in lines if not _is_comment(line)]
    # Narrow files end in the word and the brackets. The widest row tells, as a last column may be empty.
    width = max((len(_columns(line)) for _, line in rows), default=0)
    word_column = max(0, min(_WORD_COLUMN, width - 2))
    # A tab at a row's end opens an empty last column, as in LitBank, unless the file has one after brackets too.
    tabs_only_trail = any(_ends_in_tab(line) and split_brackets(_columns(line)[-1]) for _, line in rows)
    brackets = BracketReader(path)
    sentences: list[list[str]] = []
    speakers: list[str] = []
    last_cells: dict[int, str] = {}  # of each word, by the number of its line
    for is_sentence, sentence_rows in groupby(rows, key=lambda row: bool(row[1].strip())):
        if not is_sentence:
            continue
        words = []
        speaker = ""
        for number, line in sentence_rows:
            columns = _columns(line)
            may_end_empty = len(columns) == word_column + 1 or (columns[-1] in _BLANKS and not tabs_only_trail)
            if may_end_empty and _ends_in_tab(line):
                columns.append("")
            if len(columns) < word_column + 2:
                cause = f"expected a word in column {word_column + 1} and brackets or '-' in a last column"
                raise error_at(path, number, f"{cause}, found {line[:60]!r}")
            if columns[-1] not in _BLANKS:
                brackets.read(columns[-1], (len(last_cells), len(last_cells) + 1), number)
            if len(columns) > _SPEAKER_COLUMN + 1 and columns[_SPEAKER_COLUMN] not in _BLANKS:
                speaker = speaker or columns[_SPEAKER_COLUMN]
            words.append(columns[word_column] or "_")  # OntoGUM has a row without its word; it still counts
            last_cells[number] = columns[-1]
        sentences.append(words)
        speakers.append(speaker)
    document = Document.from_sentences(sentences, speakers).with_word_clusters(brackets.clusters())
    return replace(document, id=_document_id(header or "")), _without_brackets(header, lines, last_cells)


def _ends_in_tab(line: str) -> bool:
    return line.rstrip(" ").endswith("\t")


def _without_brackets(header: str | None, lines: _Lines, last_cells: dict[int, str]) -> ConllRows:
    kept = []
    word_lines = []
    for index, (number, line) in enumerate(lines):
        if number in last_cells:
            word_lines.append(index)
            cell = last_cells[number]
            line = line.rstrip().removesuffix(cell) if cell else line.rstrip() + "\t"
        kept.append(line)
    blank = next((cell for cell in last_cells.values() if cell in _BLANKS), "-")
    return ConllRows(header, kept, word_lines, blank)
