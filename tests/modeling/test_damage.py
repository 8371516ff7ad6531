import json
import shutil

import pytest
import torch
from safetensors.torch import load_file, save_file
from transformers import AutoModel, AutoModelForQuestionAnswering, AutoTokenizer, BertTokenizer, pipeline

from anaphor import AnaphorError, EricaModel, SpanCorefModel
from anaphor.cli import main
from anaphor.modeling.int8 import quantize
from tests import toy

MATRIX = "encoder.encoder.layer.0.output.dense.weight"


@pytest.fixture
def folder(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "model", ignore=shutil.ignore_patterns("training-state"))


def without(*names):
    return lambda folder: [(folder / name).unlink() for name in names]


def cut(name, share=0.5):
    def damage(folder):
        content = (folder / name).read_bytes()
        (folder / name).write_bytes(content[: int(share * len(content))])

    return damage


def rewritten(change):
    def damage(folder):
        state = {name: tensor.clone() for name, tensor in load_file(folder / "model.safetensors").items()}
        save_file(change(state), folder / "model.safetensors")

    return damage


def dropped(prefix, stored=dict):
    return rewritten(lambda state: {name: each for name, each in stored(state).items() if not name.startswith(prefix)})


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (without("tokenizer.json"), "has no tokenizer.json"),
        (without("tokenizer_config.json"), "has no tokenizer_config.json"),
        (cut("tokenizer.json"), "tokenizer.json is cut short"),
        (cut("model.safetensors"), "weights are cut short"),
        (cut("model.safetensors", 0), "weights are cut short"),
        (dropped("scheme_heads."), r"lack tensors .*: scheme_heads\.\S+ and \d+ more"),
        (dropped("reader.mark_embeddings"), "lack tensors .*: reader.mark_embeddings$"),
        (dropped(MATRIX), f"lack tensors .*: {MATRIX}$"),
        (dropped(f"{MATRIX}_scale", quantize), f"lack tensors .*: {MATRIX}$"),
        (dropped(f"{MATRIX}_int8", quantize), f"lack tensors .*: {MATRIX}$"),
        (rewritten(lambda state: state | {MATRIX: torch.ones(2, 2)}), f"other sizes .*: {MATRIX}$"),
    ],
)
def test_a_damaged_folder_is_refused_in_one_line(folder, damage, cause, capsys):
    damage(folder)
    for load in (AutoModel.from_pretrained, lambda model: pipeline("coreference", model=model, device="cpu")):
        with pytest.raises(AnaphorError, match=cause) as raised:
            load(str(folder))
        assert str(raised.value).startswith(f"{folder}: ") and "\n" not in str(raised.value)
    capsys.readouterr()
    assert main(["predict", "--model", str(folder), "--text", toy.TEXTS[0]]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.endswith(str(raised.value).removeprefix(str(folder)))


def test_a_model_without_any_tokenizer_loads_but_a_pipeline_needs_one(folder):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    without("tokenizer.json", "tokenizer_config.json")(folder)
    with pytest.raises(AnaphorError, match=r"has no tokenizer\.json"):
        pipeline("coreference", model=str(folder), device="cpu")
    model = AutoModel.from_pretrained(folder)
    assert pipeline("coreference", model=model, tokenizer=tokenizer, device="cpu")(toy.TEXTS[0])["clusters"]
    with pytest.raises(AnaphorError, match="has no tokenizer"):
        pipeline("coreference", model=model, tokenizer=BertTokenizer(), device="cpu")


def test_a_head_that_was_never_saved_starts_new_and_one_that_was_lost_does_not(tiny_encoder, tmp_path):
    EricaModel.from_encoder(tiny_encoder()).save_pretrained(tmp_path / "bare")
    model, loading = AutoModelForQuestionAnswering.from_pretrained(tmp_path / "bare", output_loading_info=True)
    assert set(loading["missing_keys"]) == {"qa_outputs.weight", "qa_outputs.bias"}
    model.save_pretrained(tmp_path / "answers")
    assert AutoModelForQuestionAnswering.from_pretrained(tmp_path / "answers", mark_shared_tokens=True).token_marks
    for name, lost in [("bare", MATRIX), ("answers", "qa_outputs.bias")]:
        dropped(lost)(tmp_path / name)
        with pytest.raises(AnaphorError, match=f"{lost}$"):
            AutoModelForQuestionAnswering.from_pretrained(tmp_path / name, mark_shared_tokens=True)


def test_a_damaged_index_of_shards_is_refused(folder, tmp_path):
    AutoModel.from_pretrained(folder).save_pretrained(tmp_path / "shards", max_shard_size="100KB")
    index = tmp_path / "shards" / "model.safetensors.index.json"
    assert len(set(json.loads(index.read_bytes())["weight_map"].values())) > 1
    cut(index.name)(index.parent)
    with pytest.raises(AnaphorError, match="weights are cut short"):
        AutoModel.from_pretrained(index.parent)


@pytest.mark.parametrize(
    ("damage", "cause"), [(dropped("embeddings.LayerNorm"), "lack tensors"), (cut("model.safetensors"), "cut short")]
)
def test_a_damaged_encoder_starts_no_model(tiny_encoder, tmp_path, damage, cause):
    encoder = shutil.copytree(tiny_encoder(), tmp_path / "encoder")
    dropped("pooler.")(encoder)  # many have none, and it is not used
    SpanCorefModel.from_encoder(encoder)
    damage(encoder)
    with pytest.raises(AnaphorError, match=cause):
        SpanCorefModel.from_encoder(encoder)


def test_training_does_not_fill_in_a_lost_head(folder, train, tmp_path, capsys):
    dropped("scheme_heads.")(folder)
    assert train(tmp_path / "out", "--model", folder) == 1
    assert "lack tensors" in capsys.readouterr().err
