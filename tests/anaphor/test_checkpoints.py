import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier

import pytest
import torch
from filelock import FileLock
from huggingface_hub import CommitOperationAdd, HfApi
from safetensors.torch import load_file, save_file
from transformers import pipeline

from anaphor import AnaphorError, checkpoint, checkpoints
from anaphor.checkpoints import cache as caching
from anaphor.cli import main
from anaphor.configuration.storage import storage
from anaphor.pipelines.saving.code_files import CODE_FILE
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
    calls, merge = [], caching.merge_adapter
    monkeypatch.setattr(caching, "merge_adapter", lambda folder: calls.append(folder) or merge(folder))
    return calls


def results_of(model):
    return pipeline("coreference", model=str(model), device="cpu", runtime="torch")(toy.TEXTS)


def settings_of(adapter):
    return json.loads((adapter / "adapter_config.json").read_bytes())


def copies(cache):
    return {path for path in cache.iterdir() if path.is_dir()}


def upload(folder, repo_id):
    HfApi().create_repo(repo_id, exist_ok=True)
    files = [CommitOperationAdd(path.name, path) for path in folder.iterdir()]
    return HfApi().create_commit(repo_id, files, commit_message="Upload").oid


def change_tensors(path, change):
    save_file(change({name: tensor.clone() for name, tensor in load_file(path).items()}), path)


def doubled(state):
    return {name: tensor * 2 for name, tensor in state.items()}


def but_one(state):
    return dict(list(state.items())[1:])


def set_encoder(adapter, encoder, revision=None):
    settings = settings_of(adapter) | {"base_model_name_or_path": str(encoder), "revision": revision}
    (adapter / "adapter_config.json").write_text(json.dumps(settings), encoding="utf-8")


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


def test_it_is_merged_once_until_the_adapter_changes(adapter, merges, cache):
    first = checkpoint(adapter)
    assert checkpoint(str(adapter)) == first and len(merges) == 1
    change_tensors(adapter / "heads.safetensors", doubled)
    assert checkpoint(adapter) != first and len(merges) == 2
    assert copies(cache) == {Path(checkpoint(adapter))}


def test_new_code_goes_into_the_same_copy(run, adapter, merges, cache, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(caching, "digest_of_code", lambda: "older")
        older.setattr(storage(), "write_code", lambda config, folder: (folder / "modeling_old.py").touch())
        folder = Path(checkpoint(adapter))
    assert copies(cache) == {folder} == {Path(checkpoint(adapter))} and len(merges) == 1
    assert {path.name: path.read_bytes() for path in folder.glob("*.py")} == {CODE_FILE: (run / CODE_FILE).read_bytes()}
    assert results_of(checkpoint(adapter)) == results_of(run) and len(merges) == 1


def test_only_superseded_copies_are_removed(adapter, cache, tmp_path):
    other_run = shutil.copytree(adapter, tmp_path / "other" / "adapter")
    (other_run / "README.md").write_text("Another model")
    others = Path(checkpoint(other_run))
    # The first release's copies have no record.
    old, old_of_other, being_made = (shutil.copytree(others, cache / f"adapter-{digit * 16}") for digit in "012")
    for folder in (old, old_of_other, being_made):
        (folder / CODE_FILE).rename(folder / "pipelines_remote.py")
    for folder in (old, being_made):
        shutil.copyfile(adapter / "README.md", folder / "README.md")
    not_ours = shutil.copytree(adapter, cache / f"adapter-{'3' * 16}")
    with FileLock(f"{being_made}.lock"):
        new = Path(checkpoint(adapter))
    assert copies(cache) == {new, others, old_of_other, being_made, not_ours}


@pytest.mark.parametrize(
    "damage",
    [
        lambda folder: (folder / "tokenizer.json").unlink(),
        lambda folder: (folder / "model.safetensors").write_bytes(b"half"),
        lambda folder: change_tensors(folder / "model.safetensors", doubled),
        lambda folder: (folder / CODE_FILE).write_bytes(b""),
        lambda folder: Path(f"{folder}.json").write_bytes(b""),
    ],
)
def test_a_damaged_copy_is_made_again(damage, adapter):
    folder = Path(checkpoint(adapter))
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    damage(folder)
    assert {path.name: path.read_bytes() for path in Path(checkpoint(adapter)).iterdir()} == files


def test_an_adapter_keeps_to_the_commit_that_it_was_trained_over(hub, train, tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder(), tmp_path / "encoder")
    commit = upload(encoder, "owner/encoder")
    options = ["--lora-rank", 2, "--weights", "adapter"]
    assert train(tmp_path / "first", "--encoder", "owner/encoder", *options) == 0
    change_tensors(encoder / "model.safetensors", doubled)
    assert upload(encoder, "owner/encoder") != commit
    (tmp_path / "first/training-state/finished.json").unlink()  # as if it was killed before its export
    assert train(tmp_path / "first", "--encoder", "owner/encoder", *options) == 0
    merged = Path(checkpoint(tmp_path / "first/adapter"))
    torch.testing.assert_close(*(load_file(each / "model.safetensors") for each in (merged, tmp_path / "first")))
    assert train(tmp_path / "second", "--model", tmp_path / "first/adapter", *options) == 0
    assert [settings_of(tmp_path / name / "adapter")["revision"] for name in ("first", "second")] == [commit] * 2


def test_an_adapter_refuses_a_local_encoder_that_has_changed(adapter, tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder(), tmp_path / "encoder")
    set_encoder(adapter, encoder, settings_of(adapter)["revision"])
    change_tensors(encoder / "model.safetensors", doubled)
    with pytest.raises(AnaphorError, match="whose weights have since changed"):
        checkpoint(adapter)


@pytest.mark.parametrize("name", list(filter(checkpoints.is_adapter, checkpoints.shipped_names())))
def test_a_shipped_adapter_names_a_commit(name):
    assert re.fullmatch("[0-9a-f]{40}", settings_of(checkpoints.SHIPPED / name)["revision"])


def test_two_that_ask_at_once_share_one_merge(run, adapter, merges, monkeypatch):
    both_missed = Barrier(2, timeout=60)

    def lock_when_both_are_here(path):
        both_missed.wait()
        return FileLock(path)  # each has its own file handle, as two processes would

    monkeypatch.setattr(caching, "FileLock", lock_when_both_are_here)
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

    upload(tiny_encoder(), "owner/encoder")
    assert main(["push", str(adapter), "marta/model"]) == 0
    saved = {path.name for path in run.iterdir() if path.is_file()}
    assert set(hub.repos["marta/model"].files()) == {*saved, "handler.py", "requirements.txt"}
    assert results_of("marta/model") == results_of(run)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "adapter_model.safetensors").unlink(), "has no adapter_model.safetensors"),
        (lambda folder: (folder / "adapter_config.json").write_text("{"), "cannot merge"),
        (lambda folder: (folder / "heads.safetensors").write_bytes(b"half"), "cut short"),
        (lambda folder: (folder / "adapter_model.safetensors").write_bytes(b"half"), "cut short"),
        (lambda folder: (folder / "heads.safetensors").unlink(), "has no heads.safetensors"),
        (lambda folder: change_tensors(folder / "heads.safetensors", but_one), r"heads\S+ the weights lack"),
        (lambda folder: change_tensors(folder / "adapter_model.safetensors", but_one), "lack tensors.*lora_A"),
        (lambda folder: set_encoder(folder, folder / "moved"), "which is gone"),
    ],
)
def test_a_broken_adapter_is_one_line_and_is_not_cached(damage, cause, adapter, cache):
    damage(adapter)
    with pytest.raises(AnaphorError, match=cause) as raised:
        checkpoint(adapter)
    assert "\n" not in str(raised.value)
    assert not copies(cache)


def test_a_cache_that_cannot_be_written_says_what_to_set(adapter, cache):
    cache.touch()
    with pytest.raises(AnaphorError, match="set ANAPHOR_CACHE"):
        checkpoint(adapter)


def test_a_whole_shipped_model_gets_its_code(toy_model, tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "SHIPPED", tmp_path / "shipped")
    shutil.copytree(toy_model, tmp_path / "shipped/toy-en", ignore=shutil.ignore_patterns("*.py", "training-state"))
    folder = Path(checkpoint("toy-en"))
    assert {path.name for path in folder.glob("*.py")} == {CODE_FILE}
    for name in ("model.safetensors", "README.md"):
        assert (folder / name).read_bytes() == (toy_model / name).read_bytes()
    assert results_of(folder) == results_of(toy_model)
    with pytest.raises(AnaphorError, match="did you mean 'toy-en'"):
        checkpoint("toy-em")
