"""Exported models, and the cache of them that the commands keep."""

import json
import pickle
import shutil

import pytest
from transformers import AutoModel, AutoTokenizer, pipeline

from anaphor import AnaphorError, CoreferencePipeline, ExportedPipeline, SpanCorefModel
from anaphor.cli import main
from anaphor.commands import starting
from anaphor.exported.writing import write_export
from tests import toy

STORIES = [toy.story(seed)["text"] for seed in range(300, 304)]
DOCUMENTS = [
    *STORIES,
    "",
    "Marta",
    "Marta wrote [SEP] to her.\n\nShe left.",
    "他们走了，因为玛尔塔丢了她的钥匙。",
    {"id": 7, "text": "Marta lost her key.", "mentions": [[0, 5], [11, 14]]},
    {"messages": [{"role": "user", "content": STORIES[0]}]},
]


@pytest.fixture(scope="module")
def exported(toy_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported") / "toy"
    assert main(["export", str(folder), "--model", str(toy_model)]) == 0
    return folder


@pytest.mark.filterwarnings("ignore")
def test_it_gives_the_pipelines_results_whatever_the_batch(exported, toy_model):
    options = {"resolve": True, "singletons": True, "speech": True}
    expected = pipeline("coreference", model=str(toy_model), device="cpu", **options)(DOCUMENTS)
    assert all(result["clusters"] for result in expected[: len(STORIES)])
    coref = ExportedPipeline(exported, **options)
    assert coref(DOCUMENTS) == expected
    assert list(map(coref, DOCUMENTS)) == expected


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_running_text_and_books(tiny_encoder, architecture, tmp_path):
    settings = {"reads_running_text": True, "separates_paragraphs": True, "standardizes_tokens": True}
    sizes = {"window_size": 32, "head_size": 16, "words_per_part": 512, "mentions_per_word": 0.1}
    model = SpanCorefModel.from_encoder(tiny_encoder(architecture), proposal_threshold=0.01, **settings, **sizes)
    coref = CoreferencePipeline(model, AutoTokenizer.from_pretrained(tiny_encoder(architecture)), device="cpu")
    model.config.singleton_thresholds["ontonotes"] = 0
    write_export(coref, tmp_path)
    texts = [*DOCUMENTS[:8], " ".join(STORIES[:1] * (600 // len(STORIES[0].split())))]
    expected = coref(texts, singletons=True)
    assert expected[-1]["clusters"]
    assert ExportedPipeline(tmp_path)(texts, singletons=True) == expected


def test_a_collection_gets_its_event_model(exported, toy_model, toy_events):
    options = {"cross_document": True, "cross_document_model": str(toy_events)}
    expected = pipeline("coreference", model=str(toy_model), device="cpu")(STORIES, **options)
    assert ExportedPipeline(exported)(STORIES, **options) == expected


def test_what_cannot_work_is_one_line(exported, toy_model, tmp_path, capsys):
    damaged = shutil.copytree(exported, tmp_path / "damaged")
    (damaged / "links.onnx").write_bytes(b"cut")
    for arguments, cause in [
        (["predict", "--text", "a", "--model", damaged], "links.onnx is cut short"),
        (["predict", "--text", "a", "--model", exported, "--runtime", "torch"], "--runtime cannot be torch"),
        (["predict", "--text", "a", "--model", exported, "--scheme", "mine"], "unknown scheme"),
        (["export", toy_model], "is no exported model"),
        (["export", tmp_path / "new", "--model", exported], "is an exported model"),
    ]:
        assert main(list(map(str, arguments))) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line
    with pytest.raises(AnaphorError, match="`anaphor export` writes"):
        ExportedPipeline(toy_model)


def test_a_method_that_runs_only_in_torch_leaves_no_folder(tiny_encoder, tmp_path):
    model = SpanCorefModel.from_encoder(tiny_encoder(), window_size=32, mention_detector="bio")
    coref = CoreferencePipeline(model, AutoTokenizer.from_pretrained(tiny_encoder()), device="cpu")
    with pytest.raises(AnaphorError, match="run only in torch"):
        write_export(coref, tmp_path / "new")
    assert not (tmp_path / "new").exists()


@pytest.fixture
def predict(toy_model, tmp_path, monkeypatch, capsys):
    """Runs the command on a copy of the model, in `model`. Gives its clusters, and whether it loaded torch's model."""
    monkeypatch.setenv("ANAPHOR_CACHE", str(tmp_path / "cache"))
    AutoModel.from_pretrained(toy_model).save_pretrained(tmp_path / "model")
    load, loads = starting.load_in_torch, []
    monkeypatch.setattr(starting, "load_in_torch", lambda arguments: loads.append(1) or load(arguments))

    def run(model=tmp_path / "model"):
        loads.clear()
        assert main(["predict", "--model", str(model), "--device", "cpu", "--text", STORIES[0]]) == 0
        return json.loads(capsys.readouterr().out)["clusters"], bool(loads)

    return run


def test_the_cache_follows_the_weights_and_the_code_and_mends_itself(predict, tmp_path, monkeypatch):
    clusters, _ = predict()
    assert clusters and predict() == (clusters, False)
    (graph,) = tmp_path.glob("cache/graphs/*/encoder.onnx")
    graph.write_bytes(b"cut")
    assert predict() == (clusters, True)
    monkeypatch.setattr("anaphor.exported.cache.digest_of_code", lambda: "newer")
    assert predict() == (clusters, True)
    model = AutoModel.from_pretrained(tmp_path / "model")
    model.scheme_heads[0].detector.width_scores.data -= 100
    model.save_pretrained(tmp_path / "model")
    assert [predict(), predict()] == [([], True), ([], False)]
    assert len(list(tmp_path.glob("cache/graphs/*"))) == 1


def test_a_cache_that_cannot_be_written_only_costs_time(predict, tmp_path):
    (tmp_path / "cache").touch()  # even root can make no folder in it
    clusters, _ = predict()
    assert clusters and predict() == (clusters, True)


def test_the_cache_follows_a_repos_commits(predict, toy_model, hub):
    model = AutoModel.from_pretrained(toy_model)
    model.push_to_hub("me/toy")
    clusters, _ = predict("me/toy")
    assert clusters and predict("me/toy") == (clusters, False)
    model.config.proposal_threshold = 1
    model.push_to_hub("me/toy")
    assert predict("me/toy") == ([], True)


def test_a_running_model_outlives_its_folder(exported, tmp_path):
    coref = ExportedPipeline(shutil.copytree(exported, tmp_path / "copy"))
    shutil.rmtree(tmp_path / "copy")
    assert coref(STORIES[0])["clusters"]


def test_a_pickled_one_keeps_its_options(exported):
    coref = ExportedPipeline(exported, resolve=True)
    result = pickle.loads(pickle.dumps(coref))(STORIES[0])
    assert result == coref(STORIES[0]) and "resolved_text" in result
