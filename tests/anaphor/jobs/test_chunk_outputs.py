import csv
import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests import toy
from tests.results import records


def test_sentences_reach_every_format_that_has_a_place_for_them(run):
    toy.write_records(Path("in.jsonl"), [{"text": ""}, {"text": toy.TEXTS[0]}])
    expected = [row["chunks"] for row in records(run("in.jsonl", "--chunks", "sentences")[1])]
    assert expected[1][1] == {"start": 16, "end": 33, "resolved_text": "Marta lost her key.", "entities": [0]}
    for name in "out.parquet", "out.csv":
        assert run("in.jsonl", "--chunks", "sentences", "--output", name) == (0, "", "")
    assert pq.read_table("out.parquet")["chunks"].to_pylist() == expected
    with Path("out.csv").open(encoding="utf-8", newline="") as file:
        assert [json.loads(row["chunks"]) for row in csv.DictReader(file)] == expected
    assert run("out.csv", "--chunks", "sentences", "--format", "csv")[1].encode() == Path("out.csv").read_bytes()
    assert "\nMarta lost her key.\n" in run("in.jsonl", "--chunks", "sentences", "--format", "text")[1]
    status, _, errors = run("in.jsonl", "--chunks", "sentences", "--format", "conll")
    assert status == 1 and "--chunks needs --format json" in errors


def test_a_record_brings_its_own_chunks_or_messages(run):
    rows = [
        {"text": toy.TEXTS[0], "chunks": [[16, 33]]},
        {"messages": [{"role": "user", "name": "Kim", "content": "The rain went on."}]},
        {"text": toy.TEXTS[0], "chunks": ["one", "two"]},
    ]
    spans, chat, other = records(run(toy.write_records(Path("in.jsonl"), rows))[1])
    assert [row["chunks"][0]["resolved_text"] for row in (spans, chat)] == [
        "Marta lost her key.",
        "Kim: The rain went on.",
    ]
    assert other["chunks"] == ["one", "two"]


@pytest.mark.parametrize("option", [None, "sentences"])
def test_the_command_line_gives_the_chunks_that_python_does(run, toy_pipeline, option):
    messages = [{"role": "user", "content": toy.TEXTS[0]}]
    earlier = toy_pipeline({"text": toy.TEXTS[0], "chunks": [[16, 33]]})
    earlier["chunks"][0]["entities"] = [7]
    rows = [{"messages": messages, "chunks": [[6, 11]]}, {"messages": messages, "chunks": []}, earlier]
    rows.append({"text": toy.TEXTS[0], "chunks": []})
    printed = run(toy.write_records(Path("in.jsonl"), rows), *(["--chunks", option] if option else []))[1]
    chunks = [row["chunks"] for row in records(printed)]
    assert chunks == [toy_pipeline(row, chunks=option)["chunks"] for row in rows]
    assert list(map(len, chunks)) == ([1, 3, 1, 3] if option else [1, 1, 1, 0])


def test_a_tables_earlier_chunks_are_dropped(run):
    run("--text", toy.TEXTS[0], "--chunks", "sentences", "--output", "out.csv")
    assert list(records(run("out.csv")[1])[0]) == ["text", "language", "clusters"]


def test_times_are_no_offsets(run):
    times = {"chunks": [[0.0, 2.5]], "words": [[0, 0.4]], "mentions": [[0.5, 1]], "query": [52.1, 4.3]}
    path = toy.write_records(Path("in.jsonl"), [{"text": toy.TEXTS[0]} | times])
    assert run(path, "--output", "out.jsonl") == (0, "", "")
    [again] = records(run("out.jsonl", "--chunks", "sentences")[1])
    assert again["input_chunks"] == times["chunks"] and again["words"] == times["words"] and len(again["chunks"]) == 3
