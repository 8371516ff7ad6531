"""CoNLL-2012, and its narrower relatives down to a word and a bracket column."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from ...pipelines.document import Document
from .alignment import align_words, one_line, sentence_speakers
from .brackets import BracketReader, split_brackets, write_brackets
from .files import LocatedDocument, error_at, numbered_lines

_BEGIN = re.compile(r"#\s*begin document\b\s*(.*)", re.IGNORECASE)
_END = re.compile(r"#\s*end document\b", re.IGNORECASE)
_NAME_AND_PART = re.compile(r"(?:\((.*)\)|(.*?));?\s*(?:(?<=[\s;])part\s+(\d{1,9}))?")
_ID_WITH_PART = re.compile(r"(.*); part (?!000)(\d{3}|[1-9]\d{3,8})", re.ASCII)
_BLANKS = ("", "-", "_")
_WORD_COLUMN, _SPEAKER_COLUMN = 3, 9

_Lines = list[tuple[int, str]]


def read_conll(text: str, path: Path) -> Iterator[LocatedDocument]:
    for header, line, rows in _split_documents(text, path):
        yield LocatedDocument(replace(_read_rows(rows, path), id=_document_id(header)), path, line, True)


def _split_documents(text: str, path: Path) -> Iterator[tuple[str, int, _Lines]]:
    """Each document's header, first line and rows. A file without headers is one document."""
    header, first_line = None, 0
    rows: _Lines = []
    for number, line in numbered_lines(text):
        if begin := _BEGIN.match(line.strip()):
            if header is not None:
                break
            _refuse_stray_rows(rows, path)
            header, first_line, rows = begin[1], number, []
        elif _END.match(line.strip()):
            if header is None:
                raise error_at(path, number, "'#end document' has no '#begin document'")
            yield header, first_line, rows
            header, rows = None, []
        elif not _is_comment(line):
            rows.append((number, line))
    if header is not None:
        raise error_at(path, first_line, "this document has no '#end document'; is it cut short?")
    if first_line:
        _refuse_stray_rows(rows, path)
    elif any(line.strip() for _, line in rows):
        yield "", 1, rows


def _refuse_stray_rows(rows: _Lines, path: Path) -> None:
    for number, line in rows:
        if line.strip():
            raise error_at(path, number, "this row is outside '#begin document' and '#end document'")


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
    match = _NAME_AND_PART.fullmatch(header)
    assert match, "the pattern takes any line as a bare name"
    name, part = match[1] or match[2] or "", int(match[3] or 0)
    return f"{name}; part {part:03d}" if part else name


def _read_rows(rows: _Lines, path: Path) -> Document:
    # Narrow files end in the word and the brackets. The widest row tells, as a last column may be empty.
    width = max((len(_columns(line)) for _, line in rows), default=0)
    word_column = max(0, min(_WORD_COLUMN, width - 2))
    brackets = BracketReader(path)
    sentences, speakers, word_count = [], [], 0
    for is_sentence, sentence_rows in groupby(rows, key=lambda row: bool(row[1].strip())):
        if not is_sentence:
            continue
        words, speaker = [], ""
        for number, line in sentence_rows:
            columns = _columns(line)
            if len(columns) == word_column + 1 and line.rstrip(" ").endswith("\t"):
                columns.append("")
            if len(columns) < word_column + 2:
                cause = f"expected a word in column {word_column + 1} and brackets or '-' in a last column"
                raise error_at(path, number, f"{cause}, found {line[:60]!r}")
            if columns[-1] not in _BLANKS:
                brackets.read(columns[-1], (word_count, word_count + 1), number)
            if len(columns) > _SPEAKER_COLUMN + 1 and columns[_SPEAKER_COLUMN] not in _BLANKS:
                speaker = speaker or columns[_SPEAKER_COLUMN]
            words.append(columns[word_column] or "_")  # OntoGUM has a row without its word; it still counts
            word_count += 1
        sentences.append(words)
        speakers.append(speaker)
    return Document.from_sentences(sentences, speakers).with_word_clusters(brackets.clusters())


def format_conll(document: Document) -> str:
    """The twelve columns of CoNLL-2012, blank where we know nothing."""
    document = align_words(document)
    with_part = _ID_WITH_PART.fullmatch(one_line(document.id))
    name, part = with_part.groups() if with_part else (one_line(document.id), "000")
    row_name = name.replace(" ", "_").lstrip("#\ufeff") or "-"
    forms, brackets = document.forms, write_brackets(document)
    lines = [f"#begin document ({name}); part {part}"]
    for (start, end), speaker in zip(document.sentence_ranges, sentence_speakers(document), strict=True):
        for index in range(start, end):
            columns = [row_name, str(int(part)), str(index - start), forms[index], *"-----", speaker or "-"]
            lines.append("\t".join([*columns, "*", "|".join(brackets[index]) or "-"]))
        lines.append("")
    return "\n".join([*lines, "#end document", ""])
