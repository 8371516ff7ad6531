"""CoNLL-U with CorefUD's `Entity` brackets."""

import re
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_comment_line, parse_id_value, parse_pair_value

from ...pipelines.document import Document
from ...pipelines.segmentation import Span
from .alignment import align_words, one_line, sentence_speakers
from .brackets import BracketReader, write_brackets
from .files import LocatedDocument, error_at, numbered_lines

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": r"\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}
_ESCAPE = re.compile(r"\\[strnp\\]|\\u[0-9A-Fa-f]{4}")
_UNPARSED = ("_", "_", "_", "_", "0", "_", "_")  # LEMMA to DEPS; Udapi warns at each word without a HEAD

_Misc = dict[str, str | None]


def read_conllu(text: str, path: Path) -> Iterator[LocatedDocument]:
    reader = _DocumentReader(path, 1, name=None)
    for number, line in numbered_lines(text):
        line = line.strip()
        if line.startswith("#"):
            for key, value in parse_comment_line(line):
                if key in ("newdoc", "newdoc id", "newdoc_id"):
                    yield from reader.finish()
                    reader = _DocumentReader(path, number, name=value or "")
                elif key == "speaker":
                    reader.next_speaker = value or ""
        elif line:
            reader.read_row(line, number)
    yield from reader.finish()


class _DocumentReader:
    """Gathers one document's rows, and rebuilds its text from their spacing."""

    def __init__(self, path: Path, line: int, name: str | None) -> None:
        self.path, self.line, self.name = path, line, name
        self.next_speaker = ""
        self.forms: list[str] = []
        self.gaps: list[str | None] = [""]  # before each word and after the last; None where unsaid
        self.sentence_starts: list[int] = []
        self.speakers: list[str] = []
        self.multiwords: list[tuple[Span, str, _Misc, int]] = []  # word range, form, attributes and line
        self.brackets = BracketReader(path, cluster_of=lambda label: label.partition("-")[0])

    def read_row(self, line: str, number: int) -> None:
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

    def _parse_row(self, line: str, number: int) -> tuple[Any, str, _Misc]:
        # Not `conllu.parse_line`: it takes rows that lack columns, and so would lose their mentions.
        columns = [column.strip() for column in re.split("\t" if "\t" in line else " +", line)]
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

    def _set_gaps(self, words: Span, misc: _Misc) -> None:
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
        pieces, words, offset = [], [], 0
        for gap, form in zip(self.gaps, self.forms, strict=False):
            pieces.append((" " if gap is None else gap) + form)
            offset += len(pieces[-1])
            words.append((offset - len(form), offset))
        if words or self.name is not None:
            text = "".join(pieces) + (self.gaps[-1] or "")
            speakers = self.speakers if any(self.speakers) else []
            document = Document(text, words, self.sentence_starts, speakers, id=self.name or "")
            document = document.with_word_clusters(self.brackets.clusters())
            yield LocatedDocument(document, self.path, self.line, True)


def format_conllu(document: Document) -> str:
    """Words, spacing, speakers and mentions. There is no parse, so a mention's head is its first word."""
    document = _join_crossed_sentences(align_words(document))
    name, forms = one_line(document.id), document.forms
    # CorefUD wants ids that are unique in the file, and each document is formatted without the others.
    tag = f"{zlib.crc32(ascii((name, document.text)).encode()):010d}"
    brackets = write_brackets(document, prefix=f"e{tag}", attributes="--1")
    lines = [f"# newdoc id = {name}" if name else "# newdoc", "# global.Entity = eid-etype-head-other"]
    sentences = zip(document.sentence_ranges, sentence_speakers(document), strict=True)
    for number, ((start, end), speaker) in enumerate(sentences, start=1):
        lines.append(f"# sent_id = {re.sub('[ /]', '_', name) or tag}-{number}")
        lines += [f"# speaker = {speaker}"] if speaker else []
        rows, text = [], ""
        for index in range(start, end):
            misc = [f"Entity={''.join(brackets[index])}"] if brackets[index] else []
            misc += _spacing(document, index)
            rows.append("\t".join([str(index - start + 1), forms[index], *_UNPARSED, "|".join(misc) or "_"]))
            text += forms[index] + ("" if "SpaceAfter=No" in misc else " ")
        lines += [f"# text = {text.rstrip()}", *rows, ""]
    return "\n".join(lines) + "\n"


def _join_crossed_sentences(document: Document) -> Document:
    """CorefUD lets no mention leave its sentence."""
    ranges = (document.word_range(span) for spans in document.clusters for span in spans)
    inside = {index for start, end in ranges for index in range(start + 1, end)}
    kept = [number for number, start in enumerate(document.sentence_starts) if start not in inside]
    return replace(
        document,
        sentence_starts=[document.sentence_starts[number] for number in kept],
        speakers=[document.speakers[number] for number in kept if document.speakers],
    )


def _spacing(document: Document, index: int) -> list[str]:
    """The attributes that record what surrounds a word, where that is not the default."""
    text, (start, end) = document.text, document.words[index]
    is_last = index == len(document.words) - 1
    after = text[end:] if is_last else text[end : document.words[index + 1][0]]
    attributes = []
    if after != ("" if is_last else " "):
        attributes.append(f"SpacesAfter={_escape(after)}" if after else "SpaceAfter=No")
    if index == 0 and start:
        attributes.append(f"SpacesBefore={_escape(text[:start])}")
    return attributes


def _escape(gap: str) -> str:
    return re.sub(r"[\s|\\\0-\x1f]", lambda found: _ESCAPES.get(found[0], f"\\u{ord(found[0]):04X}"), gap)


def _unescape(gap: str) -> str:
    return _ESCAPE.sub(lambda found: _UNESCAPES.get(found[0]) or chr(int(found[0][2:], 16)), gap)
