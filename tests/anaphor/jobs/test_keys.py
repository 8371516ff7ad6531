import json
from dataclasses import replace
from pathlib import Path

import pytest

from anaphor.cli import main
from anaphor.pipelines.formats.records import document_from_record
from anaphor.training.corpora import write_documents
from anaphor.training.metrics import score_files
from tests import toy


def write_key(name, format, singletons):
    """The toy model finds the names, and the last story's are named once."""
    lonely = {"id": "lonely", "text": "Marta met Ravi.", "clusters": [[[0, 5]], [[10, 14]]] if singletons else []}
    write_documents(map(document_from_record, [toy.story(100), lonely]), name, format)


def evaluate(toy_model, key):
    return main(["evaluate", "--model", str(toy_model), "--runtime", "torch", "--corpus", key, "--json"])


@pytest.mark.parametrize("singletons", [True, False])
@pytest.mark.parametrize("format", ["conll", "conllu", "jsonl", "e2e"])
def test_predicting_then_scoring_gives_the_figure_of_evaluate(run, toy_model, capsys, format, singletons):
    key = "a.key" if format.startswith("conll") else "key.jsonl"
    write_key(key, format, singletons)
    assert run(key, "--output", "response.jsonl") == (0, "", "")
    last = json.loads(Path("response.jsonl").read_text(encoding="utf-8").splitlines()[-1])
    assert any(len(cluster["mentions"]) == 1 for cluster in last["clusters"]) == singletons
    assert evaluate(toy_model, key) == 0
    evaluated = json.loads(capsys.readouterr().out)
    del evaluated["replacements"]  # only a model has these
    assert evaluated == score_files(key, "response.jsonl")


@pytest.mark.parametrize(("format", "kept"), [("conll", "); part 0\n"), ("conllu", "# sent_id = own-")])
def test_a_response_has_the_format_and_the_rows_of_its_key(run, format, kept):
    write_key("a.key", format, singletons=False)
    key = (
        Path("a.key").read_text(encoding="utf-8").replace("part 000", "part 0").replace("sent_id = ", "sent_id = own-")
    )
    Path("a.key").write_text(key, encoding="utf-8")
    assert run("a.key", "--output", "a.response")[0] == 0
    assert Path("a.response").read_text(encoding="utf-8").count(kept) == key.count(kept) > 1
    assert score_files("a.key", "a.response")["conll"] > 0.5


def test_evaluate_refuses_a_key_without_mentions(run, toy_model, capsys):
    write_documents([replace(document_from_record(toy.story(0)), clusters=[])], "blind.conll")
    assert evaluate(toy_model, "blind.conll") == 1
    assert "blind.conll: no mention was read" in capsys.readouterr().err
