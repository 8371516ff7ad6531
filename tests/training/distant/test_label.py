import json

import pytest

from anaphor.cli import main
from anaphor.training.corpora.relations import read_relations
from anaphor.training.distant.graph import KnowledgeGraph, Triple
from tests import toy
from tests.training.runs import refusal

TRIPLES = "Q1\tP19\tNew Town\nQ1\tP26\tRavi\nRavi\tP19\tTown\n"
ALIASES = "Q1\tMarta\tMarta Silva\nP19\tplace of birth\tborn in\n"
TEXTS = [f"Marta Silva left\nNew Town on day {day}.\nRavi missed Marta." for day in range(5)]


@pytest.fixture
def label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options, texts="texts.txt", **files):
        plain = "\n\n".join([*TEXTS[:2], "Nothing about Ravi.", *TEXTS[2:]])
        for name, content in ({texts: plain, "triples": TRIPLES, "aliases": ALIASES} | files).items():
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return main(["label", texts, "--triples", "triples", "--aliases", "aliases", "--output", "out", *options])

    return run


def written():
    return read_relations("out", "train")


@pytest.mark.parametrize("workers", ["1", "2"])
def test_texts_get_their_facts_in_order(label, workers, capsys):
    assert label("--workers", workers, triples="\ufeff" + TRIPLES.replace("\n", " \r\n\r\n")) == 0
    assert "5 of 6 paragraphs have a fact, and were written: 10 facts, 10 within a sentence" in capsys.readouterr().err
    assert [document.text for document in written()] == TEXTS
    first = written()[0]
    assert [first.names(entity) for entity in range(3)] == [["Marta Silva", "Marta"], ["New Town"], ["Ravi"]]
    assert first.facts == [(0, 1, "P19", "place of birth"), (0, 2, "P26", "P26")]


def test_an_article_is_cut_into_paragraphs(label):
    assert label(texts="a.jsonl", **{"a.jsonl": json.dumps({"text": "\n\n".join(TEXTS)})}) == 0
    assert [document.text for document in written()] == TEXTS


def test_the_pairs_of_an_evaluation_set_get_no_label(label, tmp_path):
    relations = [{"head": 0, "tail": 1, "relation": "other"}]
    scored = {"text": "ravi MARTA", "entities": [[[0, 4]], [[5, 10]]], "relations": relations}
    assert label("--drop-pairs-of", str(toy.write_records(tmp_path / "test.jsonl", [scored]))) == 0
    assert [(len(each.facts), each.unlabelled) for each in written()] == [(1, [(0, 2)])] * 5


def test_names_match_however_a_file_quotes_spaces_and_composes_them(label):
    triples = '"Le\u0301na"\t"P1"\t"New\u00a0Town"\n"Red" Omar\tP2\tLéna\n'
    assert label(triples=triples, **{"texts.txt": '"Red" Omar met Léna in New\r\nTown.'}) == 0
    assert [fact[:3] for fact in written()[0].facts] == [(0, 1, "P2"), (1, 2, "P1")]


def test_names_match_as_whole_words_and_a_shared_one_means_the_best_known():
    triples = [Triple("Q1", "r", "Ann"), Triple("Q2", "s", "Ann"), Triple("Q2", "s", "Omar")]
    document = KnowledgeGraph(triples, [("Q1", "Paris"), ("Q2", "Paris")]).label(
        "Anne and ann saw Ann’s Paris in Q1 😀."
    )
    assert (document.clusters, document.facts) == ([[(17, 20)], [(23, 28)]], [(1, 0, "s", "s")])


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            {"triples": TRIPLES + "Marta P19 Porto\n"},
            "triples:4: a triple is a head, a relation and a tail, with a tab",
        ),
        ({"triples": "Marta\t\tPorto"}, "triples:1: a triple is"),
        ({"triples": "\n"}, "there is no triple"),
        ({"aliases": "\nQ1 Marta"}, "aliases:2: expected an entity or a relation"),
        ({"texts.txt": b"Marta\n\ncaf\xe9"}, "texts.txt:3: not utf-8 text"),
        ({"texts": "a.jsonl", "a.jsonl": '{"text": ""}\n{"body": ""}'}, 'a.jsonl:2: the record has no "text"'),
    ],
)
def test_bad_input_gets_one_line_and_keeps_the_old_output(label, tmp_path, capsys, files, cause):
    (tmp_path / "out").write_text("old", encoding="utf-8")
    assert label("--workers", "2", **files) == 1
    assert cause in refusal(capsys)
    assert (tmp_path / "out").read_text(encoding="utf-8") == "old"
