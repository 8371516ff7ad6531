import pytest
import torch
from transformers import AutoModel

from anaphor import CorefQAModel
from anaphor.training.trainable import add_lora
from anaphor.training.warm_start import warm_start
from tests.training.runs import FEW, differing, refusal

SETTINGS = {"head_size": 32, "window_size": 80, "max_mention_width": 4, "schemes": ["other", "custom"]}


def started(encoder, trained, rank):
    model = CorefQAModel.from_encoder(encoder, **SETTINGS)
    if rank:
        add_lora(model, rank)
    warm_start(model, str(trained))
    if rank:
        model.encoder = model.encoder.merge_and_unload()
    return model


def test_the_encoder_and_the_detectors_of_shared_schemes_carry_over(tiny_encoder, toy_model):
    trained, model = AutoModel.from_pretrained(toy_model), started(tiny_encoder(), toy_model, rank=0)
    other, custom = (head.detector.state_dict() for head in model.scheme_heads)
    assert not differing(model.encoder.state_dict(), trained.encoder.state_dict())
    assert not differing(custom, trained.scheme_heads[0].detector.state_dict())
    assert differing(other, custom)
    assert torch.equal(model.reader.mark_embeddings[:4], trained.reader.mark_embeddings)


@pytest.mark.parametrize("rank", [2, 1000])
def test_an_adapter_leaves_out_only_the_smallest_part_of_the_change(tiny_encoder, toy_model, rank):
    encoders = [AutoModel.from_pretrained(toy_model).encoder, started(tiny_encoder(), toy_model, rank).encoder]
    trained, fitted, bare = (
        each.encoder.layer[0].intermediate.dense.weight.detach()
        for each in [*encoders, AutoModel.from_pretrained(tiny_encoder())]
    )
    left_out = torch.linalg.svdvals(trained - bare)[rank:].norm()
    assert float((trained - fitted).norm()) == pytest.approx(float(left_out), abs=1e-4)


def test_the_card_names_the_start(train, toy_model, tmp_path):
    assert train(tmp_path, "--task", "corefqa", "--config", "{window_size: 80}", "--warm-start", toy_model, *FEW) == 0
    assert "from toy-model" in (tmp_path / "README.md").read_text(encoding="utf-8").replace("\\", "")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--encoder", "ROBERTA"], "has another encoder"),
        (["--model", "TOY"], "`warm_start` goes with `encoder`"),
        (["--warm-start", "./absent"], "absent: no such folder"),
    ],
)
def test_refusals(train, tiny_encoder, toy_model, tmp_path, capsys, options, cause):
    places = {"ROBERTA": tiny_encoder("roberta"), "TOY": toy_model}
    capsys.readouterr()
    assert train(tmp_path, "--warm-start", toy_model, *(places.get(option, option) for option in options)) == 1
    assert cause in refusal(capsys)
