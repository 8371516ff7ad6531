"""WikiEvents (Li et al. 2021): news with typed triggers, arguments and entity clusters, but no event clusters."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import BaseModel, StrictInt, StrictStr

from ...configuration.errors import AnaphorError
from ...pipelines.formats.json_lines import read_records
from ...pipelines.formats.records import document_from_record
from .event_records import Entity, Event, EventDocument
from .named import Download, find_files

WIKIEVENTS = Download("https://github.com/raspberryice/gen-arg", "MIT; news texts", "Li et al. 2021")
# Any other role, such as an instrument, has no counterpart among ours.
_ROLES = {
    "arg0": """Attacker Communicator Damager Demonstrator Destroyer Disabler Dismantler Employee Giver Identifier
        Impeder Injurer Investigator Jailer JudgeCourt Killer Learner ManufacturerAssembler Observer Participant
        Perpetrator Prosecutor Researcher Transporter Treater""",
    "arg1": """AcquiredEntity Artifact Defendant Detainee IdentifiedObject ObservedEntity PassengerArtifact Patient
        Recipient Subject Target Topic Victim""",
    "location": "Destination Origin Place",
}
_OUR_ROLE = {theirs: ours for ours, names in _ROLES.items() for theirs in names.split()}


class _Words(BaseModel):
    start: StrictInt
    end: StrictInt  # exclusive


class _Entity(_Words):
    id: StrictStr


class _Argument(BaseModel):
    entity_id: StrictStr
    role: StrictStr


class _Event(BaseModel):
    event_type: StrictStr
    trigger: _Words
    arguments: list[_Argument]


class _Record(BaseModel):
    doc_id: StrictStr
    sentences: list[tuple[list[tuple[StrictStr, int, int]], object]]
    entity_mentions: list[_Entity]
    event_mentions: list[_Event]


class _Links(BaseModel):
    doc_key: StrictStr
    clusters: list[list[StrictStr]]


def read_wikievents(split: str, data_dir: str | Path | None, encoding: str) -> list[EventDocument]:
    path = find_files(data_dir, "wikievents", f"{split}.jsonl", WIKIEVENTS.address)[0]
    links = find_files(data_dir, "wikievents", f"{split}.jsonlines", WIKIEVENTS.address)[0]
    records = read_records(links, encoding, _Links.model_validate)
    clusters = {member: members[0] for record in records for members in record.clusters for member in members}
    return list(read_records(path, encoding, partial(_document, clusters)))


def _document(clusters: dict[str, str], values: object) -> EventDocument:
    record = _Record.model_validate(values)
    sentences = [[word.strip() or "_" for word, _, _ in words] for words, _ in record.sentences]
    marked = [*record.entity_mentions, *(event.trigger for event in record.event_mentions)]
    singletons = [[[words.start, words.end - 1]] for words in marked]
    document = document_from_record({"sentences": sentences, "clusters": singletons})
    spans = [cluster[0] for cluster in document.clusters]
    entities = {each.id: span for each, span in zip(record.entity_mentions, spans, strict=False)}
    events = []
    for event, span in zip(record.event_mentions, spans[len(record.entity_mentions) :], strict=True):
        for name in {each.entity_id for each in event.arguments} - entities.keys():
            raise AnaphorError(f"an argument names {name!r}, which is not in entity_mentions")
        arguments = [
            (_OUR_ROLE[each.role], entities[each.entity_id]) for each in event.arguments if each.role in _OUR_ROLE
        ]
        events.append(Event(span, None, {"type": event.event_type}, arguments))
    named = [Entity(span, clusters.get(name)) for name, span in entities.items()]
    return EventDocument(replace(document, clusters=[], id=record.doc_id), events, named)
