"""Writes CoNLL: a source's own rows with new brackets, or the columns of CoNLL-2012."""

import re

from ..text.document import Document
from .alignment import align_words, check_alignment, one_line, sentence_speakers
from .brackets import write_brackets
from .conll_reader import ConllRows

_ID_WITH_PART = re.compile(r"(.*); part (?!000)(\d{3}|[1-9]\d{3,8})", re.ASCII)


def format_conll(document: Document, source: object = None) -> str:
    """The source's rows with the document's brackets; without a source, the twelve columns of CoNLL-2012."""
    if not isinstance(source, ConllRows):
        document = align_words(document)
        source = _new_rows(document)
    check_alignment(document, len(source.word_lines))
    lines = list(source.lines)
    for index, brackets in zip(source.word_lines, write_brackets(document), strict=True):
        lines[index] += "|".join(brackets) or source.blank
    name, part = _name_and_part(document)
    header = source.header or f"#begin document ({name}); part {part}"
    return "\n".join([header, *lines, "#end document", ""])


def _new_rows(document: Document) -> ConllRows:
    """The columns are blank where we know nothing."""
    name, part = _name_and_part(document)
    row_name = name.replace(" ", "_").lstrip("#\ufeff") or "-"
    forms = document.forms
    lines: list[str] = []
    word_lines = []
    for (start, end), speaker in zip(document.sentence_ranges, sentence_speakers(document), strict=True):
        for index in range(start, end):
            word_lines.append(len(lines))
            columns = [row_name, str(int(part)), str(index - start), forms[index], *"-----", speaker or "-", "*"]
            lines.append("\t".join(columns) + "\t")
        lines.append("")
    return ConllRows(None, lines, word_lines, blank="-")


def _name_and_part(document: Document) -> tuple[str, str]:
    name = one_line(document.id)
    with_part = _ID_WITH_PART.fullmatch(name)
    return (with_part[1], with_part[2]) if with_part else (name, "000")
