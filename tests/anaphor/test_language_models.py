"""Which shipped model a language gets. The shipped folder here has only configs."""

import json
import warnings
from argparse import Namespace

import pytest

from anaphor import checkpoints
from anaphor.commands.starting import chosen_model

TEXT = "王芳来了。她带着一本很厚的书。"


@pytest.fixture
def ship(tmp_path, monkeypatch):
    def add(name, languages, architecture="SpanCorefModel"):
        (tmp_path / name).mkdir()
        config = {"architectures": [architecture], "languages": languages}
        (tmp_path / name / "config.json").write_text(json.dumps(config), encoding="utf-8")

    monkeypatch.setattr(checkpoints, "SHIPPED", tmp_path)
    add(checkpoints.DEFAULT_MODEL, ["en"])
    add("another-family", ["zh"], "EventCorefModel")
    return add


def chosen(language, model=None):
    return chosen_model(Namespace(model=model, language=language), "coreference")


def test_a_language_picks_a_model_once_one_reads_it(ship):
    assert chosen("zh") == checkpoints.DEFAULT_MODEL
    ship("span-base-many", ["zh", "en"])
    assert [chosen("zh-TW"), chosen("zh", "mine")] == ["span-base-many", "mine"]
    assert {chosen("en"), chosen("fi"), chosen(None)} == {checkpoints.DEFAULT_MODEL}


def test_a_refusal_names_it(toy_pipeline, ship):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        toy_pipeline(TEXT)
        toy_pipeline(TEXT, language="zh")
    assert ["reads it" in str(each.message) for each in caught] == [False]
    ship("span-base-many", ["zh", "en"])
    for options in {}, {"language": "zh"}:
        with pytest.warns(UserWarning, match="span-base-many reads it"):
            toy_pipeline(TEXT, **options)
