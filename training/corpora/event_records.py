"""A document with marked events, and our own JSON form of one."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, StrictInt, StrictStr

from ...configuration.errors import AnaphorError, unknown_name
from ...configuration.events import ROLES
from ...pipelines.features.parses import Parse
from ...pipelines.formats.records import document_from_record
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span

EntityKind = Literal["participant", "time", "location"]


@dataclass(frozen=True)
class Event:
    span: Span
    cluster: str | None = None  # a name that holds in the whole corpus
    attributes: dict[str, str] = field(default_factory=dict)  # "type", and any others
    arguments: list[tuple[str, Span]] | None = None  # role and filler; None if the corpus does not link them


@dataclass(frozen=True)
class Entity:
    span: Span
    cluster: str | None = None
    kind: EntityKind = "participant"


@dataclass(frozen=True)
class EventDocument:
    document: Document
    events: list[Event]
    entities: list[Entity] | None = None  # None if they are not marked
    annotated: list[Span] | None = None  # the stretches of text that were marked; None for all
    parse: Parse | None = None
    collection: str | None = None  # names one of a corpus's small collections, which have nothing to do with each other

    @property
    def text(self) -> str:
        return self.document.text


class _Span(BaseModel):
    start: StrictInt
    end: StrictInt


class _Argument(_Span):
    role: StrictStr


class _Event(_Span):
    cluster: StrictStr | StrictInt | None = None
    type: StrictStr | None = None
    attributes: dict[str, StrictStr] = {}
    arguments: list[_Argument] | None = None


class _Entity(_Span):
    cluster: StrictStr | StrictInt | None = None
    kind: EntityKind = "participant"


class _Record(BaseModel):
    events: list[_Event]
    entities: list[_Entity] | None = None
    annotated: list[tuple[StrictInt, StrictInt]] | None = None
    parse: list[tuple[StrictInt, StrictStr]] | None = None


def read_event_record(values: Any) -> EventDocument:
    document = document_from_record(values, annotated=False)
    record = _Record.model_validate(values)

    def span(start: int, end: int) -> Span:
        if not 0 <= start < end <= len(document.text) or not range(*document.word_range((start, end))):
            raise AnaphorError(f"{[start, end]} is blank, or outside the text of {len(document.text)} characters")
        return start, end

    def name(cluster: str | int | None) -> str | None:
        return None if cluster is None else str(cluster)

    def event(given: _Event) -> Event:
        for role in {each.role for each in given.arguments or []} - set(ROLES):
            raise unknown_name("role", role, ROLES)
        arguments = [(each.role, span(each.start, each.end)) for each in given.arguments or []]
        attributes = given.attributes | ({"type": given.type} if given.type else {})
        linked = None if given.arguments is None else arguments
        return Event(span(given.start, given.end), name(given.cluster), attributes, linked)

    entities = [Entity(span(each.start, each.end), name(each.cluster), each.kind) for each in record.entities or []]
    return EventDocument(
        document,
        list(map(event, record.events)),
        None if record.entities is None else entities,
        None if record.annotated is None else [span(*each) for each in record.annotated],
        None if record.parse is None else _parse(record.parse, document, values),
    )


def _parse(arcs: list[tuple[int, str]], document: Document, values: Mapping[str, Any]) -> Parse:
    if len(arcs) != (count := len(document.words)) or not all(0 <= head < count for head, _ in arcs):
        hint = "" if values.get("sentences") or values.get("words") else '; give the words as "sentences"'
        raise AnaphorError(f"parse: needs a head from 0 to {count - 1} for each of the {count} words{hint}")
    return Parse([head for head, _ in arcs], [label for _, label in arcs], [form.lower() for form in document.forms])
