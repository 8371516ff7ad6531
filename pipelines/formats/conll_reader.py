"""Reads CoNLL-2012, and its narrower relatives down to a word and a bracket column."""

import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby, zip_longest
from pathlib import Path

from ..text.document import Document
from .brackets import BracketReader, split_brackets
from .conll_columns import BLANKS, Columns, Sentence, find_columns, split_columns
from .files import error_at, numbered_lines
from .located import LocatedDocument

_BEGIN = re.compile(r"#\s*begin document\b\s*", re.IGNORECASE)
_END = re.compile(r"#\s*end document\b", re.IGNORECASE)
_NAME_AND_PART = re.compile(r"(?:\((.*)\)|(.*?));?\s*(?:(?<=[\s;])part\s+(\d{1,9}))?")
_ROWS_TO_FIND_COLUMNS_IN = 2000

_Lines = list[tuple[int, str]]


@dataclass(frozen=True)
class ConllRows:
    """A document as its file has it, but for the last column."""

    header: str | None  # the reference scorer pairs documents by this exact line
    lines: list[str]  # a word's row is cut where its brackets begin
    word_lines: list[int]  # the index of each word's row in `lines`
    blank: str  # what the file writes for no brackets


def read_conll(text: str, path: Path) -> Iterator[LocatedDocument]:
    documents = list(_split_documents(text, path))
    sentences = [_split_sentences(lines) for _, _, lines in documents]
    columns_by_width = _columns_by_width(sentences)
    for (header, first_line, lines), own in zip(documents, sentences, strict=True):
        document, last_cells = _read_document(own, columns_by_width[_width(own)], path)
        document = replace(document, id=_document_id(header or ""))
        if _is_named_after_annotator(document, path):
            document = replace(document, id=path.resolve().parent.name)
            header = None
        yield LocatedDocument(document, path, first_line, True, _without_brackets(header, lines, last_cells))


def _is_named_after_annotator(document: Document, path: Path) -> bool:
    """INCEpTION exports `curation/DOCUMENT/USER.conll`, and puts the user in the header too."""
    folder = path.resolve().parent
    is_a_documents_folder = folder.suffix[1:].isalpha() or path.stem == "CURATION_USER"  # not `gold` or `v1.0`
    return document.id == path.stem and is_a_documents_folder and folder.parent.name in ("annotation", "curation")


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
    *others, last = split_columns(line)
    return bool(others) and not _is_comment(line) and (last in BLANKS or bool(split_brackets(last)))


def _is_comment(line: str) -> bool:
    """A row may begin with `#` too, as a word; it then ends in a bracket column."""
    if not line.lstrip().startswith("#"):
        return False
    *others, last = split_columns(line)
    if "\t" in line:
        return False if others else not line.endswith("\t")
    return not (len(others) == 1 and (last in BLANKS or split_brackets(last)))


def _document_id(header: str) -> str:
    """The name, followed by the part unless that is 0."""
    match = _NAME_AND_PART.fullmatch(_BEGIN.sub("", header.strip(), count=1))
    assert match, "the pattern takes any line as a bare name"
    name = match[1] or match[2] or ""
    part = int(match[3] or 0)
    return f"{name}; part {part:03d}" if part else name


def _split_sentences(lines: _Lines) -> list[_Lines]:
    rows = [(number, line) for number, line in lines if not _is_comment(line)]
    return [list(group) for is_sentence, group in groupby(rows, lambda row: bool(row[1].strip())) if is_sentence]


def _width(sentences: list[_Lines]) -> int:
    return max((len(split_columns(line)) for sentence in sentences for _, line in sentence), default=0)


def _columns_by_width(documents: list[list[_Lines]]) -> dict[int, Columns]:
    """A short document says little, so all of one width are judged together."""
    samples: dict[int, list[Sentence]] = defaultdict(list)
    row_counts: Counter[int] = Counter()
    for sentences in documents:
        width = _width(sentences)
        sample = samples[width]
        for sentence in sentences:
            if row_counts[width] < _ROWS_TO_FIND_COLUMNS_IN:
                sample.append([split_columns(line) for _, line in sentence[:_ROWS_TO_FIND_COLUMNS_IN]])
                row_counts[width] += len(sentence)
    return {width: find_columns(sample, width) for width, sample in samples.items()}


def _read_document(sentences: list[_Lines], columns: Columns, path: Path) -> tuple[Document, dict[int, str]]:
    """The document, and the last cell of each word by the number of its line."""
    # A tab at a row's end opens an empty last column, as in LitBank, unless the file has one after brackets too.
    lines = (line for sentence in sentences for _, line in sentence)
    tabs_only_trail = any(_ends_in_tab(line) and split_brackets(split_columns(line)[-1]) for line in lines)
    brackets = BracketReader(path)
    words_by_sentence: list[list[str]] = []
    speakers: list[str] = []
    last_cells: dict[int, str] = {}
    for sentence in sentences:
        words = []
        speaker = ""
        for (number, line), (_, next_line) in zip_longest(sentence, sentence[1:], fillvalue=(0, "")):
            cells = split_columns(line)
            may_end_empty = len(cells) == columns.word + 1 or not tabs_only_trail
            if may_end_empty and _ends_in_tab(line):
                cells.append("")
            if len(cells) < columns.word + 2:
                cause = f"expected a word in column {columns.word + 1} and brackets or '-' in a last column"
                raise error_at(path, number, f"{cause}, found {line[:60]!r}")
            if columns.word == 1 and _is_multiword_token(cells[0], next_line):
                if cells[-1] not in BLANKS:
                    raise error_at(path, number, "brackets belong on words, not on a multiword token's range")
                continue
            if cells[-1] not in BLANKS:
                brackets.read(cells[-1], (len(last_cells), len(last_cells) + 1), number)
            if columns.speaker and len(cells) > columns.speaker + 1 and cells[columns.speaker] not in BLANKS:
                speaker = speaker or cells[columns.speaker]
            words.append(cells[columns.word] or "_")  # OntoGUM has a row without its word; it still counts
            last_cells[number] = cells[-1]
        words_by_sentence.append(words)
        speakers.append(speaker)
    return Document.from_sentences(words_by_sentence, speakers).with_word_clusters(brackets.clusters()), last_cells


def _is_multiword_token(row_id: str, next_line: str) -> bool:
    """As in CoNLL-U, `9-10 des` stands above the words `9 de` and `10 les`."""
    first, dash, _ = row_id.partition("-")
    return bool(dash) and first.isdigit() and split_columns(next_line)[0] == first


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
    blank = next((cell for cell in last_cells.values() if cell in BLANKS), "-")
    return ConllRows(header, kept, word_lines, blank)
