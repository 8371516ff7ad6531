import json

import pytest

from anaphor.checkpoints import SHIPPED
from anaphor.training import rebuild
from anaphor.training.recipe import load_recipe
from tests.training import runs


@pytest.fixture
def recipes(monkeypatch, tmp_path, toy_recipe):
    texts = {
        "first": toy_recipe.read_text(encoding="utf-8"),
        "second": "model: ./first\ntrain: a",
        "third": "model: ./second/adapter\nteacher: ./first\nunlabelled: a",
    }
    for name, text in texts.items():
        (tmp_path / f"{name}.yaml").write_text(text, encoding="utf-8")
    paths = {name: tmp_path / f"{name}.yaml" for name in texts}
    monkeypatch.setattr("anaphor.training.recipe.shipped_recipes", lambda: paths)
    monkeypatch.setattr(rebuild, "shipped_recipes", lambda: paths)


def test_each_step_comes_once_and_after_those_that_it_needs(recipes, tmp_path, capsys):
    assert rebuild.main(["third", "--output-dir", str(tmp_path / "out"), "--list"]) == 0
    assert capsys.readouterr().out.split() == ["first", "second", "third"]
    assert not (tmp_path / "out").exists()


def test_a_failed_step_stops_the_rest(recipes, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("sys.executable", "false")
    assert rebuild.main(["third", "--output-dir", str(tmp_path / "out")]) != 0
    printed = capsys.readouterr()
    assert printed.out.split() == ["first"] and "the step first failed" in printed.err


def test_an_unknown_model_is_refused(tmp_path, capsys):
    assert rebuild.main(["span-huge-en", "--output-dir", str(tmp_path)]) != 0
    assert "span-huge-en" in runs.refusal(capsys)


def test_the_event_model_is_rebuilt_from_its_bare_encoder():
    first, last = map(load_recipe, rebuild.steps_of("event-base-en"))
    shipped = json.loads((SHIPPED / "event-base-en" / "config.json").read_text(encoding="utf-8"))
    assert first.encoder == shipped["encoder_name"]
    assert last.config["loss_weights"] == shipped["loss_weights"]


@pytest.mark.parametrize(
    ("name", "recipe"), [("span-small-en", "span-small-continued"), ("span-large-en",) * 2, ("span-base-multi",) * 2]
)
def test_a_models_steps_lead_to_its_config(name, recipe, tmp_path, capsys):
    assert rebuild.main([recipe, "--output-dir", str(tmp_path), "--list"]) == 0
    recipes = list(map(load_recipe, capsys.readouterr().out.split()))
    shipped = json.loads((SHIPPED / name / "config.json").read_text(encoding="utf-8"))
    assert recipes[0].encoder == shipped["encoder_name"] or recipes[0].model == name
    settings = {name: value for name, value in recipes[-1].config.items() if name != "encoder_config"}
    assert settings.items() <= shipped.items()
    assert recipes[-1].tagger_words and shipped["word_tags"]
