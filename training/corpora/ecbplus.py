"""ECB+ (Cybulska and Vossen 2014): news whose events and entities are linked across documents."""

import csv
from collections import defaultdict
from dataclasses import replace
from itertools import compress, groupby
from pathlib import Path
from xml.etree.ElementTree import Element

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, numbered_lines, read_text
from ...pipelines.text.document import Document
from .event_records import Entity, EntityKind, Event, EventDocument
from .named import Download, find_files
from .xml_files import read_xml

ECB_PLUS = Download("https://github.com/cltl/ecbPlus", "annotations CC BY 3.0; news texts", "Cybulska and Vossen 2014")
_DEV_TOPICS = {2, 5, 12, 18, 21, 23, 34, 35}
_TEST_TOPICS = range(36, 46)
_SENTENCE_LIST = "ECBplus_coreference_sentences.csv"


def read_ecb_plus(split: str, data_dir: str | Path | None, encoding: str = DEFAULT_ENCODING) -> list[EventDocument]:
    """Only the sentences whose links were validated count as marked."""
    validated = _validated_sentences(find_files(data_dir, "ecbplus", _SENTENCE_LIST, ECB_PLUS.address)[0], encoding)
    return [
        read_ecb_file(path, encoding, validated[path.stem])
        for path in find_files(data_dir, "ecbplus", "[0-9]*_*ecb*.xml", f"{ECB_PLUS.address}, and unzip ECB+.zip")
        if _split_of(path) == split
    ]


def _split_of(path: Path) -> str:
    topic = path.name.partition("_")[0]
    number = int(topic) if topic.isdecimal() else 0
    return "dev" if number in _DEV_TOPICS else "test" if number in _TEST_TOPICS else "train"


def _validated_sentences(path: Path, encoding: str) -> dict[str, set[str]]:
    sentences = defaultdict(set)
    rows = [(number, line) for number, line in numbered_lines(read_text(path, encoding)) if line.strip(", \t")]
    for number, line in rows:
        cells = [cell.strip() for cell in next(csv.reader([line[:1000].replace("\0", "")]))]
        if cells[0].lower() == "topic":
            continue
        if len(cells) < 3 or not cells[0].isdecimal() or not cells[2].isdecimal():
            raise error_at(path, number, "expected a topic, a file and a sentence number, with commas between")
        sentences[f"{cells[0]}_{cells[1]}"].add(cells[2])
    if not sentences:
        raise error_at(path, 1, "it lists no sentence")
    return sentences


def read_ecb_file(path: Path, encoding: str, validated: set[str] | None = None) -> EventDocument:
    """Without a set of `validated` sentence numbers, all count."""
    root = read_xml(path, encoding)
    try:
        tokens = [token for token in root.iter("token") if (token.text or "").strip()]
        sentences = [(key, list(run)) for key, run in groupby(tokens, lambda token: token.attrib["sentence"])]
        document = Document.from_sentences([[(token.text or "").strip() for token in run] for _, run in sentences])
        kept = [validated is None or number in validated for number, _ in sentences]
        annotated = [document.character_span(sentence) for sentence in compress(document.sentence_ranges, kept)]
        places = {token.attrib["t_id"]: index for index, token in enumerate(tokens)}
        clusters = _clusters(root, path.stem)
        events = []
        entities = []
        for markable in root.iterfind("Markables/*"):
            # One without an anchor only names a cluster. A trigger in pieces is read from its first to its last.
            words = sorted(places[name] for anchor in markable if (name := anchor.attrib["t_id"]) in places)
            if words and (validated is None or tokens[words[0]].attrib["sentence"] in validated):
                span = document.character_span((words[0], words[-1] + 1))
                cluster = clusters.get(markable.attrib["m_id"])
                if markable.tag.startswith(("ACTION", "NEG_ACTION")):
                    events.append(Event(span, cluster, _attributes(markable.tag)))
                else:
                    entities.append(Entity(span, cluster, _kind(markable.tag)))
    except KeyError as error:
        raise AnaphorError(f"{path}: an element lacks the attribute {error}") from None
    if not tokens:
        raise error_at(path, 1, "it has no <token>, so it is not an ECB+ document")
    return EventDocument(replace(document, id=path.stem), events, entities, annotated)


def _clusters(root: Element, name: str) -> dict[str, str]:
    """By markable."""
    return {
        source.attrib["m_id"]: (
            relation.attrib["note"] if relation.tag == "CROSS_DOC_COREF" else f"{name}/{relation.attrib['r_id']}"
        )
        for relation in root.iterfind("Relations/*")
        for source in relation.iterfind("source")
    }


def _attributes(tag: str) -> dict[str, str]:
    return {"type": tag, "polarity": "negative" if tag.startswith("NEG") else "positive"}


def _kind(tag: str) -> EntityKind:
    return "time" if tag.startswith("TIME") else "location" if tag.startswith("LOC") else "participant"
