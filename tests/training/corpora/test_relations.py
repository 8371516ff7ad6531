import json

import pytest

from anaphor import AnaphorError
from anaphor.training.corpora.choices import questions_about, read_choices
from anaphor.training.corpora.questions import read_question_split
from anaphor.training.corpora.relation_records import relation_record
from anaphor.training.corpora.relations import read_relations
from tests import toy

WORDS = ["Marta", "left", "New", "Town", "."]
DOCRED = {
    "sents": [["Marta", "met", "Ravi", "."], WORDS, ["Omar", "and", "Lena", "stayed"]],
    "vertexSet": [
        [{"sent_id": 1, "pos": [0, 1], "type": "PER"}, {"sent_id": 0, "pos": [0, 1], "type": "PER"}],
        [{"sent_id": 1, "pos": [2, 4], "type": "LOC"}],
        *([{"sent_id": at, "pos": [word, word + 1], "type": "PER"}] for at, word in [(0, 2), (2, 0), (2, 2)]),
    ],
    "labels": [{"h": 0, "t": 1, "r": "P1"}, {"h": 0, "t": 3, "r": "P2"}],
}
TACRED = {"token": WORDS, "relation": "P1", "subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 3}
FEWREL = {"P1": [{"tokens": WORDS, "h": ["marta", "Q1", [[0]]], "t": ["new town", "Q2", [[2, 3]]]}]}
SEMEVAL = '1\t"<e2>Marta</e2> left "<e1>New Town</e1>"."\nEntity-Origin(e2,e1)\nComment:\n\n'


def read(tmp_path, content, name="data.json"):
    (tmp_path / name).write_bytes((content if isinstance(content, str) else json.dumps(content)).encode())
    return read_relations(str(tmp_path / name), "train")


def triples(document):
    return [(document.names(fact.head)[0], fact.label, document.names(fact.tail)[0]) for fact in document.facts]


@pytest.mark.parametrize("content", [[DOCRED], [TACRED], FEWREL])
def test_each_json_form_gives_the_fact_and_is_written_in_ours(tmp_path, content):
    (tmp_path / "rel_info.json").write_text('{"P1": "residence"}', encoding="utf-8")
    (document,) = read(tmp_path, content)
    assert triples(document)[0] == ("Marta", "residence", "New Town")
    (again,) = read(tmp_path, relation_record(document))
    assert (again.text, again.clusters, again.facts) == (document.text, document.clusters, document.facts)


def test_each_fact_is_within_one_sentence_or_across(tmp_path):
    (document,) = read(tmp_path, DOCRED)
    assert [document.in_one_sentence(fact) for fact in document.facts] == [True, False]


@pytest.mark.parametrize("saved", [SEMEVAL, "\ufeff" + SEMEVAL.replace("\n", " \r\n\r\n").replace("\t", "  ")])
def test_semeval(tmp_path, saved):
    (document,) = read(tmp_path, saved, "data.TXT")
    assert document.text == 'Marta left "New Town".'
    assert triples(document) == [("New Town", "Entity-Origin(e2,e1)", "Marta")]


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (SEMEVAL + SEMEVAL.replace("</e1>", ""), "a.txt", "a.txt:5: the sentence needs one <e1>"),
        (SEMEVAL.split("\n")[0], "a.txt", "a.txt:1: sentence 1 needs a relation"),
        ("Marta left.", "a.txt", "a.txt:1: expected a number"),
        ([TACRED, TACRED | {"obj_end": 5}], "a.json", "a.json:1: record 2: entity 1 has words 2 to 6"),
        (DOCRED | {"labels": [{"h": 0, "t": 5, "r": "P1"}]}, "a.json", "tail 5 are not two of the 5 entities"),
        (DOCRED | {"labels": [{"h": 0}]}, "a.json", "a.json:1: labels.0.t: Field required"),
        (toy.story(0), "a.jsonl", "a.jsonl:1: relations: Field required"),
    ],
)
def test_errors_have_file_and_line(tmp_path, content, name, cause):
    with pytest.raises(AnaphorError, match=cause):
        read(tmp_path, content, name)


def test_a_built_question_has_rivals_of_its_answers_type(tmp_path):
    (question,) = questions_about(*read(tmp_path, DOCRED))
    assert (question.query, question.candidates, question.answer) == ("P2 Marta", ["Lena", "Omar", "Ravi"], 1)


def test_wikihop(tmp_path):
    record = {"query": "born_in marta", "supports": ["Porto, a port", "PORTO"], "candidates": ["port", "porto"]}
    (question,) = read_choices(str(toy.write_records(tmp_path / "a.json", [[record | {"answer": "port"}]])), "train")
    assert (question.query, question.answer, question.most_frequent()) == ("born in marta", 0, 1)
    assert question.occurrences("Porto, a port") == [[(9, 13)], [(0, 5)]]
    with pytest.raises(AnaphorError, match=r"b\.json:1: the answer 'x' is not one of the candidates"):
        read_choices(str(toy.write_records(tmp_path / "b.json", [record | {"answer": "x"}])), "train")


@pytest.mark.parametrize(
    ("name", "archive", "sizes"),
    [
        ("redocred", "redocred", {"train": 450, "dev": 50, "test": 500}),
        ("semeval", "semeval2010_task8", {"train": 7200, "dev": 800, "test": 2717}),
        ("fewrel", "fewrel", {"train": 11200}),
    ],
)
def test_real_corpora(corpora_dir, name, archive, sizes):
    splits = {split: read_relations(name, split, corpora_dir(archive)) for split in sizes}
    assert {split: len(documents) for split, documents in splits.items()} == sizes
    assert name == "semeval" or all(fact.label != fact.relation for each in splits["train"] for fact in each.facts)


def test_xquad_is_only_a_test_set(corpora_dir):
    assert len(read_question_split("xquad", "test", corpora_dir("xquad"))) == 1190
    with pytest.raises(AnaphorError, match="xquad has no train split"):
        read_question_split("xquad", "train")
