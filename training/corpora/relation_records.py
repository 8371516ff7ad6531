"""Documents with entities and facts, from JSON records: our own, DocRED's, FewRel's and TACRED's."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import NamedTuple

from pydantic import BaseModel, Field, RootModel

from ...configuration.errors import AnaphorError
from ...pipelines.text.document import Document
from ...pipelines.text.requests import parse_entities
from ...pipelines.text.spans import Span


class Fact(NamedTuple):
    head: int
    tail: int
    relation: str
    label: str  # the relation in words


@dataclass(frozen=True)
class RelationDocument(Document):
    """Its clusters are its entities. A pair without a fact has no relation, unless it is `unlabelled`."""

    facts: list[Fact] = field(default_factory=list)
    unlabelled: list[tuple[int, int]] = field(default_factory=list)  # in either direction
    types: list[str] = field(default_factory=list)  # of the entities, if the corpus has them

    def __repr__(self) -> str:
        """Stored runs hold a digest of this, so it must not follow `Document` as that gains fields."""
        names = ["text", "words", "sentence_starts", "speakers", "clusters", "id", "facts", "unlabelled", "types"]
        values = ", ".join(f"{name}={getattr(self, name)!r}" for name in names)
        return f"RelationDocument({values})"

    def names(self, entity: int) -> list[str]:
        return [self.text[start:end] for start, end in self.clusters[entity]]

    def in_one_sentence(self, fact: Fact) -> bool:
        """Whether some sentence mentions both the head and the tail."""
        openings = [self.words[word][0] for word in self.sentence_starts]

        def sentences_of(entity: int) -> set[int]:
            return {bisect_right(openings, start) for start, _ in self.clusters[entity]}

        return bool(sentences_of(fact.head) & sentences_of(fact.tail))


def with_facts(
    document: Document, facts: Sequence[Fact], unlabelled: Sequence[tuple[int, int]] = (), types: Sequence[str] = ()
) -> RelationDocument:
    for head, tail in [*((fact.head, fact.tail) for fact in facts), *unlabelled]:
        if head == tail or not all(0 <= each < len(document.clusters) for each in (head, tail)):
            raise AnaphorError(f"head {head} and tail {tail} are not two of the {len(document.clusters)} entities")
    return RelationDocument(
        **vars(document), facts=list(dict.fromkeys(facts)), unlabelled=list(unlabelled), types=list(types)
    )


class _Relation(BaseModel):
    head: int
    tail: int
    relation: str = Field(min_length=1)
    label: str | None = None


class _Own(BaseModel):
    id: str | int = ""
    relations: list[_Relation]
    unlabelled: list[tuple[int, int]] = []


class _DocredMention(BaseModel):
    sent_id: int
    pos: Span
    type: str = ""


class _DocredFact(BaseModel):
    h: int
    t: int
    r: str


class _Docred(BaseModel):
    title: str = ""
    sents: list[list[str]]
    entities: list[list[_DocredMention]] = Field(alias="vertexSet")
    labels: list[_DocredFact]


class _Tacred(BaseModel):
    id: str = ""
    token: list[str]
    relation: str
    subj_start: int
    subj_end: int
    obj_start: int
    obj_end: int


class _FewrelSentence(BaseModel):
    tokens: list[str]
    h: tuple[str, str, list[list[int]]]  # name, id, and the words of each mention
    t: tuple[str, str, list[list[int]]]


def read_relation_record(record: object, names: Mapping[str, str]) -> list[RelationDocument]:
    """`names` has relations in words. FewRel's one record holds a whole corpus."""

    def fact(head: int, tail: int, relation: str, label: str | None = None) -> Fact:
        return Fact(head, tail, relation, label or names.get(relation, relation))

    if not isinstance(record, Mapping):
        raise AnaphorError(f"expected a JSON object, got {type(record).__name__}")
    if "vertexSet" in record:
        docred = _Docred.model_validate(record)
        entities = [[(each.sent_id, *each.pos) for each in entity] for entity in docred.entities]
        document = _from_words(docred.sents, entities, docred.title)
        facts = [fact(each.h, each.t, each.r) for each in docred.labels]
        return [with_facts(document, facts, types=[entity[0].type for entity in docred.entities])]
    if "subj_start" in record:
        row = _Tacred.model_validate(record)
        entities = [[(0, row.subj_start, row.subj_end + 1)], [(0, row.obj_start, row.obj_end + 1)]]
        return [with_facts(_from_words([row.token], entities, row.id), [fact(0, 1, row.relation)])]
    if record and all(isinstance(rows, list) for rows in record.values()):
        return [
            with_facts(
                _from_words([each.tokens], [_word_ranges(each.h[2]), _word_ranges(each.t[2])]), [fact(0, 1, relation)]
            )
            for relation, sentences in RootModel[dict[str, list[_FewrelSentence]]].model_validate(record).root.items()
            for each in sentences
        ]
    document = parse_entities(record)
    own = _Own.model_validate(record)
    facts = [fact(**dict(each)) for each in own.relations]
    return [with_facts(replace(document, id=str(own.id)), facts, unlabelled=own.unlabelled)]


def relation_record(document: RelationDocument) -> dict[str, object]:
    relations = [fact._asdict() for fact in document.facts]
    record: dict[str, object] = {"text": document.text, "entities": document.clusters, "relations": relations}
    if document.unlabelled:
        record["unlabelled"] = document.unlabelled
    return record


def _word_ranges(mentions: list[list[int]]) -> list[tuple[int, int, int]]:
    return [(0, words[0], words[-1] + 1) for words in mentions if words]


def _from_words(sentences: list[list[str]], entities: list[list[tuple[int, int, int]]], name: str = "") -> Document:
    """A mention is its sentence, and a range of words in that."""
    for index, mentions in enumerate(entities):
        if not mentions:
            raise AnaphorError(f"entity {index} has no mention")
        for sentence, start, end in mentions:
            if not (0 <= sentence < len(sentences) and 0 <= start < end <= len(sentences[sentence])):
                raise AnaphorError(f"entity {index} has words {start} to {end} of sentence {sentence}: out of range")
    firsts = list(accumulate(map(len, sentences), initial=0))
    clusters = [sorted({(firsts[at] + start, firsts[at] + end) for at, start, end in each}) for each in entities]
    return replace(Document.from_sentences(sentences).with_word_clusters(clusters), id=name)
