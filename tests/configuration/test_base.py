import json
import shutil

import pytest
from transformers import AutoConfig, AutoModel, pipeline

from anaphor import AnaphorError, CoreferencePipeline, SpanCorefConfig, SpanCorefModel
from anaphor.cli import main
from anaphor.configuration.base import FORMAT_VERSION
from tests import toy


@pytest.fixture
def copy(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "copy", ignore=shutil.ignore_patterns("training-state"))


def change_config(folder, **changes):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text(encoding="utf-8")) | changes), encoding="utf-8")


@pytest.mark.parametrize("trust", [None, False, True])
@pytest.mark.parametrize("task", ["coreference", "coreference-resolution"])
def test_installed_classes_load_a_checkpoint_and_its_code_is_not_run(task, trust, copy, toy_pipeline, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: pytest.fail(prompt))
    (copy / "modeling_anaphor.py").write_text("raise RuntimeError('the checkpoint ran its code')", encoding="utf-8")
    assert type(AutoConfig.from_pretrained(copy, trust_remote_code=trust)) is SpanCorefConfig
    assert type(AutoModel.from_pretrained(copy, trust_remote_code=trust)) is SpanCorefModel
    coref = pipeline(task, model=str(copy), trust_remote_code=trust, device="cpu", runtime="torch")
    assert (type(coref), type(coref.model)) == (CoreferencePipeline, SpanCorefModel)
    assert coref(toy.TEXTS) == toy_pipeline(toy.TEXTS)


def test_the_task_is_inferred(toy_model):
    assert type(pipeline(model=str(toy_model))) is CoreferencePipeline


@pytest.mark.parametrize(
    "load", [AutoConfig.from_pretrained, AutoModel.from_pretrained, SpanCorefModel.from_pretrained]
)
def test_a_newer_format_says_to_upgrade(load, copy):
    change_config(copy, format_version=FORMAT_VERSION + 1, pair_scorer="not invented yet")
    with pytest.raises(AnaphorError, match=r"format version 2.*upgrade anaphor"):
        load(copy)
    with pytest.raises(AnaphorError, match="upgrade anaphor"):
        pipeline("coreference", model=str(copy))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"format_version": FORMAT_VERSION + 1}, "upgrade anaphor"),
        ({"model_type": "anaphor-future"}, "no anaphor-future model: upgrade anaphor"),
        ({"format_version": "one"}, "format_version must be a whole number"),
        ({"encoder_config": {}}, "cannot load the model"),
    ],
)
def test_commands_refuse_an_unreadable_config_in_one_line(changes, cause, copy, hub, capsys):
    change_config(copy, **changes)
    for command in (["predict", "--text", "Hello.", "--model", str(copy)], ["push", str(copy), "marta/model"]):
        assert main(command) == 1
        (line,) = capsys.readouterr().err.splitlines()
        assert cause in line
    assert not hub.repos


def test_no_saved_file_names_a_local_path(toy_model, toy_pipeline, tiny_encoder, tmp_path, tmp_path_factory):
    toy_pipeline.save_pretrained(tmp_path / "pipeline")
    SpanCorefModel.from_encoder(tiny_encoder()).save_pretrained(tmp_path / "new")
    root = str(tmp_path_factory.getbasetemp()).encode()
    for folder in (toy_model, tmp_path / "pipeline", tmp_path / "new"):
        files = [path for path in folder.iterdir() if path.is_file()]
        assert {"README.md", "config.json", "tokenizer.json", "tokenizer_config.json"} < {path.name for path in files}
        assert [path for path in files if root in path.read_bytes()] == []


def test_a_model_saves_whole_after_its_source_is_gone(copy, toy_pipeline, tmp_path):
    model = AutoModel.from_pretrained(copy)
    shutil.rmtree(copy)
    model.save_pretrained(tmp_path / "again")
    again = pipeline("coreference", model=str(tmp_path / "again"), device="cpu", runtime="torch")
    assert again(toy.TEXTS) == toy_pipeline(toy.TEXTS)
