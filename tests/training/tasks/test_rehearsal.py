import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from anaphor.training.recipe import load_recipe
from anaphor.training.run_folder import RunFolder
from anaphor.training.tasks.rehearsal import with_rehearsal
from anaphor.training.tasks.span import SpanTask
from tests.training import runs


def config(folder):
    return json.loads((folder / "config.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def start(toy_model, tmp_path_factory):
    """The toy model, as if it had learned a public scheme, with a bias that no search would choose."""
    folder = tmp_path_factory.mktemp("start") / "start"
    shutil.copytree(toy_model, folder, ignore=shutil.ignore_patterns("training-state"))
    changes = {"schemes": ["ontonotes"], "link_biases": {"ontonotes": 0.7}, "score_weights": {}}
    (folder / "config.json").write_text(json.dumps(config(folder) | changes), encoding="utf-8")
    return folder


def test_own_labels_get_their_own_scheme_and_few_move_its_bias_little(start, train, tmp_path, monkeypatch):
    schemes_of_steps = []
    collate = SpanTask.collate

    def spy(*arguments):
        batch = collate(*arguments)
        schemes_of_steps.append(sorted(batch["labels"]))
        return batch

    monkeypatch.setattr(SpanTask, "collate", spy)
    assert train(tmp_path, "--model", start, "--config", "{}", "--rehearsal", 0.5, *runs.FEW) == 0
    tuned = config(tmp_path)
    assert tuned["schemes"] == ["custom", "ontonotes"]
    assert schemes_of_steps[0] == ["custom", "ontonotes"]
    assert tuned["link_biases"]["ontonotes"] == 0.7
    assert 0 < abs(tuned["link_biases"]["custom"] - 0.7) < 0.05
    assert "model-labelled, by start" in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_a_run_from_before_rehearsal_goes_on_without_it(toy_model, tmp_path):
    progress = runs.progress(toy_model)
    recipe = load_recipe("fine-tune", {"train": "a"})
    assert RunFolder(tmp_path).as_begun(recipe).rehearsal > 0
    del progress["setup"]["rehearsal"]
    (tmp_path / "training-state" / "step-1").mkdir(parents=True)
    (tmp_path / "training-state" / "step-1" / "progress.json").write_text(json.dumps(progress), encoding="utf-8")
    assert RunFolder(tmp_path).as_begun(recipe) == recipe.model_copy(update={"rehearsal": 0.0})


def test_the_share_holds_over_an_epoch_though_a_piece_outweighs_a_step():
    own = [[SimpleNamespace(tokens=10)] for _ in range(100)]
    rehearsed = [SimpleNamespace(tokens=tokens) for tokens in (3, 40, 7)]
    mixed = with_rehearsal(own, rehearsed, 0.5, np.random.default_rng(0))
    assert [run[:1] for run in mixed] == own
    assert 500 <= sum(piece.tokens for run in mixed for piece in run[1:]) < 540
