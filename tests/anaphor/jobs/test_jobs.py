import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import torch
from datasets import Dataset

from anaphor.commands import predict
from anaphor.jobs import formatting, resuming
from tests import toy
from tests.results import phrases, records

TEXTS = [toy.story(seed)["text"] for seed in range(40)]


def test_a_folder_gives_its_texts_and_a_record_keeps_its_fields(run):
    Path("in/b/.hidden").mkdir(parents=True)
    for name in ("a.txt", "b/.hidden/c.txt", "b/picture.png"):
        Path("in", name).write_text(TEXTS[0], encoding="utf-8")
    record = {"body": TEXTS[1], "words": 31, "id": 7.5, "query": "rain", "tags": {"a": ["\ud800"]}}
    toy.write_records(Path("in/b/d.jsonl"), [record])
    skipped = "anaphor: warning: in: skipped 2 of 4 files (1 hidden, 1 .png)\n"
    assert run("in", "--text-field", "body", "--output", "out.jsonl") == (0, "", skipped)
    first, second = records(Path("out.jsonl").read_text(encoding="utf-8"))
    assert first["id"] == "in/a.txt" and second.items() >= record.items() and second["text"] == TEXTS[1]
    assert second["clusters"] and sorted(path.name for path in Path().iterdir()) == ["in", "out.jsonl"]


def test_bad_records_are_reported_and_the_rest_go_on(run):
    lines = [b'{"text": "a"}', b"", b'{"text": ', b'{"text": "\xff"}', b'{"text": "b", "mentions": [[0, 9]]}', b"3"]
    Path("a.jsonl").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join([*lines, b'{"text": "c"}']))
    Path("b.conll").write_text("Al (1\n")
    status, printed, errors = run("a.jsonl", "b.conll", "--text", "d")
    assert (status, [each["text"] for each in records(printed)]) == (1, ["d", "a", "c"])
    places = [line.split()[2] for line in errors.splitlines()]
    assert places == ["a.jsonl:3:", "a.jsonl:4:", "a.jsonl:5:", "a.jsonl:6:", "b.conll:1:"]


def test_records_over_several_lines(run):
    Path("a.jsonl").write_text(json.dumps({"text": "a"}, indent=1) * 2)
    assert [each["text"] for each in records(run("a.jsonl")[1])] == ["a", "a"]


def test_a_job_streams_and_resumes_after_a_kill(run, monkeypatch):
    toy.write_records(Path("in.jsonl"), [{"text": text} for text in TEXTS])
    command = ["in.jsonl", "--batch-size", 4, "--output", "out.jsonl"]
    expected = run(*command[:3])[1]
    Path("out.jsonl").write_text("earlier results")
    read, read_items, formatted = [], predict.read_items, formatting._formatted

    def until_ten(result, item, number, file_format):
        if number == 11:
            raise KeyboardInterrupt
        return formatted(result, item, number, file_format)

    with monkeypatch.context() as patch:
        patch.setattr(resuming, "_SECONDS_BETWEEN_MARKS", 0)
        patch.setattr(formatting, "_formatted", until_ten)
        patch.setattr(predict, "read_items", lambda *given: (read.append(each) or each for each in read_items(*given)))
        assert run(*command)[0] == 130
    assert len(read) == 12 and Path("out.jsonl").read_text() == "earlier results"
    with Path("out.jsonl.partial").open("a") as file:
        file.write('{"text": "half a rec')
    assert "other inputs or options" in run(*command, "--singletons")[2]
    assert run(*command) == (0, "", "resuming after document 10\n")
    assert list(map(phrases, records(Path("out.jsonl").read_text(encoding="utf-8")))) == list(
        map(phrases, records(expected))
    )
    assert sorted(path.name for path in Path().iterdir()) == ["in.jsonl", "out.jsonl"]


def test_a_terminal_gets_text_that_cannot_steer_it(run, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[36m[Marta" in run("--text", toy.TEXTS[0])[1]
    monkeypatch.setenv("NO_COLOR", "1")
    shown = run("--text", toy.TEXTS[0] + "\x1b")[1]
    assert shown == "[Marta]0 met [Ravi]1. [She]0 lost [her]0 key. [He]1 didn’t find [his]1 boat.\ufffd\n"


def test_threads_share_a_pipeline(toy_pipeline):
    calls = [(text, {"singletons": bool(n % 2), "resolve": bool(n % 3)}) for n, text in enumerate(TEXTS)]
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda call: toy_pipeline(call[0], **call[1]), calls))
    assert results == [toy_pipeline(text, **options) for text, options in calls]


def test_a_dataset_is_mapped_by_several_processes(toy_pipeline, two_threads):
    def resolve(texts):
        torch.set_num_threads(1)
        return {"resolved": [result["resolved_text"] for result in toy_pipeline(texts, resolve=True)]}

    mapped = Dataset.from_dict({"text": TEXTS}).map(resolve, input_columns="text", batched=True, num_proc=2)
    assert list(mapped["resolved"]) == [result["resolved_text"] for result in toy_pipeline(TEXTS, resolve=True)]


@pytest.mark.parametrize("first", [b'{"text": "caf\xe9"}', b"[oops"])
def test_a_bad_first_line_is_one_bad_record(run, first):
    Path("a.jsonl").write_bytes(first + b'\n{"text": "a"}')
    status, printed, errors = run("a.jsonl")
    assert (status, len(records(printed)), errors.count("\n")) == (1, 1, 1)


def test_a_job_without_a_good_record_leaves_the_output_alone(run):
    toy.write_records(Path("a.jsonl"), [{"text": "a", "mentions": [[0, 9]]}])
    Path("out.jsonl").write_text("earlier results")
    assert run("a.jsonl", "--output", "out.jsonl")[0] == 1
    assert Path("out.jsonl").read_text() == "earlier results" and len(list(Path().iterdir())) == 2
    assert records(run("a.jsonl", "--text-field", "text")[1])[0]["mentions"] == [[0, 9]]


def test_an_event_job_outlives_a_query_and_half_an_emoji(run, toy_events):
    toy.write_records(Path("a.jsonl"), [{"text": "Marta", "query": [0, 5]}, {"text": "Ravi \ud83d"}])
    status, _, errors = run("a.jsonl", "--model", toy_events, "--cross-document", "--output", "out.jsonl")
    assert status == 1 and 'a.jsonl:1: "query"' in errors
    assert records(Path("out.jsonl").read_text(encoding="utf-8"))[0]["text"] == "Ravi \ud83d"
