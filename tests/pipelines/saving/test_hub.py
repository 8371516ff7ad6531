import shutil
import time
from types import SimpleNamespace

import pytest
from huggingface_hub import ModelCard
from transformers import AutoModel, pipeline

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.pipelines.saving.code_files import CODE_FILE
from tests import toy
from tests.hub_server import READ_TOKEN, TOKEN

# The client's own, which Python shows only under pytest.
pytestmark = pytest.mark.filterwarnings("ignore:Use 'content=:DeprecationWarning")

REPO = "marta/model"
CHECKPOINT = {"README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json", CODE_FILE}
WHOLE = {*CHECKPOINT, "handler.py", "requirements.txt"}


def push(*arguments):
    return main(["push", *map(str, arguments)])


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def results_of(repo_id, **options):
    return pipeline("coreference", model=repo_id, device="cpu", runtime="torch", **options)(toy.TEXTS)


def assert_whole(files, repo_id=REPO):
    assert set(files) == WHOLE  # so no pickle, training state or data
    assert f'model = "{repo_id}"' in files["README.md"].decode()
    assert ModelCard(files["README.md"].decode()).data.eval_results
    assert [name for name, content in files.items() if TOKEN.encode() in content] == []


@pytest.fixture
def copy(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "copy")


def test_the_command_uploads_the_checkpoint_and_nothing_else(hub, copy, toy_pipeline, capfd):
    assert list(copy.glob("training-state/*/optimizer.bin"))
    for name in ("patients.jsonl", "notes.py", "pytorch_model.bin", "model-backup.safetensors"):
        (copy / name).write_text("not for the Hub", encoding="utf-8")
    before = contents(copy)
    assert push(copy, "model") == 0
    repo = hub.repos[REPO]
    assert capfd.readouterr() == (f"{hub.url}/{REPO}/commit/{repo.branches['main']}\n", "")
    assert_whole(repo.files())
    assert not repo.private and len(repo.commits) == 2
    assert contents(copy) == before
    assert results_of(REPO) == toy_pipeline(toy.TEXTS)


@pytest.mark.parametrize(
    "upload",
    [
        lambda coref, folder, **options: coref.push_to_hub(REPO, **options),
        lambda coref, folder, **options: coref.model.push_to_hub(REPO, **options),
        lambda coref, folder, **options: coref.model.save_pretrained(folder, push_to_hub=True, repo_id=REPO, **options),
        lambda coref, folder, **options: coref.save_pretrained(folder, push_to_hub=True, repo_id=REPO, **options),
    ],
    ids=["pipeline", "model", "saving a model", "saving a pipeline"],
)
def test_python_pushes_to_a_branch_of_a_private_repo(upload, hub, toy_pipeline, tmp_path, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    upload(toy_pipeline, tmp_path, private=True, revision="trial/2", token=TOKEN, tags=["stories"])
    repo = hub.repos[REPO]
    assert repo.private and repo.files("main") == {}
    assert_whole(repo.files("trial/2"))
    card = ModelCard(repo.files("trial/2")["README.md"].decode())
    assert card.data.tags == ["anaphor", "coreference-resolution", "stories"]
    assert 'model=model, revision="trial/2"' in card.text
    with pytest.raises(OSError, match="private"):
        results_of(REPO, revision="trial/2")
    coref = pipeline("coreference", model=REPO, revision="trial/2", token=TOKEN, device="cpu", runtime="torch")
    assert coref(toy.TEXTS) == toy_pipeline(toy.TEXTS)

    coref.push_to_hub("marta/copy", token=TOKEN)
    assert_whole(hub.repos["marta/copy"].files(), "marta/copy")
    assert "revision=" not in hub.repos["marta/copy"].files()["README.md"].decode()
    assert str(tmp_path.parent).encode() not in b"".join(hub.repos["marta/copy"].files().values())


def test_a_failed_push_after_training_is_repeated_without_training(hub, train, tmp_path, capfd):
    arguments = [tmp_path / "model", "--push-to-hub", "--private", "--revision", "v1"]
    hub.faults["commit"] = 403
    assert train(*arguments) == 1
    before = contents(tmp_path)
    hub.faults.clear()
    assert train(*arguments) == 0
    assert contents(tmp_path) == before
    assert hub.repos[REPO].private
    assert_whole(hub.repos[REPO].files("v1"))
    assert results_of(REPO, revision="v1") == results_of(str(tmp_path / "model"))
    assert TOKEN not in "".join(capfd.readouterr())
    assert TOKEN.encode() not in b"".join(before.values())


def test_training_asks_for_a_token_before_it_starts(hub, train, tmp_path, monkeypatch, capfd):
    monkeypatch.delenv("HF_TOKEN")
    assert train(tmp_path / "out", "--push-to-hub", REPO) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert "no token" in line and not (tmp_path / "out").exists()


def test_new_weights_replace_those_of_another_layout(hub, toy_model):
    model = AutoModel.from_pretrained(toy_model)
    model.push_to_hub(REPO)
    model.push_to_hub(REPO, max_shard_size="100KB")
    assert WHOLE - set(hub.repos[REPO].files()) == {"model.safetensors"}
    assert results_of(REPO) == results_of(str(toy_model))
    model.push_to_hub(REPO)
    assert_whole(hub.repos[REPO].files())


def test_a_private_push_to_a_public_repo_is_refused(hub, toy_model, capfd):
    assert push(toy_model, REPO) == 0
    assert push(toy_model, REPO, "--private", "--revision", "secret") == 1
    assert "it exists and is public" in capfd.readouterr().err
    assert list(hub.repos[REPO].branches) == ["main"] and len(hub.repos[REPO].commits) == 2


@pytest.mark.parametrize(
    ("token", "faults", "cause"),
    [
        ("", {}, "no token; run `hf auth login`"),
        ("hf_dummyExpired", {}, "refused the token (401)"),
        (READ_TOKEN, {}, "may not write to this repo (403)"),
        (TOKEN, {"store": 403}, "may not write to this repo (403)"),
        (TOKEN, {"commit": 401}, "refused the token (401)"),
        (TOKEN, {"commit": 400}, "refused ***"),
        (TOKEN, {"create": "drop"}, "disconnected"),
        (TOKEN, {"store": "drop"}, "disconnected"),
        (TOKEN, {"commit": "drop"}, "disconnected"),
    ],
)
def test_a_failed_push_is_one_line_and_changes_nothing(token, faults, cause, hub, copy, monkeypatch, capfd):
    waits = []
    monkeypatch.setattr("huggingface_hub.utils._http.time", SimpleNamespace(**vars(time) | {"sleep": waits.append}))
    monkeypatch.setenv("HF_TOKEN", token)
    hub.faults.update(faults)
    before = contents(copy)
    assert push(copy, REPO) == 1
    printed, errors = capfd.readouterr()
    (line,) = errors.splitlines()
    assert line.startswith(f"anaphor: error: cannot push to {REPO}: ") and cause in line
    assert not printed and "hf_dummy" not in line
    assert sum(waits) < 30  # the client's own retries
    assert contents(copy) == before
    assert all(repo.files() == {} for repo in hub.repos.values())


def test_python_gets_the_same_one_line(hub, toy_pipeline):
    with pytest.raises(AnaphorError, match=r"^cannot push to marta/model: the token may not write.*$"):
        toy_pipeline.push_to_hub(REPO, token=READ_TOKEN)


def test_the_reason_for_refusing_a_card_is_given(hub, copy, capfd):
    (copy / "README.md").write_text("---\nlicense: All mine\n---\n", encoding="utf-8")
    assert push(copy, REPO) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert '"license" must be a known identifier' in line


@pytest.mark.parametrize("missing", ["model.safetensors", "tokenizer.json", "config.json"])
def test_an_incomplete_folder_makes_no_repo(missing, hub, copy, capfd):
    (copy / missing).unlink()
    assert push(copy, REPO) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert missing in line and not hub.repos


def test_a_malformed_repo_id_is_refused(hub, toy_model, capfd):
    assert push(toy_model, "a/b/c") == 1
    assert "namespace/repo_name" in capfd.readouterr().err and not hub.repos


def test_a_failed_request_is_not_taken_for_a_missing_tokenizer(hub, toy_model):
    assert push(toy_model, REPO) == 0
    hub.fail_once.add(("GET", REPO, "tokenizer.json"))
    with pytest.raises(OSError, match="403"):
        results_of(REPO)
    assert results_of(REPO) == results_of(str(toy_model))
