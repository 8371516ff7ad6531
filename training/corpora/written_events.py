"""The project's own small collections of events, model-written and model-labelled.

Each line is a text, and a line of `%%` ends a collection. In `[e1 Ana] [1 sold|e1 > e2 t1] the [e2 boat] [t1 in May]`,
a number names an event, and `e`, `t` and `p` a participant, a time and a place. docs/events.md has the rest.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, numbered_lines, read_text
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .event_records import Entity, EntityKind, Event, EventDocument
from .named import Download
from .splits import split_without_test
from .written import WRITTEN_TERMS

WRITTEN_EVENTS = "written-events"
WRITTEN_EVENTS_SOURCE = Download("in training/corpora/written_event_texts", *WRITTEN_TERMS)
_FOLDER = Path(__file__).with_name("written_event_texts")
_COLLECTIONS_PER_DEV_ONE = 10
_MARK = re.compile(
    r"\[(?:(?P<entity>[etp]\d+)|(?P<event>\d+)(?P<negation>!?)(?P<type>[rsacpg]?))"
    r" (?P<words>[^][|\s][^][|]*)(?:\|(?P<arguments>[^][|]*))?\]"
)
_KINDS: dict[str, EntityKind] = {"e": "participant", "t": "time", "p": "location"}
_TYPES = {
    "": "OCCURRENCE",
    "r": "REPORTING",
    "s": "STATE",
    "a": "ASPECTUAL",
    "c": "CAUSATIVE",
    "p": "PERCEPTION",
    "g": "GENERIC",
}


def read_written_events(
    split: str, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[EventDocument]:
    wants_dev = split_without_test(WRITTEN_EVENTS, split) == "dev"
    collections = (each for path in sorted(_FOLDER.glob("*.txt")) for each in read_collections(path))
    return [
        document
        for number, collection in enumerate(collections, 1)
        if (number % _COLLECTIONS_PER_DEV_ONE == 0) == wants_dev
        for document in collection
    ]


def read_collections(path: Path) -> Iterator[list[EventDocument]]:
    runs: list[list[tuple[int, str]]] = [[]]
    for number, line in numbered_lines(read_text(path)):
        if line.strip() == "%%":
            runs.append([])
        elif line.strip():
            runs[-1].append((number, line.strip()))
    for run in filter(None, runs):
        first_line, _ = run[0]
        documents = []
        for number, line in run:
            try:
                marked = _from_brackets(line, collection=f"{path.name}:{first_line}")
            except AnaphorError as error:
                raise error_at(path, number, error) from None
            documents.append(replace(marked, document=replace(marked.document, id=f"{path.name}:{number}")))
        yield documents


def _from_brackets(line: str, collection: str) -> EventDocument:
    text = ""
    marks: list[tuple[re.Match[str], Span]] = []
    read = 0
    for mark in _MARK.finditer(line):
        start = len(text) + mark.start() - read
        text += line[read : mark.start()] + mark["words"]
        marks.append((mark, (start, len(text))))
        read = mark.end()
    text += line[read:]
    if stray := re.search(r"[][|]", text):
        raise AnaphorError(f"a broken mark at {text[stray.start() :][:30]!r}")

    named = [(mark["entity"], span) for mark, span in marks if mark["entity"]]
    document = Document.from_text(text)
    entities = [Entity(span, f"{collection}/{name}", _KINDS[name[0]]) for name, span in named]
    events = []
    for mark, span in marks:
        if mark["event"]:
            is_negated = bool(mark["negation"])
            attributes = {
                "type": f"{'NEG_' * is_negated}ACTION_{_TYPES[mark['type']]}",
                "polarity": "negative" if is_negated else "positive",
            }
            arguments = [(role, _filler(name, span, named, document)) for role, name in _roles(mark["arguments"] or "")]
            events.append(Event(span, f"{collection}/{mark['event']}", attributes, arguments))
    return EventDocument(document, events, entities, collection=collection)


def _roles(listed: str) -> Iterator[tuple[str, str]]:
    """Each with the name of its entity. A participant acts if it stands before the `>`."""
    for role, names in zip(("arg0", "arg1"), listed.split(">", 1), strict=False):
        for name in names.split():
            kind = _KINDS.get(name[0], "participant")
            yield role if kind == "participant" else kind, name


def _filler(name: str, trigger: Span, named: list[tuple[str, Span]], document: Document) -> Span:
    """The entity's nearest mention, in the trigger's sentence if it has one there."""
    spans = [span for own, span in named if own == name]
    if not spans:
        raise AnaphorError(f"the argument {name!r} is not marked in its text")
    sentences = map(document.character_span, document.sentence_ranges)
    start, end = next(sentence for sentence in sentences if trigger[0] < sentence[1])
    return min(spans, key=lambda span: (not start <= span[0] < end, abs(span[0] - trigger[0])))
