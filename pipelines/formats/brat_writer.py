"""Writes a folder that brat opens as a collection."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, count
from pathlib import Path
from tempfile import TemporaryDirectory

from ...configuration.errors import AnaphorError
from ..text.document import Document
from ..text.spans import Span
from .brat_reader import IDS_FILE
from .replacing import replacing
from .standoff import COREFERENCE, MENTION, chain_links, trimmed

_CONFIGURATION = f"""\
[entities]
{MENTION}

[relations]
{COREFERENCE}\tArg1:{MENTION}, Arg2:{MENTION}
<OVERLAP>\tArg1:{MENTION}, Arg2:{MENTION}, <OVL-TYPE>:<ANY>

[events]

[attributes]
"""
_LINE = re.compile(r"[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]+")  # brat breaks an .ann file's lines at all of these
_UNFIT_FOR_NAME = re.compile(r"\.txt$|^[.~-]+|[^\w.~-]+")
_LONGEST_NAME = 60  # in characters, of up to four bytes


def check_folder(path: str | Path) -> None:
    """brat saves corrections into the files themselves, so none is ever replaced."""
    folder = Path(path)
    if folder.suffix == ".ann":
        raise AnaphorError(f"{path}: brat's format is a folder of .txt and .ann files; name a folder")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise AnaphorError(f"{path}: brat's files need a new or empty folder, so that no correction is overwritten")
    if not folder.resolve().parent.is_dir():
        raise AnaphorError(f"{path}: cannot be written: the folder above it does not exist")


def write_brat(documents: Iterable[Document], path: str | Path) -> None:
    """The files appear only when all are written."""
    check_folder(path)
    target = Path(path).resolve()
    with TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as staging:
        for name, content in _files(documents):
            with replacing(Path(staging, name)) as file:
                file.write(content)
        check_folder(path)
        target.mkdir(exist_ok=True)
        for written in Path(staging).iterdir():
            written.replace(target / written.name)


def _files(documents: Iterable[Document]) -> Iterator[tuple[str, str]]:
    taken: set[str] = set()  # in one case, as some file systems know no other
    repeats: dict[str, Iterator[int]] = defaultdict(lambda: count(2))  # each stem's numbers that are yet to be tried
    ids = {}
    for number, document in enumerate(documents, start=1):
        stem = _UNFIT_FOR_NAME.sub("_", document.id).strip("_")[-_LONGEST_NAME:].lstrip(".") or f"document-{number}"
        names = chain([stem], (f"{stem}-{repeat}" for repeat in repeats[stem.casefold()]))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        if document.id and name != document.id:
            ids[name] = document.id
        yield f"{name}.txt", document.text
        yield f"{name}.ann", _annotations(document)
    yield "annotation.conf", _CONFIGURATION
    if ids:
        yield IDS_FILE, json.dumps(ids, indent=1) + "\n"


def _annotations(document: Document) -> str:
    lines = []
    for number, span in enumerate(chain.from_iterable(document.clusters), start=1):
        fragments = _fragments(document.text, span)
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        quote = " ".join(document.text[start:end] for start, end in fragments)
        lines.append(f"T{number}\t{MENTION} {offsets}\t{quote}\n")
    for number, (later, earlier) in enumerate(chain_links(document.clusters), start=1):
        lines.append(f"R{number}\t{COREFERENCE} Arg1:T{later} Arg2:T{earlier}\t\n")
    return "".join(lines)


def _fragments(text: str, span: Span) -> list[Span]:
    """One for each line, as brat itself stores a selection over several."""
    return [fragment for line in _LINE.finditer(text, *span) if (fragment := trimmed(text, line.span()))]
