import json

import networkx
import pyarrow.parquet as pq
import pytest

from anaphor import AnaphorError, graphml, show
from anaphor.cli import main
from anaphor.views.drawing import draw
from anaphor.views.facts import facts_of
from tests import toy

TEXT = "Then Ravi waved at Marta."


def graph_of(names):
    """The first is related to each other one, twice."""
    mentions = [{"start": 0, "end": 1, "text": "a"}]
    clusters = [{"id": at, "representative": name, "type": None, "mentions": mentions} for at, name in enumerate(names)]
    relations = [
        {"head": 0, "tail": tail, "relation": label, "label": label, "score": 0.5, "evidence": [{"text": names[0]}]}
        for tail in range(1, len(names))
        for label in ("owns", "<i>runs")
    ]
    return {"text": "a", "clusters": clusters, "relations": relations}


@pytest.fixture
def models(toy_erica, toy_model):
    return ["--model", str(toy_erica("document-relations")), "--coreference-model", str(toy_model), "--device", "cpu"]


def test_predict_writes_a_graph_that_networkx_reads(models, tmp_path):
    options = ["predict", *models, "--threshold", "0", "--text", TEXT, "--text", "", "--text", TEXT, "--output"]
    assert main([*options, str(tmp_path / "a.graphml"), "--task", "relations"]) == 0
    graph = networkx.read_graphml(tmp_path / "a.graphml")
    assert dict(graph.nodes(data="label")) == {"0:0": "Ravi", "0:1": "Marta", "2:0": "Ravi", "2:1": "Marta"}
    edges = graph["2:0"]["2:1"].values()
    assert {(edge["label"], edge["evidence"]) for edge in edges} == {("lost", TEXT), ("waved at", TEXT)}
    assert main([*options, str(tmp_path / "a.parquet")]) == 0
    assert list(map(len, pq.read_table(tmp_path / "a.parquet")["relations"].to_pylist())) == [4, 0, 4]


def test_a_format_without_a_place_for_the_result_is_refused(models, toy_model, capsys):
    assert main(["predict", *models, "--text", TEXT, "--format", "conll"]) == 1
    assert "not written for relations" in capsys.readouterr().err
    assert main(["predict", "--model", str(toy_model), "--text", TEXT, "--format", "graphml"]) == 1
    assert "needs --task relations" in capsys.readouterr().err


def test_evaluate_scores_raw_text(models, tmp_path, capsys):
    corpus = toy.write_records(tmp_path / "facts.jsonl", map(toy.fact_story, range(8)))
    assert main(["evaluate", *models, "--corpus", str(corpus), "--raw-text", "--json"]) == 0
    assert 0 < json.loads(capsys.readouterr().out)["recall"] <= 0.5  # what was lost has no name


def test_names_stay_text():
    result = graph_of(["</svg><img src=x>&\0", "Porto"])
    assert networkx.parse_graphml(graphml(result)).nodes["0:0"]["label"] == "</svg><img src=x>&\ufffd"
    html = show(result).html
    assert html.count("<rect") == 2 and "<img" not in html and "<i>runs" not in html
    with pytest.raises(AnaphorError, match='no "clusters"'):
        show({"text": "a", "relations": []})


def test_a_large_graph_is_drawn_in_part_and_listed_whole():
    result = graph_of([f"N{number}" for number in range(60)])
    drawing = draw(facts_of(result))
    assert len({tuple(box.centre) for box in drawing.boxes}) == 40 and len(drawing.arrows) == 39
    html = show(result).html
    assert html.count("<tr><td>") == 2 * 59 and "the 40 entities" in html
