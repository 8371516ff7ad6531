"""CorefQA that starts from a span model, and asks about its doubts."""

import json

from transformers import AutoModel, pipeline

from anaphor import CorefQAModel
from anaphor.training.rebuild import steps_of
from anaphor.training.recipe import Source, load_recipe
from anaphor.training.warm_start import first_pass_settings, warm_start
from tests import toy
from tests.training.runs import FEW, LEARNED, clusters, progress

FIRST_PASS = {"first_pass": True, "max_query_tokens": 8, "max_excerpt_tokens": 20}


def test_without_queries_a_warm_start_is_its_span_model(tiny_encoder, toy_model, toy_pipeline):
    settings = first_pass_settings(str(toy_model)) | FIRST_PASS | {"asks": False, "schemes": ["custom"]}
    settings["score_weights"] = toy_pipeline.model.config.score_weights
    model = CorefQAModel.from_encoder(tiny_encoder(), **settings).eval()
    warm_start(model, str(toy_model))
    coref = pipeline("coreference", model=model, tokenizer=toy_pipeline.tokenizer, device="cpu", runtime="torch")
    options = {"resolve": True, "speech": True, "chunks": "sentences"}
    assert coref(toy.TEXTS, **options) == toy_pipeline(toy.TEXTS, **options)


def test_it_learns_questions_without_forgetting_and_is_stored_as_an_adapter(train, toy_model, tmp_path):
    questions = toy.write_records(tmp_path / "who.json", [toy.questions(range(200, 230))])
    stages = [{"questions": str(questions), "batch_size": 2, "sampled_queries": 0}, {"sampled_queries": 2}]
    options = ["--task", "corefqa", "--warm-start", toy_model, "--config", json.dumps(FIRST_PASS)]
    options += ["--lora-rank", 32, "--weights", "int8-adapter", "--head-learning-rate", "2e-3"]
    assert train(tmp_path / "run", *options, "--stages", json.dumps(stages), *FEW) == 0
    assert [list(epoch)[-1] for epoch in progress(tmp_path / "run")["history"]] == ["dev/who.json", "dev/dev.jsonl"]
    assert clusters(tmp_path / "run") == LEARNED
    model = AutoModel.from_pretrained(tmp_path / "run")
    assert type(model) is CorefQAModel
    assert model.rival_scorer.trust != 0
    assert "doubtful mentions" in (tmp_path / "run" / "adapter" / "README.md").read_text(encoding="utf-8")


def test_the_base_recipe_follows_its_span_model_and_spares_held_out_articles():
    recipe = load_recipe("corefqa-base-en")
    assert steps_of("corefqa-base-en")[-2:] == ["span-base-en", "corefqa-base-en"]
    assert recipe.encoder == next(filter(None, (load_recipe(step).encoder for step in steps_of("span-base-en")[::-1])))
    assert Source(corpus="squad", split="dev") in recipe.exclude
