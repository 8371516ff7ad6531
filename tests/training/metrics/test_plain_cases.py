import json

import pytest

from anaphor import AnaphorError
from anaphor.training.metrics.plain_cases import format_plain_cases, read_plain_cases

TEXT = "Ana's heron saw her. Bo saw her."
RESULT = {"clusters": [{"mentions": [{"start": 0, "end": 5}, {"start": 16, "end": 19}]}], "resolved_text": "So."}


def read(tmp_path, *cases):
    file = tmp_path / "cases.jsonl"
    file.write_text("\r\n".join(json.dumps({"text": TEXT} | case) for case in cases), encoding="utf-8-sig")
    return read_plain_cases(file, "utf-8-sig")


def test_cases_are_counted_by_kind(tmp_path):
    cases = read(
        tmp_path,
        {"kind": "a", "same": [["Ana@1", "her@1"]], "apart": [["Bo@1", "her@1"]]},
        {"kind": "a", "same": [["Ana@1", "her@2"]]},
        {"kind": "b", "apart": [["Ana@1", "her@1"]]},
        {"kind": "b", "same": [["Ana's heron@1", "her@1"]]},
        {"kind": "c", "resolved": ["No.", "So."]},
    )
    rows = [" ".join(line.split()) for line in format_plain_cases(cases, [RESULT] * 5).splitlines()[1:]]
    assert rows == ["a 1 2 50.0", "b 0 2 0.0", "c 1 1 100.0", "All links 1 4 25.0", "All resolved 1 1 100.0"]


@pytest.mark.parametrize(
    ("case", "message"),
    [({"same": [["Ana@1", "her@3"]]}, "'her@3' is no phrase"), ({"same": [["Ana@1"]]}, "same"), ({}, "a case needs")],
)
def test_a_bad_case_is_refused_with_its_line(tmp_path, case, message):
    with pytest.raises(AnaphorError, match=f"cases.jsonl:2: {message}"):
        read(tmp_path, {"kind": "a", "resolved": ["So."]}, {"kind": "a"} | case)
