import json
from argparse import Namespace
from pathlib import Path

import pytest

from anaphor.cli import main
from anaphor.jobs.resuming import job_digest
from anaphor.training.corpora import load_corpus
from tests import toy


def records(output):
    return [json.loads(line) for line in output.splitlines()]


@pytest.mark.parametrize(("tool", "path"), [("brat", "collection"), ("label-studio", "tasks.json")])
def test_predictions_go_to_a_tool_and_back(run, tool, path, capsys):
    Path("texts").mkdir()
    for number, text in enumerate(toy.TEXTS):
        Path(f"texts/{number}.txt").write_text(text, encoding="utf-8")
    assert run("texts", "--output", "plain.jsonl")[0] == 0
    assert run("texts", "--format", tool, "--output", path) == (0, "", "")
    assert {file.name for file in Path().iterdir()} - {"tasks.config.xml"} == {"texts", "plain.jsonl", path}
    if tool == "label-studio":  # as if each prediction had been submitted
        Path(path).write_text(Path(path).read_text().replace('"predictions"', '"annotations"'))
        assert Path("tasks.config.xml").exists()

    expected = records(Path("plain.jsonl").read_text(encoding="utf-8"))
    status, output, errors = run(path)
    assert (status, records(output)) == (0, [each | extra(each, tool) for each in expected]) and "warning" not in errors
    assert list(load_corpus(path)["id"]) == [each["id"] for each in expected]
    assert main(["score", path, "plain.jsonl", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["conll"] == 1


def extra(result, tool):
    return {"document_id": result["id"]} if tool == "label-studio" else {}


def test_tasks_need_no_annotation_and_come_once(run):
    repeated = {"id": 2, "body": toy.TEXTS[1], "annotator": 1, "annotation_id": 5, "lead_time": 1}
    tasks = [{"id": 1, "data": {"body": toy.TEXTS[0], "title": "A"}}, {"data": {}}, repeated, repeated]
    Path("export.json").write_text(json.dumps(tasks))
    status, output, errors = run("export.json")
    assert [(each["id"], each["text"]) for each in records(output)] == [("1", toy.TEXTS[0]), ("2", toy.TEXTS[1])]
    assert status == 1 and "its data has no text" in errors
    assert records(run("export.json", "--text-field", "title")[1])[0]["text"] == "A"


def test_a_record_with_data_need_not_be_a_task(run):
    record = {"id": 9, "body": toy.TEXTS[0], "data": {"k": "v"}}
    rows = [record | {"predictions": []}, record | {"annotations": ["x"]}, record | {"predictions": [{"result": []}]}]
    status, output, _ = run(toy.write_records(Path("in.jsonl"), rows), "--text-field", "body")
    assert (
        status == 0 and [(each["text"], each["data"]) for each in records(output)] == [(toy.TEXTS[0], {"k": "v"})] * 3
    )
    status, output, errors = run(toy.write_records(Path("in.jsonl"), rows[:2]))
    assert (status, output) == (1, "") and errors.count("with --text-field") == 2


def test_a_task_keeps_its_meta_and_both_ids(run):
    data = {"text": toy.TEXTS[0], "document_id": "a", "id": 17}
    task = {"id": 1, "data": data, "meta": {"batch": 2}, "annotations": [], "inner_id": 1, "newer_field": 0}
    [result] = records(run(toy.write_records(Path("in.jsonl"), [task]))[1])
    assert (result["id"], result["input_id"], result["meta"]) == ("a", 17, {"batch": 2})


@pytest.mark.parametrize("name", ["story.txt", "ids.conf"])
def test_what_lies_beside_an_annotation_is_input_too(run, toy_pipeline, name):
    for file, content in {"story.ann": "", "story.txt": "Marta left.", "ids.conf": "{}"}.items():
        Path(file).write_text(content)
    status, _, errors = run("story.ann", "--output", name)
    assert status == 1 and "is an input file" in errors
    before = job_digest(Namespace(), ["story.ann"], toy_pipeline)
    Path(name).write_text("{ }")
    assert job_digest(Namespace(), ["story.ann"], toy_pipeline) != before


def test_the_file_of_names_is_input_too(run):
    Path("names.txt").write_text("Marta")
    assert "is an input file" in run("--text", "Marta left.", "--names", "names.txt", "--output", "names.txt")[2]


def test_tasks_in_a_pipe_are_one_array_with_scores(run):
    first, second = json.loads(run("--text", toy.TEXTS[0], "--text", "", "--format", "label-studio")[1])
    assert 0 < first["predictions"][0]["score"] <= 1 and second["predictions"][0]["result"] == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--format", "brat"], "needs --output"),
        (["--format", "brat", "--output", "."], "new or empty folder"),
        (["--output", "a.ann"], "name a folder"),
        (["--format", "label-studio", "--resolve"], "has no place for it"),
    ],
)
def test_refusals(run, options, message):
    Path("corrected.ann").touch()
    status, _, errors = run("--text", "Marta left.", *options)
    assert status == 1 and message in errors
