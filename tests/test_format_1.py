"""What users stored with format 1 still opens.

The archive was written by commit f09e5c4, from the toy corpus and the recipes that it holds. Never remake it.
"""

import json
import tarfile
from pathlib import Path

import pytest
import torch
from transformers import AutoModel, AutoTokenizer, pipeline

import anaphor
from anaphor.training.corpora import read_documents
from anaphor.training.recipe import load_recipe
from tests import toy
from tests.training import runs


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """A fresh copy, and the working folder, as the paths in its recipes and its adapter are relative."""
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "format_1")
    return json.loads(Path("results.json").read_text(encoding="utf-8"))


def assert_holds(now, before):
    """A result may have gained fields."""
    if isinstance(before, dict):
        for key, value in before.items():
            assert_holds(now[key], value)
    elif isinstance(before, list):
        for pair in zip(now, before, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(before, abs=2e-3) if isinstance(before, float) else before)


@pytest.mark.parametrize("name", ["span", "adapter", "corefqa"])
def test_an_entity_model_gives_its_clusters(stored, name):
    model = anaphor.checkpoint(name) if name == "adapter" else name
    results = pipeline("coreference", model=model, device="cpu", runtime="torch")(toy.TEXTS)
    assert stored[name][0]["clusters"]
    assert_holds(results, [{"clusters": result["clusters"]} for result in stored[name]])


def test_an_event_model_gives_its_clusters(stored):
    results = pipeline("event-coreference", model="events", device="cpu")(toy.REPORTS, cross_document=True)
    assert stored["events"][0]["clusters"]
    assert_holds(results, stored["events"])


def test_a_relation_model_gives_its_relations(stored):
    results = pipeline("relation-extraction", model="erica", device="cpu")([toy.fact_story(50), toy.fact_story(51)])
    assert stored["erica"][0]["relations"]
    assert_holds(results, stored["erica"])


def test_recipes_load(stored):
    recipes = {path.stem: load_recipe(str(path), {}) for path in Path("recipes").iterdir()}
    assert recipes["adapter"].lora_rank == 2
    assert [stage.epochs for stage in recipes["corefqa"].plan()] == [1, 8]


@pytest.mark.parametrize(("name", "saved", "steps"), [("stopped", 24, 72), ("stopped-tuning", 10, 24)])
def test_a_stopped_run_goes_on(stored, train, capsys, name, saved, steps):
    assert train(name, "--recipe", f"recipes/{name}.yaml") == 0
    assert f"resuming after step {saved}" in capsys.readouterr().err
    optimizer = torch.load(f"{name}/training-state/step-{steps:09d}/optimizer.bin")
    assert max(state["step"] for state in optimizer["state"].values()) == steps
    assert runs.clusters(name) == runs.LEARNED


@pytest.mark.parametrize("suffix", ["jsonl", "conll", "conllu"])
def test_predictions_are_read(stored, suffix):
    def phrases(documents):
        return [sorted([each.text[slice(*span)] for span in spans] for spans in each.clusters) for each in documents]

    gold = [[cluster for cluster in each if len(cluster) > 1] for each in phrases(read_documents("dev.jsonl"))]
    assert phrases(read_documents(f"predictions.{suffix}")) == gold


def test_a_stored_result_maps_its_offsets_back(stored):
    result = stored["span"][0]
    start = result["resolved_text"].index("boat")
    assert result["text"][slice(*anaphor.original_span(result, start, start + 4))] == "boat"
    assert start != result["text"].index("boat")


@pytest.mark.parametrize("start", ["model", "warm_start"])
def test_a_run_from_the_default_model_of_six_layers_goes_on(stored, train, capsys, start):
    """Such a state is too large to keep, so one of its shape is made, and then given its format."""
    recipe = {"train": "dev.jsonl", "dev": "dev.jsonl", "freeze": "encoder", "epochs": 1, "max_examples": 1}
    shape = {"separates_paragraphs": False, "standardizes_tokens": False, "encoder_config": {"num_hidden_layers": 6}}
    begun = recipe | {"model": "span-small-en"}
    if start == "warm_start":
        default = anaphor.checkpoint("span-small-en")
        AutoModel.from_pretrained(default).encoder.save_pretrained("bare")
        AutoTokenizer.from_pretrained(default).save_pretrained("bare")
        begun = recipe | {"encoder": "./bare"}
    Path("mine.yaml").write_text(json.dumps(begun | {"config": shape}), encoding="utf-8")
    assert train("mine", "--recipe", "mine.yaml") == 0
    (path,) = Path("mine/training-state").glob("step-*/progress.json")
    progress = json.loads(path.read_bytes())
    progress["setup"] |= {"config": {}, start: "span-small-en"}
    path.write_text(json.dumps(progress | {"format_version": 1}), encoding="utf-8")
    before = runs.weights(Path("mine"))

    Path("mine.yaml").write_text(json.dumps(begun | {start: "span-small-en", "stages": [{}, {}]}), encoding="utf-8")
    assert train("mine", "--recipe", "mine.yaml") == 0
    assert "resuming after step 1" in capsys.readouterr().err
    assert runs.progress(Path("mine"))["steps"] == 2
    assert not [name for name in runs.differing(before, runs.weights(Path("mine"))) if name.startswith("encoder.")]
