"""Reads CoNLL-U with CorefUD's `Entity` brackets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_comment_line, parse_id_value, parse_pair_value

from ..languages.table import language_of
from ..text.document import Document
from ..text.spans import WordRange
from .brackets import BracketReader
from .files import error_at, numbered_lines
from .located import LocatedDocument

NEW_DOCUMENT_KEYS = ("newdoc", "newdoc id", "newdoc_id")
ENTITY_FIELDS_KEY = "global.Entity"
_ID_FIELDS = ("eid", "GRP")  # the second is GUM's name
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\[strnp\\]|\\u[0-9A-Fa-f]{4}")

_Misc = dict[str, str | None]
_RowId = int | tuple[int, str, int]  # a word; or a multiword token, 1-2, or an empty node, 1.1


@dataclass(frozen=True)
class ConlluRows:
    """A document's comments, rows and blank lines, as its file has them."""

    lines: list[str]
    entity_fields: Sequence[str] = ()  # as the file has last declared them


def read_conllu(text: str, path: Path) -> Iterator[LocatedDocument]:
    reader = _DocumentReader(path, 1, name=None, entity_fields=())
    comments: list[tuple[int, str]] = []  # they wait for their row, as `# newdoc` need not be the first of them
    for number, line in numbered_lines(text):
        line = line.strip()
        if not line.startswith("#"):
            reader.read_comments(comments)
            comments = []
            reader.read_line(line, number)
            continue
        key, value = parse_comment(line)
        if key in NEW_DOCUMENT_KEYS:
            if any(parse_comment(earlier)[0] in NEW_DOCUMENT_KEYS for _, earlier in comments):
                reader.read_comments(comments)  # those of a document without words
                comments = []
            yield from reader.finish()
            reader = _DocumentReader(path, number, name=value, entity_fields=reader.entity_fields)
        comments.append((number, line))
    reader.read_comments(comments)
    yield from reader.finish()


def parse_comment(line: str) -> tuple[str, str]:
    """A comment's key and value, which are empty where it has none."""
    return next(((key, value or "") for key, value in parse_comment_line(line)), ("", ""))


def split_row(line: str) -> list[str]:
    # Not `conllu.parse_line`: it takes rows that lack columns, and so would lose their mentions.
    return [column.strip() for column in re.split("\t" if "\t" in line else " +", line)]


class _DocumentReader:
    """Gathers one document's rows, and rebuilds its text from their spacing."""

    def __init__(self, path: Path, line: int, name: str | None, entity_fields: Sequence[str]) -> None:
        self.path = path
        self.line = line
        self.name = name
        self.entity_fields = entity_fields  # those of a bracket, once the file has said
        self.next_speaker = ""
        self.lines: list[str] = []
        self.forms: list[str] = []
        self.gaps: list[str | None] = [""]  # before each word and after the last; None where unsaid
        self.sentence_starts: list[int] = []
        self.speakers: list[str] = []
        self.multiwords: list[tuple[WordRange, str, _Misc, int]] = []  # word range, form, attributes and line
        self.brackets = BracketReader(path, self._entity_id)

    def read_comments(self, comments: list[tuple[int, str]]) -> None:
        for number, line in comments:
            self.lines.append(line)
            key, value = parse_comment(line)
            if key == "speaker":
                self.next_speaker = value
            elif key == ENTITY_FIELDS_KEY:
                self.entity_fields = value.split("-")
                if set(self.entity_fields).isdisjoint(_ID_FIELDS):
                    raise error_at(self.path, number, f"{key} must name the id's field, eid or GRP; found {value!r}")

    def _entity_id(self, label: str, opens: bool) -> str:
        fields = label.split("-")
        if len(fields) == 1 and not opens:  # a closing bracket needs only the id
            return label
        position = next((self.entity_fields.index(name) for name in _ID_FIELDS if name in self.entity_fields), None)
        if position is None:
            # Early GUM wrote `(person-1` and declared nothing. In CorefUD the second field is a type, not a number.
            position = 1 if len(fields) > 1 and fields[0].isalpha() and fields[1].isdigit() else 0
        return fields[position] if position < len(fields) else ""

    def read_line(self, line: str, number: int) -> None:
        self.lines.append(line)
        if not line:
            return
        row_id, form, misc = self._parse_row(line, number)
        count = len(self.forms)
        if isinstance(row_id, int):
            self._count_word(row_id, number)
            self.forms.append(form)
            self.gaps.append(None)
            self._set_gaps((count, count + 1), misc)
        elif row_id[1] == "-":
            self.multiwords.append(((count, count + row_id[2] - row_id[0] + 1), form, misc, number))
            if "Entity" in misc:
                raise error_at(self.path, number, "Entity belongs on words, not on a multiword token's range")
        if entity := misc.get("Entity"):
            self.brackets.read(entity, (count, len(self.forms)), number)

    def _parse_row(self, line: str, number: int) -> tuple[_RowId, str, _Misc]:
        columns = split_row(line)
        if len(columns) != len(DEFAULT_FIELDS):
            raise error_at(self.path, number, f"expected 10 tab-separated columns, found {len(columns)}")
        try:
            row_id = parse_id_value(columns[0])
        except (ParseException, ValueError):
            row_id = None
        if row_id is None or not columns[1]:
            raise error_at(self.path, number, f"expected a word's number and form, found {columns[:2]}")
        return row_id, columns[1], dict(map(parse_pair_value, columns[-1].split("|")))

    def _count_word(self, word_id: int, number: int) -> None:
        """Numbers mark sentences, rather than blank lines, so that a lost row is noticed."""
        expected = len(self.forms) - self.sentence_starts[-1] + 1 if self.forms else 1
        if word_id == 1:
            self.sentence_starts.append(len(self.forms))
            self.speakers.append(self.next_speaker)
            self.next_speaker = ""
        elif word_id != expected:
            raise error_at(self.path, number, f"expected word {expected} of the sentence, found {word_id}")

    def _set_gaps(self, words: WordRange, misc: _Misc) -> None:
        if before := misc.get("SpacesBefore"):
            self.gaps[words[0]] = (self.gaps[words[0]] or "") + _unescape(before)
        if after := misc.get("SpacesAfter"):
            self.gaps[words[1]] = _unescape(after)
        elif misc.get("SpaceAfter") == "No":
            self.gaps[words[1]] = ""

    def finish(self) -> Iterator[LocatedDocument]:
        """The document, unless this was only what came before the first `# newdoc`."""
        for (start, end), form, misc, line in self.multiwords:
            if end > len(self.forms):
                raise error_at(self.path, line, f"the words of the multiword token {form!r} are missing")
            # Parts that do not spell their token (`de el` for `del`) stay apart: each needs its own offsets.
            if "".join(self.forms[start:end]) == form:
                self.gaps[start + 1 : end] = [""] * (end - start - 1)
            self._set_gaps((start, end), misc)
        if not language_of(" ".join(self.forms)).word_separator:
            self._close_gaps()
        pieces = []
        words = []
        offset = 0
        for gap, form in zip(self.gaps, self.forms, strict=False):
            pieces.append((" " if gap is None else gap) + form)
            offset += len(pieces[-1])
            words.append((offset - len(form), offset))
        if words or self.name is not None:
            text = "".join(pieces) + (self.gaps[-1] or "")
            speakers = self.speakers if any(self.speakers) else []
            document = Document(
                text, words, self.sentence_starts, speakers, id=self.name or "", language=language_of(text)
            )
            document = document.with_word_clusters(self.brackets.clusters())
            yield LocatedDocument(document, self.path, self.line, True, ConlluRows(self.lines, self.entity_fields))

    def _close_gaps(self) -> None:
        """For a language without spaces. An unsaid gap is one only within a sentence, and if others are said."""
        says_gaps = any(gap is not None for gap in self.gaps[1:])
        for word in self.sentence_starts if says_gaps else range(len(self.forms)):
            self.gaps[word] = self.gaps[word] or ""


def escape(gap: str) -> str:
    return re.sub(r"[\s|\\\0-\x1f]", lambda found: _ESCAPES.get(found[0], f"\\u{ord(found[0]):04X}"), gap)


def _unescape(gap: str) -> str:
    return _ESCAPE.sub(lambda found: _UNESCAPES.get(found[0]) or chr(int(found[0][2:], 16)), gap)
