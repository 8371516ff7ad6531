"""Corpora of events, by name or from files."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, files_under, numbered_lines, read_text
from ...pipelines.formats.json_lines import read_records
from ...pipelines.text.document import Document
from .ecbplus import ECB_PLUS, read_ecb_file, read_ecb_plus
from .event_records import Event, EventDocument, read_event_record
from .named import CORPORA, Download
from .splits import required_split
from .wikievents import WIKIEVENTS, read_wikievents
from .written_events import WRITTEN_EVENTS, WRITTEN_EVENTS_SOURCE, read_written_events


class _Named(NamedTuple):
    read: Callable[[str, str | Path | None, str], list[EventDocument]]  # takes a split, the data folder and an encoding
    download: Download


def _read_litbank(split: str, data_dir: str | Path | None, encoding: str) -> list[EventDocument]:
    files = CORPORA["litbank"].files(split, data_dir)
    return [_read_tagged(file.parents[2] / "events" / "tsv" / f"{file.stem}.tsv", encoding) for file in files]


EVENT_CORPORA = {
    "ecbplus": _Named(read_ecb_plus, ECB_PLUS),
    "wikievents": _Named(read_wikievents, WIKIEVENTS),
    "litbank-events": _Named(_read_litbank, Download(CORPORA["litbank"].repository, "CC BY 4.0", "Sims et al. 2019")),
    WRITTEN_EVENTS: _Named(read_written_events, WRITTEN_EVENTS_SOURCE),
}


def read_events(
    source: str, split: str, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[EventDocument]:
    """A split of a named corpus; or a file, or a folder of them: ECB+'s XML, LitBank's .tsv, or else JSON."""
    if source in EVENT_CORPORA:
        return EVENT_CORPORA[source].read(required_split(split), data_dir, encoding)
    if not (path := Path(source).expanduser()).exists():
        raise AnaphorError(f"{source}: no such file; the named corpora of events are {', '.join(EVENT_CORPORA)}")
    inside = files_under(path, lambda file: file.suffix.lower() in (".xml", ".tsv", ".json", ".jsonl"))
    return [document for file in (inside if path.is_dir() else [path]) for document in _read_file(file, encoding)]


def _read_file(path: Path, encoding: str) -> list[EventDocument]:
    if read := {".xml": read_ecb_file, ".tsv": _read_tagged}.get(path.suffix.lower()):
        return [read(path, encoding)]
    return list(read_records(path, encoding, read_event_record))


def _read_tagged(path: Path, encoding: str) -> EventDocument:
    """A word and EVENT or O on each line, and a blank line after each sentence."""
    sentences: list[list[str]] = [[]]
    tags = []
    for number, line in numbered_lines(read_text(path, encoding)):
        if not (cells := line.strip().rsplit(maxsplit=1)):
            sentences.append([])
        elif len(cells) == 2 and cells[1] in ("EVENT", "O"):
            sentences[-1].append(cells[0])
            tags.append(cells[1])
        else:
            raise error_at(path, number, f"expected a word and then EVENT or O, found {line[:40]!r}")
    document = replace(Document.from_sentences(sentences), id=path.stem)
    return EventDocument(document, [Event(word) for word, tag in zip(document.words, tags, strict=True) if tag != "O"])
