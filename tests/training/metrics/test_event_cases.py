import json

import pytest

from anaphor import AnaphorError
from anaphor.training.metrics.arguments import score_arguments
from anaphor.training.metrics.event_cases import EventCase, format_event_cases, read_event_cases

TEXTS = ["Ana quit, and Bo quit.", "Bo stepped down."]
CASE = {
    "kind": "mixed",
    "texts": TEXTS,
    "same": [["0:quit@2", "1:stepped down@1"]],
    "apart": [["0:quit@1", "0:quit@2"]],
}


def results(*ids):
    """An id of None is a trigger that was missed."""
    mentions = [{"id": id, "mentions": [{"start": at, "end": at + 4}]} for id, at in zip(ids, (4, 17, 3), strict=True)]
    return [{"clusters": [each for each in own if each["id"] is not None]} for own in (mentions[:2], mentions[2:])]


def test_a_case_passes_only_whole_and_a_missed_trigger_shows():
    found = [results(0, 1, 1), results(1, 1, 1), results(0, 1, 2), results(None, 1, 1)]
    case = EventCase(**CASE)
    assert list(map(case.passes, found)) == [True, False, False, True]
    *_, passed, strictly = format_event_cases([case] * 4, found).splitlines()
    assert passed.split()[-1] == "50.0" and strictly.split()[-1] == "25.0"


@pytest.mark.parametrize("reference", ["2:quit@1", "quit@1", "1:quit@1"])
def test_a_bad_reference_is_refused_with_its_line(save, reference):
    lines = [CASE, CASE | {"same": [["0:quit@1", reference]]}]
    with pytest.raises(AnaphorError, match=r"cases.jsonl\D+2.*quit@1"):
        read_event_cases(save("cases.jsonl", "\n".join(map(json.dumps, lines))), "utf-8")


def test_an_argument_matches_once_by_overlap_and_role():
    gold = [("arg0", (0, 9)), ("arg1", (20, 25))]
    found = [("arg0", (0, 3)), ("arg0", (4, 9)), ("location", (17, 25)), ("arg1", (25, 30))]
    assert score_arguments([(gold, found)]) == pytest.approx((1 / 4, 1 / 2, 1 / 3))
    assert score_arguments([(gold, found)], needs_role=False).recall == 1
