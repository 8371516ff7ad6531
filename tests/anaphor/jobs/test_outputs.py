import csv
import gzip
import json
import shutil
import sys
import warnings
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from safetensors.torch import load_file, save_file

from anaphor.cli import main
from anaphor.jobs import formatting, resuming, tables
from anaphor.pipelines.command_line import run_command
from tests import toy
from tests.results import phrases, records

TEXTS = [toy.story(seed)["text"] for seed in range(6)]


def cells(path, separator=","):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=separator))


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.fixture
def stopped(run, monkeypatch):
    """Runs a job on `in.jsonl`, and stops it after three documents."""
    toy.write_records(Path("in.jsonl"), [{"n": n, "text": text} for n, text in enumerate(TEXTS)])
    formatted = formatting._formatted

    def until_three(result, item, number, file_format):
        if number == 4:
            raise KeyboardInterrupt
        return formatted(result, item, number, file_format)

    def job(*arguments):
        with monkeypatch.context() as patch:
            patch.setattr(resuming, "_SECONDS_BETWEEN_MARKS", 0)
            patch.setattr(formatting, "_formatted", until_three)
            assert run("in.jsonl", *arguments)[0] == 130

    return job


@pytest.mark.parametrize(("suffix", "separator"), [("csv", ","), ("tsv", "\t")])
def test_a_table_keeps_the_inputs_columns_and_runs_no_formula(run, suffix, separator):
    rows = [{"n": -1.5, "text": toy.TEXTS[0]}, {"n": "@A1", "text": '=1+1\t"a",\rb', "+late": {"a": None}}]
    toy.write_records(Path("in.jsonl"), rows)
    assert run("in.jsonl", "--resolve", "--output", f"out.{suffix}") == (0, "", "")
    first, second = cells(f"out.{suffix}", separator)
    expected = records(run("in.jsonl", "--resolve")[1])[0]
    assert list(first)[:3] == ["n", "text", "'+late"]
    assert (first["n"], first["resolved_text"], first["'+late"]) == ("-1.5", expected["resolved_text"], "")
    assert json.loads(first["clusters"]) == expected["clusters"] != []
    assert (second["n"], second["text"], second["'+late"]) == ("'@A1", "'" + rows[1]["text"], '{"a": null}')
    assert second["resolved_text"] == second["text"]
    assert run(f"out.{suffix}", "--resolve", "--format", suffix)[1].encode() == Path(f"out.{suffix}").read_bytes()


def test_parquet_keeps_its_columns_types(run):
    given = pa.table(
        {
            "body": [toy.TEXTS[0], None],
            "small": pa.array([1, None], pa.int8()),
            "at": pa.array([datetime(2020, 1, 2, tzinfo=UTC), None], pa.timestamp("ns", "UTC")),
            "price": [Decimal("1.10"), None],
            "blob": [b"\xff", None],
            "tag": pa.array(["a", "a"]).dictionary_encode(),
            "counts": pa.array([[("a", 1)], []], pa.map_(pa.string(), pa.int32())),
            "ratio": [float("inf"), 0.5],
        }
    )
    pq.write_table(given, "in.parquet")
    assert run("in.parquet", "--text-field", "body", "--output", "out.parquet") == (0, "", "")
    written = pq.read_table("out.parquet")
    assert written.select(given.column_names).equals(pq.read_table("in.parquet"))
    first = records(run("in.parquet", "--text-field", "body")[1])[0]
    assert written["clusters"].to_pylist() == [first["clusters"], []] and first["clusters"]
    assert (first["at"], first["price"], first["ratio"]) == ("2020-01-02T00:00:00+00:00", "1.10", None)


def test_parquet_finds_types_that_hold_every_row(run, monkeypatch):
    monkeypatch.setattr(tables, "_ROWS_PER_GROUP", 1)
    rows = [
        {"text": "\ud83d", "id": 1, "size": 1, "big": 2**60 + 1, "about": {"a": 1}, "none": {}},
        {"text": toy.TEXTS[0], "id": "b", "size": 2.5, "big": 0.5, "about": {"b": "c"}},
    ]
    toy.write_records(Path("in.jsonl"), rows)
    assert run("in.jsonl", "--output", "out.parquet") == (0, "", "")
    first, second = pq.read_table("out.parquet").to_pylist()
    expected = {"text": "\ufffd", "id": "1", "size": 1, "big": str(2**60 + 1), "about": {"a": 1, "b": None}}
    assert first.items() >= (expected | {"none": "{}", "clusters": []}).items()
    assert (second["size"], second["about"]["b"], len(phrases(second))) == (2.5, "c", 2)


@pytest.mark.parametrize(
    ("suffix", "read"),
    [
        ("csv", lambda path: [(row["n"], row["text"]) for row in cells(path)]),
        ("parquet", lambda path: [(str(row["n"]), row["text"]) for row in pq.read_table(path).to_pylist()]),
        ("gz", lambda path: [(str(row["n"]), row["text"]) for row in records(gzip.decompress(path.read_bytes()))]),
    ],
)
def test_every_format_resumes_and_stays_private(run, stopped, suffix, read):
    path = Path(f"out.{suffix}")
    path.write_text("earlier results")
    path.chmod(0o600)
    stopped("--output", path)
    assert path.read_text() == "earlier results" and Path(f"{path}.partial").stat().st_mode & 0o777 == 0o600
    assert run("in.jsonl", "--output", path) == (0, "", "resuming after document 3\n")
    assert read(path) == [(str(n), text) for n, text in enumerate(TEXTS)]
    assert path.stat().st_mode & 0o777 == 0o600 and names() == ["in.jsonl", path.name]


@pytest.mark.parametrize(("name", "mode"), [("out.jsonl", 0o600), ("out.jsonl", 0o664), ("out.html", 0o440)])
def test_an_output_keeps_its_mode(run, name, mode):
    Path(name).touch()
    Path(name).chmod(mode)
    assert run("--text", "a", "--output", name)[0] == 0
    assert Path(name).stat().st_mode & 0o777 == mode


def test_a_resume_knows_the_model_by_its_weights(run, stopped, toy_model):
    shutil.copytree(toy_model, "model")
    stopped("--output", "out.jsonl", "--model", "./model")
    weights = {name: tensor.clone() for name, tensor in load_file("model/model.safetensors").items()}
    weights[max(weights)] += 0.5
    save_file(weights, "model/model.safetensors", {"format": "pt"})
    status, _, errors = run("in.jsonl", "--output", "out.jsonl", "--model", "./model")
    assert status == 1 and "another model" in errors and not Path("out.jsonl").exists()
    assert run("in.jsonl", "--output", "out.jsonl") == (0, "", "resuming after document 3\n")  # the first, elsewhere


@pytest.mark.parametrize(
    ("suffix", "content"), [("progress", b""), ("progress", b"\xff\0"), ("progress", b'{"job": 1}'), ("partial", b"{")]
)
def test_a_job_with_damaged_state_starts_anew(run, stopped, suffix, content):
    stopped("--output", "out.jsonl")
    Path(f"out.jsonl.{suffix}").write_bytes(content)
    status, _, errors = run("in.jsonl", "--output", "out.jsonl")
    assert status == 0 and "starts anew" in errors
    assert [row["text"] for row in records(Path("out.jsonl").read_bytes())] == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "output"),
    [("a.jsonl", "", "o.jsonl"), ("a.csv", "text\n", "o.parquet"), ("a.txt", "\n", "o.gz"), ("-", "", "o.html")],
)
def test_an_empty_input_leaves_an_earlier_output(run, name, content, output):
    Path(name).write_text(content)
    Path(output).write_text("earlier results")
    assert run(name, "--output", output) == (
        1,
        "",
        f"anaphor: error: the input holds no text, so {output} is left as it was\n",
    )
    assert Path(output).read_text() == "earlier results" and names() == [name, output]


def test_an_output_is_what_its_name_says(run):
    assert run("--text", "a", "--output", "out.csv.gz")[0] == 0
    assert gzip.decompress(Path("out.csv.gz").read_bytes()).startswith(b"text,")
    assert ".xlsx files are not written" in run("--text", "a", "--output", "out.xlsx")[2]


def test_names_cannot_steer_the_terminal(run, monkeypatch, capsys):
    Path("in").mkdir()
    for name in ("a\x1b[2J\n.txt", "b.\x9b2J"):
        Path("in", name).write_bytes(b"\xff")
    warning, error = run("in")[2].splitlines()
    assert r".\x9b2j" in warning and r"in/a\x1b[2J\n.txt:1: not utf-8" in error
    assert run("gone\x1b]0;\a")[2] == "anaphor: error: gone\\x1b]0;\\x07: no such file\n"
    with pytest.raises(SystemExit):
        main(["predict", "-\x1b[2J"])
    assert "\x1b" not in capsys.readouterr().err
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for file_format in ("json", "conllu", "html"):
        assert not {"\x1b", "\x9b"} & set(run("--text", "a\x1b\x9bb", "--format", file_format)[1])


def test_a_warning_is_one_line_once(capsys):
    def command():
        warnings.simplefilter("always")
        for _ in range(2):
            warnings.warn("not\x1b English", stacklevel=1)

    assert run_command(command) == 0
    assert capsys.readouterr().err == "anaphor: warning: not\\x1b English\n"


def test_a_conllu_output_keeps_the_inputs_rows(run):
    tree = "1\tMarta\tMarta\tPROPN\tNNP\t_\t2\tnsubj\t_\t_\n2\tleft\tleave\tVERB\tVBD\t_\t0\troot\t_\t_\n"
    text = "".join(f"# newdoc id = {name}\n# sent_id = {name}-own\n{tree}\n" for name in "ab")
    Path("in.conllu.gz").write_bytes(gzip.compress(text.encode()))
    assert run("in.conllu.gz", "--output", "out.conllu") == (0, "", "")
    written = Path("out.conllu").read_text(encoding="utf-8")
    assert written.count(tree) == 2 and "# sent_id = b-own\n" in written


def test_an_open_file_is_added_to_and_not_replaced(run):
    Path("log").write_text('{"text": "earlier"}\n')
    with Path("log").open("a") as log:  # as `--output /dev/stdout >> log`
        assert run("--text", "a", "--output", f"/dev/fd/{log.fileno()}") == (0, "", "")
    assert [row["text"] for row in records(Path("log").read_text())] == ["earlier", "a"]


def test_parquet_files_have_one_schema_with_or_without_clusters(run):
    for name, text in {"a": toy.TEXTS[0], "b": "a"}.items():
        Path("in.csv").write_text(f"Text\n{text}\n", encoding="utf-8")
        assert run("in.csv", "--resolve", "--output", f"{name}.parquet") == (0, "", "")
    schema = pq.read_schema("a.parquet")
    assert schema == pq.read_schema("b.parquet") and "Text" in schema.names and "text" not in schema.names
