import json
import re

import numpy as np
import pytest

from anaphor import AnaphorError, Document
from anaphor.cli import main
from anaphor.modeling.batch import WordBounds
from anaphor.pipelines.entities.known_clusters import with_known_entities
from anaphor.pipelines.entities.known_names import KnownNames
from anaphor.pipelines.entities.memory.memory import EntityMemory
from anaphor.pipelines.entities.results import Prediction, build_result
from anaphor.pipelines.entities.rewriting.replacements import ReplacementFinder
from anaphor.pipelines.entities.rewriting.rewrite import rewrite
from anaphor.pipelines.runtimes.steps.links import LinkScores
from anaphor.pipelines.text.requests import Request
from tests.results import phrases

KNOWN = KnownNames({"Margaret Holt": ["Peggy", "Daisy"], "Will Holt": ["Will", "the Captain"]})


def predicted(marked, **given):
    """A mention is `[words|cluster]`."""
    text, clusters = "", {}
    for plain, words, number in re.findall(r"([^[]+)|\[([^|]+)\|(\d)\]", marked):
        if words:
            clusters.setdefault(int(number), []).append((len(text), len(text) + len(words), 0.9))
        text += plain or words
    return Request(Document.from_text(text), **given), Prediction(list(clusters.values()), list(clusters))


def results(*documents):
    requests, predictions = zip(*documents, strict=True)
    return list(map(build_result, requests, with_known_entities(requests, predictions, KNOWN)))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Peggy|0] lost [her|0] hat. [DAISY’s|1] aunt saw [her|1].", [["Peggy", "her", "DAISY’s", "her"]]),
        (
            "[Peggy|0] sat, as [she|0] does. [The captain|0] ate [his|0] egg.",
            [["Peggy", "she"], ["The captain", "his"]],
        ),
        ("Then Peggy met Daisy Moor and Will.", [["Peggy"], ["Will"]]),
        ("Will it rain on [Peggy's aunt|0] and [her|0] hat?", [["Peggy"], ["Peggy's aunt", "her"]]),
        ("[Margaret|0] lost [her|0] hat, said Peggy.", [["Margaret", "her", "Peggy"]]),
        (
            "[Margaret Roe|0] came. [Margaret|0] lost [her|0] hat to Peggy.",
            [["Margaret Roe", "Margaret", "her"], ["Peggy"]],
        ),
    ],
)
def test_each_is_one_cluster_apart_from_the_others(marked, expected):
    assert phrases(*results(predicted(marked))) == expected


def test_only_what_was_asked_for_comes_back():
    text = "Then Peggy saw Will, and Daisy left."
    assert phrases(*results(predicted(text, mentions=[(5, 10), (15, 19)]))) == [["Peggy"], ["Will"]]
    assert phrases(*results(predicted(text, query=(5, 10)))) == [["Peggy", "Daisy"]]


def test_a_collection_shares_them():
    found = results(predicted("[Peggy|0] came."), predicted("[It|1] woke [Daisy|2]."), predicted("[She|0] left."))
    clusters = [result["clusters"][-1] for result in found]
    assert {(each["id"], each["representative"]) for each in clusters} == {(0, "Margaret Holt")}


def test_the_key_is_what_a_pronoun_becomes():
    request, prediction = predicted("[Peggy|0] came. [Daisy|0] sat. [She|0] left.")
    (result,) = results((request, prediction))
    assert rewrite(result, ReplacementFinder(request.prose, known=KNOWN.traits))["resolved_text"].endswith(
        "Margaret Holt left."
    )


def test_a_given_speaker_may_be_one(toy_pipeline):
    document = {"sentences": [["I", "left", "."]], "speakers": ["Peggy"], "mentions": [[0, 1]]}
    (cluster,) = toy_pipeline(document, names={"Margaret Holt": ["Peggy"]}, speech=True)["clusters"]
    assert (cluster["representative"], cluster["names"]) == ("Margaret Holt", ["Peggy"])


def test_the_memory_knows_them_across_parts():
    memory = EntityMemory(Document.from_text("Peggy saw Will and Daisy"), max_recent=1, max_name_words=2)
    memory.seed(KNOWN)
    for word in 0, 2, 4:
        rows = len(memory.entities) + 1
        scores = np.array([[-np.inf], [5.0]][:rows])  # each links to the one before
        memory.read([WordBounds(word, word)], [0.9], LinkScores(np.zeros((rows, 1), dtype=int), scores))
    assert [[each.words.first for each in cluster] for cluster in memory.clusters()] == [[0, 4], [2]]


@pytest.mark.parametrize(("name", "count"), [("Mrs. Holt", 2), ("Margaret Roe", 2), ("Miss Margaret Holt", 1)])
def test_a_namesake_is_someone_else(name, count):
    document = Document.from_text(f"Peggy, she saw {name}")
    memory = EntityMemory(document, 64, 64)
    memory.seed(KNOWN)
    mentions = [WordBounds(0, 0), WordBounds(2, 2), WordBounds(4, len(document.words) - 1)]
    memory.read(mentions, [0.9] * 3, LinkScores(np.zeros((3, 1), dtype=int), np.array([[-np.inf], [5.0], [5.0]])))
    assert len(memory.clusters()) == count


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["Ana"], "must be a dict"),
        ({"Ana": "Annie"}, "needs a list"),
        ({"Ana": [" "]}, "is no name"),
        ({3: []}, "3 is no name"),
        ({"Ana": ["I"]}, "is a pronoun"),
        ({"Ana": ["Lind"], "Bo": ["LIND"]}, "both 'Ana' and 'Bo'"),
    ],
)
def test_bad_names_are_refused(toy_pipeline, names, message):
    with pytest.raises(AnaphorError, match=message):
        toy_pipeline([], names=names)


def test_the_command_reads_them_from_a_file(toy_model, tmp_path, capsys):
    file = tmp_path / "names.json"
    command = ["predict", "--text", "Then Zoya left.", "--model", str(toy_model), "--runtime", "torch"]
    file.write_text('{"Zoë Park":\r\n["Zoya"]}', encoding="utf-8-sig")
    assert main([*command, "--names", str(file)]) == 0
    assert "Zoë Park" in [each["representative"] for each in json.loads(capsys.readouterr().out)["clusters"]]
    file.write_text('{"Zoe": "Zoya"}', encoding="utf-8")
    assert main([*command, "--names", str(file)]) == 1
    assert "names.json:1: names: 'Zoe' needs a list" in capsys.readouterr().err
