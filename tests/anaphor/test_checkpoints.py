import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
import torch
from filelock import FileLock
from huggingface_hub import HfApi
from safetensors.torch import load_file, save_file
from transformers import pipeline

from anaphor import AnaphorError, checkpoint, checkpoints
from anaphor.cli import main
from anaphor.configuration.remote_code import flat_sources
from tests import toy


@pytest.fixture(scope="module")
def run(tmp_path_factory, train):
    folder = tmp_path_factory.mktemp("runs") / "lora"
    assert train(folder, "--lora-rank", 4, "--weights", "adapter", "--epochs", 3) == 0
    return folder


@pytest.fixture
def adapter(run, tmp_path):
    return shutil.copytree(run / "adapter", tmp_path / "adapter")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANAPHOR_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def merges(monkeypatch):
    calls, merge = [], checkpoints.merge_adapter
    monkeypatch.setattr(checkpoints, "merge_adapter", lambda folder: calls.append(folder) or merge(folder))
    return calls


def results_of(model):
    return pipeline("coreference", model=str(model), device="cpu", runtime="torch")(toy.TEXTS)


def set_encoder(adapter, encoder):
    path = adapter / "adapter_config.json"
    settings = json.loads(path.read_text(encoding="utf-8")) | {"base_model_name_or_path": str(encoder)}
    path.write_text(json.dumps(settings), encoding="utf-8")


def test_an_adapter_gives_the_checkpoint_of_its_run(run, adapter, cache, tiny_encoder):
    folder = Path(checkpoint(adapter))
    assert folder.parent == cache
    assert {path.name for path in folder.iterdir()} == {path.name for path in run.iterdir() if path.is_file()}
    weights = load_file(folder / "model.safetensors")
    torch.testing.assert_close(weights, load_file(run / "model.safetensors"), rtol=0, atol=0)
    query = "encoder.layer.0.attention.self.query.weight"
    assert not torch.equal(weights[f"encoder.{query}"], load_file(tiny_encoder() / "model.safetensors")[query])
    assert results_of(folder) == results_of(run) and results_of(run)[0]["clusters"]
    assert (folder / "README.md").read_bytes() == (run / "README.md").read_bytes()


def test_it_is_merged_once_until_the_adapter_changes(adapter, merges):
    first = checkpoint(adapter)
    assert checkpoint(str(adapter)) == first and len(merges) == 1
    heads = load_file(adapter / "heads.safetensors")
    save_file({name: tensor * 2 for name, tensor in heads.items()}, adapter / "heads.safetensors")
    assert checkpoint(adapter) != first and len(merges) == 2


def test_two_that_ask_at_once_share_one_merge(run, adapter, merges, monkeypatch):
    both_missed = Barrier(2, timeout=60)

    def lock_when_both_are_here(path):
        both_missed.wait()
        return FileLock(path)  # each has its own file handle, as two processes would

    monkeypatch.setattr(checkpoints, "FileLock", lock_when_both_are_here)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(checkpoint, [adapter, adapter])
    assert first == second and len(merges) == 1
    assert results_of(first) == results_of(run)


def test_what_a_killed_merge_left_is_not_used(run, adapter):
    folder = Path(checkpoint(adapter))
    unfinished = folder.rename(f"{folder}.unfinished")
    (unfinished / "model.safetensors").write_bytes(b"half")
    assert results_of(checkpoint(adapter)) == results_of(run) and not unfinished.exists()


def test_an_adapter_over_a_hub_encoder_is_pushed_merged(run, adapter, hub, tiny_encoder, capsys):
    set_encoder(adapter, "owner/encoder")
    assert main(["push", str(adapter), "marta/model"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "hf download owner/encoder" in line

    api = HfApi()
    api.create_repo("owner/encoder")
    for path in tiny_encoder().iterdir():
        api.upload_file(path_or_fileobj=path, path_in_repo=path.name, repo_id="owner/encoder")
    assert main(["push", str(adapter), "marta/model"]) == 0
    assert set(hub.repos["marta/model"].files()) == {path.name for path in run.iterdir() if path.is_file()}
    assert results_of("marta/model") == results_of(run)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "adapter_model.safetensors").unlink(), "has no adapter_model.safetensors"),
        (lambda folder: (folder / "adapter_config.json").write_text("{"), "cannot merge"),
        (lambda folder: (folder / "heads.safetensors").write_bytes(b"half"), "cannot merge"),
        (lambda folder: save_file({}, folder / "heads.safetensors"), "cannot merge"),
        (lambda folder: set_encoder(folder, folder / "moved"), "which is gone"),
    ],
)
def test_a_broken_adapter_is_one_line_and_is_not_cached(damage, cause, adapter, cache):
    damage(adapter)
    with pytest.raises(AnaphorError, match=cause) as raised:
        checkpoint(adapter)
    assert "\n" not in str(raised.value)
    assert [path for path in cache.iterdir() if path.is_dir()] == []


def test_a_cache_that_cannot_be_written_says_what_to_set(adapter, cache):
    cache.touch()
    with pytest.raises(AnaphorError, match="set ANAPHOR_CACHE"):
        checkpoint(adapter)


def test_a_whole_shipped_model_gets_its_code(toy_model, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SHIPPED", tmp_path / "shipped")
    shutil.copytree(toy_model, tmp_path / "shipped/toy-en", ignore=shutil.ignore_patterns("*.py", "training-state"))
    folder = Path(checkpoint("toy-en"))
    assert {path.name for path in folder.glob("*.py")} == set(flat_sources())
    for name in ("model.safetensors", "README.md"):
        assert (folder / name).read_bytes() == (toy_model / name).read_bytes()
    assert results_of(folder) == results_of(toy_model)
    with pytest.raises(AnaphorError, match="did you mean 'toy-en'"):
        checkpoint("toy-em")
