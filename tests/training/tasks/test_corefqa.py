import json

import pytest
import torch
from transformers import AutoModel

from anaphor import checkpoint
from tests.training.runs import FEW, LEARNED, clusters, progress, refusal


def test_each_stage_is_judged_by_its_own_measure(toy_corefqa):
    state = progress(toy_corefqa)
    assert [list(epoch)[-1] for epoch in state["history"]] == ["dev/who.json"] + ["dev/dev.jsonl"] * 17
    assert state["measure"] == "CoNLL F1 on dev.jsonl"
    assert state["best_score"] == max(epoch["dev/mean"] for epoch in state["history"][2:])


def test_the_card_credits_the_questions_without_their_path(toy_corefqa):
    card = (toy_corefqa / "README.md").read_text(encoding="utf-8")
    assert "| who.json | questions |" in card
    assert str(toy_corefqa.parent) not in card


def test_questions_alone_teach_the_answer_head(train, toy_corefqa, tmp_path):
    questions = ["--questions", toy_corefqa.parent / "who.json", "--epochs", 4, "--max-examples", 60]
    assert train(tmp_path, "--task", "corefqa", "--set", "config.window_size=80", *questions, *FEW) == 0
    assert progress(tmp_path)["steps"] == 240
    assert progress(tmp_path)["best_score"] > 0.8


def test_fine_tuning_keeps_the_models_family(train, toy_corefqa, tmp_path):
    options = ["--model", toy_corefqa, "--config", "{}", "--lora-rank", 2, "--head-learning-rate", "1e-5", *FEW]
    assert train(tmp_path, *options) == 0
    assert json.loads((tmp_path / "config.json").read_text(encoding="utf-8"))["model_type"] == "anaphor-corefqa"
    assert clusters(tmp_path) == LEARNED


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--questions", "squad"], "a span model cannot train on `questions`"),
        (["--task", "corefqa", "--questions", "absent.json"], "absent.json: no such file"),
        (["--task", "span", "--model", "COREFQA"], "is a corefqa model, but the task is span"),
    ],
)
def test_refusals(train, toy_corefqa, tmp_path, capsys, options, cause):
    capsys.readouterr()
    assert train(tmp_path, *(toy_corefqa if option == "COREFQA" else option for option in options)) == 1
    assert cause in refusal(capsys)


def test_an_adapter_scored_in_bfloat16_still_loads_in_float32(train, tmp_path):
    options = ["--task", "corefqa", "--set", "config.window_size=80", "--lora-rank", 2, "--weights", "adapter"]
    assert train(tmp_path, *options, "--scoring-dtype", "bfloat16", *FEW) == 0
    assert "scoring_dtype bfloat16" in (tmp_path / "README.md").read_text(encoding="utf-8").replace("\\", "")
    for folder in (tmp_path, checkpoint(tmp_path / "adapter")):
        assert {weight.dtype for weight in AutoModel.from_pretrained(folder).parameters()} == {torch.float32}
