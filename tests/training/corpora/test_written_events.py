import pytest

from anaphor import AnaphorError
from anaphor.training.corpora.events import read_events
from anaphor.training.corpora.written_events import read_collections

MARKED = """[e1 Ana] left. Then [e1 she] did not [1! sell|e1 > e2 t1] the [e2 boat] [t1 in May].

[e2 It] was [2r reported|> e2 p1] [p1 in Oslo].
%%
The [1 sale] fell through.
"""


@pytest.mark.parametrize("content", [MARKED, "\ufeff" + MARKED.replace("\n", "\r\n")])
def test_marks_become_events_whose_names_hold_in_one_collection(save, content):
    (first, second), (third,) = read_collections(save("a.txt", content))
    assert first.text == "Ana left. Then she did not sell the boat in May."
    (sale,), (report,) = first.events, second.events
    found = [(role, first.text[slice(*span)]) for role, span in sale.arguments]
    assert found == [("arg0", "she"), ("arg1", "boat"), ("time", "in May")]
    assert [each.attributes["type"] for each in (sale, report)] == ["NEG_ACTION_OCCURRENCE", "ACTION_REPORTING"]
    assert first.entities[2].cluster == second.entities[0].cluster and second.entities[1].kind == "location"
    assert sale.cluster != third.events[0].cluster and first.collection == second.collection != third.collection


@pytest.mark.parametrize("line", ["[1 sold", "[1x sold]", "[1 sold|e9 >]", "[e1 [e2 her] boat]"])
def test_a_fault_names_its_line(save, line):
    with pytest.raises(AnaphorError, match=r"a\.txt\D+3"):
        list(read_collections(save("a.txt", f"[1 rain]\n%%\n{line}\n")))


def test_the_splits_share_no_collection():
    train, dev = ({each.collection for each in read_events("written-events", split)} for split in ("train", "dev"))
    assert dev and len(train) > len(dev) and train.isdisjoint(dev)
