import csv
import json
from pathlib import Path

import pyarrow.parquet as pq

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
