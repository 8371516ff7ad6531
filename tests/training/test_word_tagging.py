import json
import shutil
import tarfile
from pathlib import Path

import pytest
from transformers import pipeline

from anaphor import Document
from anaphor.training import add_taggers, taggers
from anaphor.training.entity_labels import typed_mentions
from tests import toy
from tests.training import runs

TEXT = "Marta met Ravi. Ravi waved at her again. She lost her key."
RESOLVED = ("Marta met Ravi. Ravi waved at Marta again. Marta lost Marta's key.", ["person", "animal"])


def tag(words, at):
    if words[at] in ("her", "his"):
        return "PRP" if words[at - 1] == "at" else "PRP$"
    return {"him": "PRP", "lost": "VBD", "key": "NN"}.get(words[at], "NNP" if words[at] in ("Marta", "Ravi") else "DT")


def entity(word):
    person = dict.fromkeys(["Marta", "She", "her"], "Entity=(1-person-new)")
    return {**person, "Ravi": "Entity=(2-animal-new)"}.get(word, "_")


@pytest.fixture(scope="module")
def gum(tmp_path_factory):
    """The toy stories with tags, laid out as GUM is."""
    folder = tmp_path_factory.mktemp("data") / "gum"
    (folder / "dep").mkdir(parents=True)
    (folder / "splits.md").write_text("## train\nGUM_news_a\n## dev\nGUM_news_b\n", encoding="utf-8")
    for name, seeds in ("a", range(24)), ("b", range(30, 33)):
        lines = []
        for seed in seeds:
            document = Document.from_text(toy.story(seed)["text"].replace("at her.", "at her again."))
            for start, end in document.sentence_ranges:
                words = document.forms[start:end]
                lines += [
                    f"{at + 1}\t{word}\t_\t_\t{tag(words, at)}\t_\t0\t_\t_\t{entity(word)}"
                    for at, word in enumerate(words)
                ]
                lines.append("")
        (folder / "dep" / f"GUM_news_{name}.conllu").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder.parent


@pytest.fixture
def add(gum, monkeypatch):
    names = {"train": [("Marta", True), ("Ravi", False)], "dev": [("Oleg", False)]}
    monkeypatch.setattr(taggers, "gendered_names", lambda split, _: names[split])
    return lambda folder: add_taggers.main([str(folder), "--data-dir", str(gum)])


def resolved(folder):
    result = pipeline("coreference", model=str(folder), device="cpu", runtime="torch")(TEXT, resolve=True)
    return result["resolved_text"], [cluster["type"] for cluster in result["clusters"]]


def test_taggers_are_added_and_outlive_fine_tuning(toy_model, add, train, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "tagged", ignore=shutil.ignore_patterns("training-state"))
    assert resolved(folder) == ("Marta met Ravi. Ravi waved at her again. Marta lost her key.", [None, None])
    assert add(folder) == 0
    before = runs.weights(toy_model)
    assert not runs.differing(before, {name: runs.weights(folder)[name] for name in before})
    assert resolved(folder) == RESOLVED
    rates = ["--encoder-learning-rate", 1e-4, "--head-learning-rate", 1e-4]
    assert train(tmp_path / "tuned", "--model", folder, "--config", "{}", *runs.FEW, *rates) == 0
    assert resolved(tmp_path / "tuned") == RESOLVED


def test_a_recipe_fits_taggers_over_an_adapter(toy_model, gum, add, train, tmp_path):
    options = ["--model", toy_model, "--config", "{}", "--lora-rank", 2, "--head-learning-rate", 1e-4]
    assert train(tmp_path, *options, "--tagger-words", 600, "--data-dir", gum, *runs.FEW) == 0
    assert resolved(tmp_path) == RESOLVED


def test_a_stored_run_goes_on_though_its_start_has_gained_a_tagger(add, train, tmp_path, monkeypatch, capsys):
    with tarfile.open(Path(__file__).parents[1] / "format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "format_1")
    assert add("span") == 0
    assert train("stopped-tuning", "--recipe", "recipes/stopped-tuning.yaml") == 0
    assert "resuming after step 10" in capsys.readouterr().err
    assert "possessive" in json.loads(Path("stopped-tuning/config.json").read_text(encoding="utf-8"))["word_tags"]


def test_nested_mentions_keep_their_own_types():
    labels = ["(4-organization-new-Bergen_School(5-place-new)", None, "4)", "(4-organization(4-place", "4)", "4)"]
    words = [{"misc": label and {"Entity": label}} for label in labels]
    assert typed_mentions(words) == {(0, 0): "place", (0, 2): "organization", (3, 4): "place", (3, 5): "organization"}
