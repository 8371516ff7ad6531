"""Each run here names an encoder that does not exist, so any other message came before the encoder was loaded."""

import json
import shutil

import pytest

from anaphor.training.run_folder import RunFolder
from tests import toy
from tests.training import runs


@pytest.fixture
def refused(train, tmp_path, capsys):
    def run(*arguments, folder=tmp_path / "out"):
        capsys.readouterr()
        assert train(folder, "--encoder", tmp_path / "no-encoder", *arguments) == 1
        return runs.refusal(capsys)

    return run


def test_with_nothing_else_wrong_the_encoder_is_missed(refused):
    assert refused().endswith("no-encoder: no such folder")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("epocs: 3", "unknown key 'epocs' (did you mean 'epochs'?)"),
        ("stages: [{}, {freze: encoder}]", "stages.1: unknown key 'freze' (did you mean 'freeze'?)"),
        ("test: [{corpus: gum, shceme: x}]", "test.0: unknown key 'shceme' (did you mean 'scheme'?)"),
        ("config: {head_sise: 8}", "unknown config field 'head_sise' (did you mean 'head_size'?)"),
        ("config: {epochs: [1,", "not valid YAML"),
        ("stages: []", "stages: List should have at least 1 item"),
        ("weights: adapter", "needs `lora_rank`"),
        ("log_with: tensorbored", "tensorbored"),
    ],
)
def test_bad_recipe(refused, toy_recipe, tmp_path, line, cause):
    recipe = tmp_path / "bad.yaml"
    recipe.write_text(f"{line}\n", encoding="utf-8")
    assert cause in refused("--recipe", recipe, "--train", toy_recipe.with_name("train.jsonl"))
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--epocs", "3"], "unrecognized arguments: --epocs 3"),
        (["--epochs", "many"], "epochs: Input should be a valid integer"),
        (["--stages", "[{"], "the value of stages: not valid YAML"),
        (["--set", "epochs"], "--set takes KEY=VALUE"),
        (["--set", "stages.4.epochs=1"], "no place for 'stages.4.epochs'"),
        (["--model", "m"], "--encoder or --model, not both"),
        (["--recipe", "fine-tun"], "the shipped recipes are barhom-2019, corefqa"),
        (["--recipe", "from-encoder"], "no training data"),
        (["--set", "dev.0.scheme=other"], "scored under scheme 'other'"),
    ],
)
def test_bad_arguments(refused, arguments, cause):
    assert cause in refused(*arguments)


@pytest.mark.parametrize(
    ("records", "cause"),
    [
        ([], "bad.jsonl:1: the file holds no documents"),
        ([{"text": " ", "clusters": []}], "the corpus is empty"),
        ([{"text": "Rain fell.", "clusters": []}] * 2, "the train data marks no mention"),
        ([toy.story(0), {"text": "Marta left.", "clusters": [[[0, 5], [20, 23]]]}], "bad.jsonl:2: "),
        ([toy.story(0)], "give --dev-file"),
    ],
    ids=["no-document", "no-word", "no-mention", "span-outside-text", "nothing-to-hold-out"],
)
def test_bad_corpus(refused, tmp_path, records, cause):
    assert cause in refused("--train-file", toy.write_records(tmp_path / "bad.jsonl", records))


def test_folder_of_another_run(refused, toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "copy")
    line = refused("--seed", 1, "--set", "train.0.documents=3", folder=folder)
    assert "holds another run, which differs in encoder, seed, data, epochs;" in line
    assert not runs.differing(runs.weights(folder), runs.weights(toy_model))


def test_folder_of_a_newer_version(refused, toy_model, tmp_path):
    folder = shutil.copytree(toy_model, tmp_path / "copy")
    for path in folder.glob("training-state/*/progress.json"):
        path.write_text(json.dumps({"format_version": 99}), encoding="utf-8")
    assert refused(folder=folder).endswith("upgrade anaphor")


def test_folder_with_other_files(refused, tmp_path):
    (tmp_path / "notes.txt").touch()
    assert "is not empty" in refused(folder=tmp_path)
    assert "is not empty" in refused(folder=tmp_path / "notes.txt")


def test_folder_in_use(refused, tmp_path):
    with RunFolder(tmp_path / "out").lock():
        assert "in use by a run that is still going" in refused()


def test_processes_that_accelerate_did_not_join(refused, monkeypatch):
    monkeypatch.setenv("WORLD_SIZE", "2")
    assert "2 processes were launched, but Accelerate joined 1" in refused()
