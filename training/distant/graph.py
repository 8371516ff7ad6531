"""Finds a knowledge graph's entities in a text by their names, and the facts between them."""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import permutations
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from ahocorasick import Automaton

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import error_at, stream_lines
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from ..corpora.relation_records import Fact, RelationDocument, with_facts


class Triple(NamedTuple):
    head: str
    relation: str
    tail: str


class KnowledgeGraph:
    """An entity goes by its `aliases`, or else by its name in the triples. A relation's first alias labels it."""

    def __init__(self, triples: Iterable[Triple], aliases: Iterable[tuple[str, str]] = ()) -> None:
        self.relations: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
        degrees: Counter[str] = Counter()
        for head, relation, tail in triples:
            self.relations[head, tail][relation] = None
            degrees.update((head, tail))
        if not degrees:
            raise AnaphorError("there is no triple to label the texts with")
        known = {relation for relations in self.relations.values() for relation in relations}
        self.labels: dict[str, str] = {}
        own_names = {entity: entity for entity in degrees}
        meanings: dict[str, str] = {}
        for owner, name in aliases:
            own_names.pop(owner, None)  # it is an id, such as Q1
            if owner in known:
                self.labels.setdefault(owner, name)
            # A name that several entities share most often means the one with the most facts.
            if degrees[owner] > degrees[meanings.get(name, own_names.get(name, ""))]:
                meanings[name] = owner
        self.matcher = Automaton()
        for name, entity in (own_names | meanings).items():
            plain = _plain(name)
            self.matcher.add_word(plain, (len(plain), entity))
        self.matcher.make_automaton()

    def label(self, text: str) -> RelationDocument:
        document = Document.from_text(normalize("NFC", text))
        mentions = defaultdict(list)
        for span, entity in self._matches(document):
            mentions[entity].append(span)
        facts = [
            Fact(head, tail, relation, self.labels.get(relation, relation))
            for (head, first), (tail, second) in permutations(enumerate(mentions), 2)
            for relation in self.relations.get((first, second), ())
        ]
        return with_facts(replace(document, clusters=list(mentions.values())), facts)

    def _matches(self, document: Document) -> Iterator[tuple[Span, str]]:
        """Whole words, in the same case. Of overlapping names the earliest counts, and of those the longest."""
        starts = {start for start, _ in document.words}
        ends = {end for _, end in document.words}
        text = re.sub(r"\s", " ", document.text)  # a name may run over a line break
        found = [(last + 1 - length, last + 1, entity) for last, (length, entity) in self.matcher.iter(text)]
        taken_until = 0
        for start, end, entity in sorted(found, key=lambda match: (match[0], -match[1])):
            if start >= taken_until and start in starts and end in ends:
                taken_until = end
                yield (start, end), entity


def graph_of(documents: Iterable[RelationDocument]) -> KnowledgeGraph:
    """The facts of labelled documents. An entity is known by its first mention, if that is a name or a date."""
    facts = [(each, fact) for each in documents for fact in each.facts]
    triples = (Triple(each.names(fact.head)[0], fact.relation, each.names(fact.tail)[0]) for each, fact in facts)
    # "two" or "2014" means something else in each text, unless it goes with a name.
    named = (each for each in triples if each.head != each.head.lower() and not each.tail.islower())
    return KnowledgeGraph(named, ((fact.relation, fact.label) for _, fact in facts))


def read_triples(path: str | Path, encoding: str) -> Iterator[Triple]:
    for number, values in _rows(path, encoding):
        if len(values) != 3 or not all(values):
            raise error_at(path, number, "a triple is a head, a relation and a tail, with a tab between each two")
        yield Triple(*values)


def read_aliases(path: str | Path, encoding: str) -> Iterator[tuple[str, str]]:
    for number, (owner, *names) in _rows(path, encoding):
        if not owner or not names:
            raise error_at(path, number, "expected an entity or a relation, and then its names, each after a tab")
        yield from ((owner, name) for name in names if name)


def _rows(path: str | Path, encoding: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in stream_lines(path, encoding):
        if line.strip():
            yield number, [_plain(value) for value in _fields(line.rstrip())]


def _fields(line: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter="\t", strict=True))
    except csv.Error:  # a name that begins with a quotation mark, in a file that quotes nothing
        return line.split("\t")


def _plain(name: str) -> str:
    return " ".join(normalize("NFC", name).split())
