"""TNE (Elazar et al. 2022): news with base noun phrases. Only its links are used, as its spans suit no scheme."""

from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, StrictInt, StrictStr

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.json_lines import read_records
from ...pipelines.formats.records import document_from_record
from ...pipelines.text.document import Document
from .named import Download, find_files
from .splits import required_split

TNE = Download("https://github.com/yanaiela/TNE", "MIT; texts from Wikinews, CC BY 2.5", "Elazar et al. 2022")


class _Phrase(BaseModel):
    id: StrictStr
    first_char: StrictInt
    last_char: StrictInt  # exclusive


class _Cluster(BaseModel):
    members: list[StrictStr]


class _Record(BaseModel):
    id: StrictStr
    text: StrictStr
    nps: list[_Phrase] | dict[str, _Phrase]
    coref: list[_Cluster]


def read_tne(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """Of several versions of a split, the last by name."""
    found = find_files(data_dir, source, f"{required_split(split)}*.jsonl*", TNE.address)
    path = max(found, key=lambda path: path.name.partition(".jsonl")[0])
    return list(read_records(path, encoding, _document))


def _document(values: object) -> Document:
    record = _Record.model_validate(values)
    phrases = record.nps.values() if isinstance(record.nps, dict) else record.nps
    spans = {phrase.id: [phrase.first_char, phrase.last_char] for phrase in phrases}
    if unknown := [name for cluster in record.coref for name in cluster.members if name not in spans]:
        raise AnaphorError(f"coref names {unknown[0]!r}, which is not in nps")
    clusters = [sorted(spans[name] for name in cluster.members) for cluster in record.coref]
    return replace(document_from_record({"text": record.text, "clusters": clusters}), id=record.id)
