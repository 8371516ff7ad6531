import json
import shutil
import tarfile
from pathlib import Path

import pytest
from transformers import pipeline

from anaphor import Document
from anaphor.training import add_word_tagger
from tests import toy
from tests.training import runs

TEXT = "Marta met Ravi. Ravi waved at her again. She lost her key."
RESOLVED = "Marta met Ravi. Ravi waved at Marta again. Marta lost Marta's key."


def tag(words, at):
    if words[at] in ("her", "his"):
        return "PRP" if words[at - 1] == "at" else "PRP$"
    return {"him": "PRP", "lost": "VBD", "key": "NN"}.get(words[at], "NNP" if words[at] in ("Marta", "Ravi") else "DT")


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
                lines += [f"{at + 1}\t{word}\t_\t_\t{tag(words, at)}\t_\t0\t_\t_\t_" for at, word in enumerate(words)]
                lines.append("")
        (folder / "dep" / f"GUM_news_{name}.conllu").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return folder.parent


@pytest.fixture
def add(gum, monkeypatch):
    monkeypatch.setattr(add_word_tagger, "_STEPS", 1000)
    return lambda folder: add_word_tagger.main([str(folder), "--data-dir", str(gum)])


def resolved(folder):
    return pipeline("coreference", model=str(folder), device="cpu", runtime="torch")(TEXT, resolve=True)[
        "resolved_text"
    ]


def test_a_tagger_is_added_and_outlives_fine_tuning(toy_model, add, train, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "tagged", ignore=shutil.ignore_patterns("training-state"))
    assert resolved(folder) == "Marta met Ravi. Ravi waved at her again. Marta lost her key."
    assert add(folder) == 0
    before = runs.weights(toy_model)
    assert not runs.differing(before, {name: runs.weights(folder)[name] for name in before})
    assert resolved(folder) == RESOLVED
    rates = ["--encoder-learning-rate", 1e-4, "--head-learning-rate", 1e-4]
    assert train(tmp_path / "tuned", "--model", folder, "--config", "{}", *runs.FEW, *rates) == 0
    assert resolved(tmp_path / "tuned") == RESOLVED


def test_a_stored_run_goes_on_though_its_start_has_gained_a_tagger(add, train, tmp_path, monkeypatch, capsys):
    with tarfile.open(Path(__file__).parents[1] / "format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path / "format_1")
    assert add("span") == 0
    assert train("stopped-tuning", "--recipe", "recipes/stopped-tuning.yaml") == 0
    assert "resuming after step 10" in capsys.readouterr().err
    assert "possessive" in json.loads(Path("stopped-tuning/config.json").read_text(encoding="utf-8"))["word_tags"]
