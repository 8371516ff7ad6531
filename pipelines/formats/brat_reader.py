"""Reads brat's standoff format: `NAME.ann`, beside the `NAME.txt` that it marks."""

import os
import re
import warnings
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from .compression import uncompressed_name
from .files import error_at, numbered_lines, read_text
from .json_lines import invalid_part
from .located import LocatedDocument
from .standoff import Mark, Relation, marked_document, report_other_relations

IDS_FILE = "ids.conf"  # ours: the id of each document whose file could not be named after it, as JSON

_ID = re.compile(r"([TREAMN]\d+\S*|#\S*|\*)(\s|$)")
_TEXT_BOUND = re.compile(r"\S+\s+\S+\s+(\d{1,12} +\d{1,12}(?:; *\d{1,12} +\d{1,12})*)(?:\s(.*))?")
_RELATION = re.compile(r"\S+\s+(\S+)\s+[^\s:]+:(\S+)\s+[^\s:]+:(\S+)(?:\s.*)?")
_EVENT = re.compile(r"(\S+)\s+[^\s:]+:(\S+).*")
_EQUIVALENCE = re.compile(r"\*\s+\S+\s+(\S.*)")
_FORMS = {
    "T": (_TEXT_BOUND, "T1<tab>Type 0 5<tab>Marta"),
    "R": (_RELATION, "R1<tab>Coreference Arg1:T2 Arg2:T1"),
    "E": (_EVENT, "E1<tab>Type:T1"),
    "*": (_EQUIVALENCE, "*<tab>Equiv T1 T2"),
}


def text_file(path: Path) -> Path:
    return uncompressed_name(path).with_suffix(".txt")


def read_brat(paths: Sequence[Path], encoding: str, annotated: bool) -> list[LocatedDocument]:
    """A document for each `.ann` file. Unless `annotated`, nothing is said about the labels that it lacks."""
    ids = {folder: _read_ids(folder / IDS_FILE) for folder in {path.parent for path in paths}}
    documents = []
    all_relations = []
    for path in paths:
        marks, relations = _read_annotations(read_text(path, encoding), path)
        source = text_file(path)
        if not source.is_file():
            raise error_at(path, 1, f"brat keeps the text in {source.name}, which is not beside this file")
        name = ids[path.parent].get(source.stem, source.stem)
        document = marked_document(name, read_text(source, encoding), marks, relations)
        documents.append(LocatedDocument(document, path, 1, has_words=False))
        all_relations += relations
    if annotated:
        report_other_relations(all_relations, os.path.commonpath([path.absolute() for path in paths]))
        if unmarked := [found.path for found in documents if not found.document.clusters]:
            cause = f"{len(unmarked):,} of {len(paths):,} .ann files mark nothing, and count as texts without mentions"
            warnings.warn(f"{unmarked[0]}: {cause}; move away any that are yet to be annotated", stacklevel=2)
    return documents


def _read_ids(path: Path) -> Mapping[str, str]:
    if not path.exists():
        return {}
    state = path.stat()
    return _parsed_ids(path, (state.st_dev, state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns))


@lru_cache(maxsize=8)
def _parsed_ids(path: Path, version: tuple[int, ...]) -> Mapping[str, str]:
    """A job reads a folder file by file. The `version` tells the cache that the ids have changed."""
    try:
        return TypeAdapter(dict[str, str]).validate_json(read_text(path))
    except ValidationError as error:
        raise error_at(path, 1, f"expected a JSON object of file names and ids; {invalid_part(error)}") from None


def _read_annotations(content: str, path: Path) -> tuple[list[Mark], list[Relation]]:
    marks: dict[str, Mark] = {}
    relations = []
    triggers = {}
    clashes = []
    for number, entry in _entries(content, path):
        if entry[0] not in _FORMS:  # attributes, normalisations and notes
            continue
        pattern, example = _FORMS[entry[0]]
        if not (match := pattern.fullmatch(entry)):
            raise error_at(path, number, f"expected a line such as {example!r}, found {entry!r:.60}")
        own_id = entry.split()[0]
        place = f"{path}:{number}"
        if pattern is _TEXT_BOUND:
            fragments = [(int(start), int(end)) for start, end in map(str.split, match[1].split(";"))]
            if marks.setdefault(own_id, Mark(own_id, fragments, match[2], place)).fragments != fragments:
                clashes.append(place)
        elif pattern is _EVENT:
            triggers[own_id] = match[2]
        elif pattern is _RELATION:
            relations.append(Relation(match[1], [match[2], match[3]], place))
        else:
            relations.append(Relation(None, match[1].split(), place))
    if clashes:
        cause = f"skipped {len(clashes):,} mark(s) with the id of an earlier one, as brat does"
        warnings.warn(f"{clashes[0]}: {cause}", stacklevel=2)
    # A relation between events joins their triggers.
    relations = [each._replace(ids=[triggers.get(name, name) for name in each.ids]) for each in relations]
    return list(marks.values()), relations


def _entries(content: str, path: Path) -> list[tuple[int, str]]:
    """Each annotation, with its line. brat passes over other lines, such as the rest of a quote with a line break."""
    lines = [(number, line.strip()) for number, line in numbered_lines(content) if line.strip()]
    entries = [(number, line) for number, line in lines if _ID.match(line)]
    if strays := sorted(set(lines).difference(entries)):
        number, line = strays[0]
        if not entries:
            raise error_at(path, number, f"expected one of brat's ids, such as T1, R1 or *, found {line!r:.60}")
        warnings.warn(f"{path}:{number}: skipped {len(strays):,} line(s) without an id, as brat does", stacklevel=2)
    return entries
