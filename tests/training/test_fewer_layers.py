import pytest
from transformers import AutoModel

from anaphor import checkpoint
from tests import toy
from tests.training.runs import FEW, differing, refusal

FROZEN = ["--freeze", "encoder", *FEW]


def layers(count):
    return ["--set", f"config.encoder_config={{num_hidden_layers: {count}}}"]


def encoder_of(folder):
    return AutoModel.from_pretrained(folder).encoder


@pytest.mark.parametrize("architecture", ["bert", "modernbert"])
def test_an_encoder_and_a_trained_model_keep_their_lowest_layers(train, tmp_path, architecture):
    bare = toy.write_encoder(tmp_path / "bare", architecture, layers=3)
    assert train(tmp_path / "2", "--encoder", bare, *layers(2), *FROZEN) == 0
    assert train(tmp_path / "1", "--model", tmp_path / "2", *layers(1), *FROZEN) == 0
    whole = AutoModel.from_pretrained(bare).state_dict()
    for count in (2, 1):
        encoder = encoder_of(tmp_path / str(count))
        kept = encoder.state_dict()
        assert encoder.config.num_hidden_layers == count
        assert not differing(kept, {name: whole[name] for name in kept})


def test_a_warm_start_brings_its_depth_also_to_an_adapter(train, tmp_path, monkeypatch):
    monkeypatch.setenv("ANAPHOR_CACHE", str(tmp_path / "cache"))
    bare = ["--encoder", toy.write_encoder(tmp_path / "bare", layers=2)]
    assert train(tmp_path / "short", *bare, *layers(1), *FEW) == 0
    adapter = ["--lora-rank", "2", "--weights", "adapter"]
    assert train(tmp_path / "warm", *bare, "--warm-start", tmp_path / "short", *adapter, *FEW) == 0
    merged = encoder_of(checkpoint(tmp_path / "warm" / "adapter"))
    assert merged.config.num_hidden_layers == 1
    assert not differing(merged.state_dict(), encoder_of(tmp_path / "warm").state_dict())


@pytest.mark.parametrize("count", [0, 2, "six", "null"])
def test_layers_that_are_not_there_are_refused(train, toy_model, tmp_path, capsys, count):
    capsys.readouterr()
    assert train(tmp_path, "--model", toy_model, *layers(count)) == 1
    assert "num_hidden_layers must be from 1 to the encoder's 1" in refusal(capsys)
