import pytest

from anaphor.checkpoints import shipped_names
from anaphor.training import rebuild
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


@pytest.mark.parametrize("name", shipped_names())
def test_all_steps_of_a_shipped_model_are_shipped(name):
    assert rebuild.steps_of(name)[-1] == name
