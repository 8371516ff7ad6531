import shutil
import subprocess
import sys
from functools import partial

import pytest
import torch
from accelerate import Accelerator

from anaphor.modeling.span.model import SpanCorefModel
from anaphor.training.loop import Loop
from tests.conftest import threads
from tests.training import killed_runs, runs

# Seven batches an epoch make four steps, so that saves fall within epochs and the last step is a short one.
OPTIONS = [
    *["--set", "train.0.documents=7", "--set", "dev.0.documents=1"],
    *["--gradient-accumulation-steps", "2", "--save-steps", "3", "--token-masking", "0.1"],
    *["--stages", f"[{{epochs: 2}}, {runs.FROZEN_STAGE}]"],
]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    with threads(1):
        yield


@pytest.fixture(scope="module")
def unbroken(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert train(folder, *OPTIONS) == 0
    return folder


@pytest.fixture(scope="module")
def killed(toy_recipe, tmp_path_factory):
    """Gives a fresh copy of what the kill at a moment left."""
    if sys.platform != "linux":
        pytest.skip("the driver forks")
    folder = tmp_path_factory.mktemp("killed")
    command = [sys.executable, killed_runs.__file__, folder, "--recipe", toy_recipe, *OPTIONS]
    subprocess.run(command, env=runs.DRIVER_ENVIRONMENT, check=True, timeout=600)
    return lambda moment: shutil.copytree(folder / moment, tmp_path_factory.mktemp(moment) / "run")


@pytest.mark.parametrize("moment", killed_runs.MOMENTS)
def test_a_killed_run_ends_as_an_unbroken_one(train, killed, unbroken, capsys, moment):
    folder = killed(moment)
    capsys.readouterr()
    assert train(folder, *OPTIONS) == 0
    assert ("resuming after step" in capsys.readouterr().err) == (moment != "before-any-save")
    for place in ".", "training-state/step-000000012":  # the best weights, and the last
        assert not runs.differing(runs.weights(folder / place), runs.weights(unbroken / place))
    assert runs.progress(folder)["history"] == runs.progress(unbroken)["history"]
    assert (folder / "config.json").read_bytes() == (unbroken / "config.json").read_bytes()


def before_step(monkeypatch, number, action):
    step = Loop._step

    def patched(loop, *args):
        if loop.progress.steps + 1 == number:
            action(loop)
        return step(loop, *args)

    monkeypatch.setattr(Loop, "_step", patched)


def interrupt(_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(("first", "then"), [("bf16", "no"), ("no", "bf16")])
def test_a_run_resumes_in_another_precision(train, tmp_path, monkeypatch, capsys, first, then):
    options = [*runs.FEW, "--save-steps", 2]
    with monkeypatch.context() as patch:
        patch.setenv("ACCELERATE_MIXED_PRECISION", first)
        before_step(patch, 3, interrupt)
        assert train(tmp_path, *options) == 130
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", then)
    assert train(tmp_path, *options) == 0
    assert "resuming after step 2" in capsys.readouterr().err
    optimizer = torch.load(tmp_path / "training-state/step-000000004/optimizer.bin")
    assert optimizer["state"][0]["step"] == 4


def test_a_run_resumes_with_a_gradient_scaler_that_it_never_saved(train, killed, monkeypatch):
    class WithScaler(Accelerator):  # as in fp16, which needs a GPU
        def __init__(self, **options):
            super().__init__(**options)
            self.scaler = torch.amp.GradScaler("cpu", init_scale=1.0)

    folder = killed("within-the-second-stage")
    monkeypatch.setattr("anaphor.training.train.Accelerator", WithScaler)
    assert train(folder, *OPTIONS) == 0
    assert (folder / "training-state/step-000000012/scaler.pt").is_file()


@torch.no_grad()
def spoil_loss(loop):
    loop.model.reader.mark_embeddings.fill_(torch.nan)


def spoil_gradient(loop):
    loop.model.reader.mark_embeddings.register_hook(partial(torch.full_like, fill_value=torch.inf))


@pytest.mark.parametrize(("spoil", "name"), [(spoil_loss, "loss"), (spoil_gradient, "gradient")])
def test_what_is_not_finite_stops_the_run(train, tmp_path, monkeypatch, capsys, spoil, name):
    before_step(monkeypatch, 6, spoil)
    assert train(tmp_path, *runs.FEW, "--epochs", 2) == 1
    epoch, error = capsys.readouterr().err.splitlines()[-2:]
    assert epoch.startswith("epoch 1/2")
    assert error.startswith(f"anaphor: error: the {name} is not finite at step 6; the last good checkpoint is in")
    good = runs.weights(tmp_path / "training-state/step-000000004")
    assert not runs.differing(SpanCorefModel.from_pretrained(tmp_path).state_dict(), good)


def test_a_rate_that_diverges_at_once(train, tmp_path, capsys):
    capsys.readouterr()
    assert train(tmp_path, *runs.FEW, "--head-learning-rate", 1e30) == 1
    assert "not finite at step 2; no epoch had ended" in runs.refusal(capsys)


def test_an_export_that_a_kill_cut_off_is_made_up_for(train, killed, monkeypatch):
    folder = killed("before-the-export")
    assert not (folder / "model.safetensors").exists()
    before_step(monkeypatch, 5, spoil_loss)
    assert train(folder, *OPTIONS) == 1
    assert not runs.differing(runs.weights(folder), runs.weights(folder / "training-state/step-000000004"))
