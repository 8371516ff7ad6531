"""No bytes make a reader raise anything but our own error."""

import json
import random
import re

import pytest

from anaphor import AnaphorError
from anaphor.training.corpora import format_document, read_documents
from anaphor.training.corpora.choices import read_choices
from anaphor.training.corpora.events import read_events
from anaphor.training.corpora.gap import read_gap
from anaphor.training.corpora.questions import read_questions
from anaphor.training.corpora.relations import read_relations
from anaphor.training.distant.graph import read_aliases, read_triples
from tests import toy
from tests.pipelines.formats import test_documents
from tests.training.corpora import test_events, test_gap, test_relations

SPLICES = [
    *(each.encode() for each in "\0\n\r\t \"'\\,:|()[]{}<>&#=_-²٣\ufeff\u2028"),
    *b'null true -1 0 7 1e999 NaN 1.5 [] {} [[]] "" "\\ud800" \xff \xe2\x80'.split(),
    b"9" * 5000,
    b"[" * 5000,
    b"",
]


def split_of(read):
    return lambda path: read(path, "train")


FILES = {
    **{
        f"entities.{name}": (read_documents, format_document(test_documents.SAMPLE, name))
        for name in test_documents.FORMATS
    },
    "gap.tsv": (split_of(read_gap), test_gap.HEADER + test_gap.ROWS),
    "events.xml": (split_of(read_events), test_events.XML),
    "events.tsv": (split_of(read_events), "It\tO\nsank\tEVENT\n\nGone\tO\n"),
    "events.jsonl": (split_of(read_events), json.dumps(toy.report(0))),
    "docred.json": (split_of(read_relations), json.dumps([test_relations.DOCRED])),
    "tacred.json": (split_of(read_relations), json.dumps([test_relations.TACRED])),
    "fewrel.json": (split_of(read_relations), json.dumps(test_relations.FEWREL)),
    "relations.jsonl": (split_of(read_relations), json.dumps(toy.fact_story(0))),
    "semeval.txt": (split_of(read_relations), test_relations.SEMEVAL),
    "wikihop.json": (split_of(read_choices), json.dumps([toy.choice_question(0)])),
    "squad.json": (read_questions, json.dumps(toy.questions([0]))),
    "triples.tsv": (lambda path: list(read_triples(path, "utf-8")), "Marta\tlives in\tPorto\n"),
    "aliases.tsv": (lambda path: list(read_aliases(path, "utf-8")), "Porto\tOporto\n"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path, name):
    (read, text), path, chance = FILES[name], tmp_path / name, random.Random(0)
    path.write_text(text, encoding="utf-8")
    assert read(str(path))
    # Whole values are swapped, so that the damage often gets past the parser.
    pieces, refusals = re.findall(rb'"\w*"|\[[\d, ]*\]|\w+|.', text.encode(), re.DOTALL), 0
    for _ in range(400):
        damaged = list(pieces)
        for _ in range(chance.choice([1, 1, 3])):
            damaged[chance.randrange(len(pieces))] = chance.choice(chance.choice([SPLICES, pieces]))
        path.write_bytes(b"".join(damaged))
        try:
            read(str(path))
        except AnaphorError as error:
            assert name in str(error)
            refusals += 1
    assert refusals
