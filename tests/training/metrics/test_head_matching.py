"""One CorefUD text, with a multiword token and two empty nodes, under several labellings."""

import json

import pytest

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.training.corpora import format_document, read_located
from anaphor.training.evaluation import read_with_heads
from anaphor.training.metrics import score_files
from anaphor.training.metrics.same_string import same_string_clusters

ROWS = """1 El 2|2 dueño 7|3-4 del _|3 de 5|4 el 5|5 bar 2|6 ya 7|7 vino 0|8 solo 2
0.1 _ 1:nsubj|1 Cerró 0|1.1 _ 1:nsubj|2 su 3|3 bar 1"""
# By sentence and id. The owner's mention leaves out "ya vino".
KEY = {
    "1:1": "(e1[1/2]-person-2",
    "1:4": "(e2-place-2",
    "1:5": "e2)e1[1/2])",
    "1:8": "(e1[2/2]-person-2)",
    "2:2": "(e2-place-2(e1-person-1)",
    "2:3": "e2)",
}
HEADS_ALONE = {"1:2": "(e1--1)", "1:5": "(e2--1)", "2:2": "(e1--1)", "2:3": "(e2--1)"}


def written(path, brackets):
    lines = ["# newdoc id = bar", "# global.Entity = eid-etype-head-other"]
    for number, sentence in enumerate(ROWS.splitlines(), start=1):
        for name, form, parent in map(str.split, sentence.split("|")):
            head, enhanced = ("_", parent) if "." in name else (parent, "_")
            misc = f"Entity={brackets[place]}" if (place := f"{number}:{name}") in brackets else "_"
            lines.append("\t".join([name, form, *"____", head, "_", enhanced, misc]))
        lines.append("")
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("in_key", "response", "recall", "precision"),
    [
        ({}, KEY, 1, 1),
        ({}, HEADS_ALONE, 1, 1),
        ({}, KEY | {"1:4": "(e2-place-1"}, 3 / 4, 3 / 4),  # the same words, with another head
        ({}, HEADS_ALONE | {"1:7": "(e3--1)"}, 1, 1),  # a singleton
        ({"2:0.1": "(e1-person-1)"}, HEADS_ALONE, 4 / 5, 1),  # a missed zero
        ({"2:0.1": "(e1-person-1)"}, HEADS_ALONE | {"2:1.1": "(e1--1)"}, 1, 1),  # elsewhere, under the same verb
    ],
)
def test_mentions_match_by_heads(tmp_path, in_key, response, recall, precision):
    files = written(tmp_path / "key.conllu", KEY | in_key), written(tmp_path / "response.conllu", response)
    scores = score_files(*files, match="head")
    assert (scores["mentions"]["recall"], scores["mentions"]["precision"]) == pytest.approx((recall, precision))
    assert (scores["conll"] == 1) == (recall == precision == 1)


def test_of_two_with_one_head_the_one_with_more_of_its_words_matches(tmp_path):
    key = written(tmp_path / "key.conllu", KEY)
    response = {"1:1": "(e1--2", "1:2": "(e3--1)e1)", "1:7": "(e3--1)", "2:2": "(e1--1)"}
    assert score_files(key, written(tmp_path / "response.conllu", response), match="head")["muc"]["recall"] == 0.5


def test_predictions_get_their_heads_from_the_keys_trees(tmp_path, capsys):
    key = written(tmp_path / "key.conllu", KEY | {"2:0.1": "(e1-person-1)"})
    corpus = read_with_heads(str(key), "dev", None, "utf-8")
    [found] = read_located(key)
    predicted = found.document.with_word_clusters([[(0, 2), (9, 10)], [(4, 5), (9, 11)]])
    scores = corpus.score([predicted.clusters])
    assert scores["mentions"] == pytest.approx({"recall": 4 / 5, "precision": 1, "f1": 8 / 9})
    for name in "conllu", "jsonl":
        (tmp_path / f"response.{name}").write_text(format_document(predicted, name, found.source), encoding="utf-8")
        main(["score", str(key), str(tmp_path / f"response.{name}"), "--match", "head", "--json"])
        assert json.loads(capsys.readouterr().out) == scores
    with pytest.raises(AnaphorError, match=r"response.jsonl:1: .* no heads"):
        score_files(tmp_path / "response.jsonl", key, match="head")


def test_the_baseline_links_equal_words():
    clusters = [[(0, 3), (8, 11)], [(12, 15)]]
    assert same_string_clusters("Ana and her ANA", clusters) == [[(0, 3), (12, 15)], [(8, 11)]]


def test_a_corefud_file_trains_and_is_evaluated(tmp_path, train, capsys):
    key = written(tmp_path / "key.conllu", KEY | {"2:0.1": "(e1-person-1)"})
    dev = tmp_path / "dev.conllu"
    dev.write_text(key.read_text(encoding="utf-8").replace("bar", "cine"), encoding="utf-8")
    assert not train(tmp_path / "model", "--set", f"train={key}", "--set", f"dev={dev}")
    capsys.readouterr()
    command = ["evaluate", "--model", str(tmp_path / "model"), "--corpus", str(key), "--match", "head"]
    assert not main([*command, "--gold-mentions", "--baseline", "--json", "--runtime", "torch"])
    scores = json.loads(capsys.readouterr().out)
    assert scores["mentions"]["recall"] <= 4 / 5  # no model finds the zero
    assert scores["same_string"]["conll"] == 0  # no two mentions have the same words
