import json
import re

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoModelForTokenClassification, AutoTokenizer

from anaphor import EricaConfig, checkpoint
from anaphor.cli import main
from anaphor.modeling.erica.masked_words import IGNORED
from anaphor.pipelines.features.passages import EntityFeaturizer
from anaphor.pipelines.saving.card_edits import card_for
from anaphor.training.corpora.questions import Question
from anaphor.training.recipe import Recipe
from anaphor.training.tasks.erica.pretraining import PreTrainingTask
from anaphor.training.tasks.erica.questions import around_answer
from tests import bare, toy
from tests.conftest import threads
from tests.training.runs import FEW, differing, progress, refusal, weights

METRICS = {
    "erica-pretraining": "accuracy",
    "document-relations": "F1",
    "sentence-relations": "micro-F1",
    "multiple-choice": "accuracy",
    "extractive-qa": "F1",
    "entity-typing": "micro-F1",
}
ADAPTER = ["--lora-rank", 2, "--weights", "adapter", "--lora-learning-rate", 0.01]


@pytest.mark.parametrize("task", METRICS)
def test_each_task_is_learned_and_evaluated(toy_erica, erica_data, task, capsys):
    folder = toy_erica(task)
    capsys.readouterr()
    assert main(["evaluate", "--model", str(folder), "--corpus", str(erica_data[task]), "--json"]) == 0
    metric, value = next(iter(json.loads(capsys.readouterr().out).items()))
    assert metric == METRICS[task] and value > 0.9 and progress(folder)["best_score"] > 0.9


def test_each_card_and_class_gives_the_same_without_anaphor(toy_erica, tmp_path, tmp_path_factory, capsys):
    blocks = []
    for task in METRICS:
        card = card_for((toy_erica(task) / "README.md").read_text(encoding="utf-8"), str(toy_erica(task)))
        blocks.append(re.search("```python\n(.*?)```", card, re.DOTALL)[1])
        if "output = " in blocks[-1]:
            blocks.append("print(type(erica).__name__, [each.tolist() for each in output.values()])\n")
    blocks.insert(2, blocks[0].replace("AutoModel", "AutoModelForPreTraining") + blocks[1])
    script = "import torch\ntorch.set_num_threads(1)\n" + "".join(blocks)
    capsys.readouterr()
    with threads(1):
        exec(script.replace(", trust_remote_code=True", ""), {})
    expected = capsys.readouterr().out
    assert len(set(re.findall(r"^Erica\w+", expected, re.MULTILINE))) == 6 and "'relations'" in expected
    assert bare.run_python(tmp_path_factory.mktemp("site"), "-c", script, cwd=tmp_path) == expected


def test_a_piece_of_a_passage_holds_its_answer(tiny_encoder):
    featurizer = EntityFeaturizer(AutoTokenizer.from_pretrained(tiny_encoder()), EricaConfig())
    passage, random = "Omar met Lena. " * 20 + "Marta lost her key. " + "Omar met Lena. " * 20, np.random.default_rng(0)
    for start, end in [(0, 4), (300, 305), (len(passage) - 6, len(passage) - 2)]:
        question = Question(passage, "Who?", [(start, end)])
        pieces = [around_answer(question, featurizer, 16, random) for _ in range(20)]
        assert {each.passage[slice(*each.answers[0])] for each in pieces} == {passage[start:end]}
        assert {len(featurizer.passage(each.passage).ids) for each in pieces} == {16}
        assert (len({each.answers[0] for each in pieces}) > 1) == (start == 300)
    for whole in (Question(passage, "Who?", []), Question(passage, "Who?", [(0, 200)])):
        assert around_answer(whole, featurizer, 16, random) == whole


def test_a_pushed_cards_model_and_tokenizer_get_the_revision(toy_erica):
    card = (toy_erica("extractive-qa") / "README.md").read_text(encoding="utf-8")
    assert card_for(card, "marta/qa", "trial").count('from_pretrained(model, revision="trial", trust') == 2
    assert card_for(card_for(card, "marta/qa", "trial"), "PATH_OR_REPO_ID") == card


def test_an_adapter_goes_on_from_another_and_stands_alone(train_erica, tiny_encoder, tmp_path, capsys):
    first, second = tmp_path / "first", tmp_path / "second"
    assert train_erica(first, "erica-pretraining", *ADAPTER) == 0
    options = ["--model", first / "adapter", *ADAPTER]
    assert train_erica(second, "document-relations", *options, "--lora-learning-rate", 1e-9) == 0
    settings = json.loads((second / "adapter" / "adapter_config.json").read_text(encoding="utf-8"))
    assert settings["base_model_name_or_path"] == str(tiny_encoder())
    model = AutoModelForTokenClassification.from_pretrained(checkpoint(second / "adapter"))
    assert not differing(model.state_dict(), weights(second))
    torch.testing.assert_close(model.encoder.state_dict(), AutoModel.from_pretrained(first).encoder.state_dict())
    capsys.readouterr()
    assert train_erica(tmp_path / "third", "document-relations", *options, "--lora-rank", 4) == 1
    assert "an adapter of that rank" in refusal(capsys)


def test_one_kind_of_extraction_starts_from_the_other(train_erica, toy_erica, tmp_path):
    assert train_erica(tmp_path, "sentence-relations", "--model", toy_erica("document-relations"), "--epochs", 3) == 0
    assert progress(tmp_path)["best_score"] > 0.9


def test_a_corpus_of_other_relations_is_refused(toy_erica, tmp_path, capsys):
    record = toy.fact_story(0) | {"relations": [{"head": 0, "tail": 1, "relation": "P19"}]}
    options = [
        "--model",
        toy_erica("document-relations"),
        "--corpus",
        toy.write_records(tmp_path / "a.jsonl", [record]),
    ]
    capsys.readouterr()
    assert main(["evaluate", *map(str, options)]) == 1
    assert "none of the model's relations" in refusal(capsys)


@pytest.mark.parametrize("option", ["--batch-size 4", "--runtime onnx", "--scheme gum", "--errors", "--no-singletons"])
def test_an_option_without_effect_is_refused(toy_erica, erica_data, option, capsys):
    options = ["--model", toy_erica("document-relations"), "--corpus", erica_data["document-relations"]]
    capsys.readouterr()
    assert main(["evaluate", *map(str, options), *option.split()]) == 1
    assert option.split()[0] in refusal(capsys)


def test_the_bare_encoder_loads_from_pre_training_without_a_complaint(toy_erica):
    _, loading = AutoModel.from_pretrained(toy_erica("erica-pretraining"), output_loading_info=True)
    assert not loading["unexpected_keys"] and not loading["missing_keys"]


def test_it_serves_as_the_encoder_of_a_coreference_model(train, toy_erica, tmp_path):
    folder = toy_erica("erica-pretraining")
    assert train(tmp_path, "--encoder", folder, "--freeze", "encoder", *FEW) == 0
    encoders = [{k: v for k, v in weights(each).items() if k.startswith("encoder.")} for each in (folder, tmp_path)]
    assert encoders[0] and not differing(*encoders)


@pytest.fixture
def pretraining(tiny_encoder, erica_data):
    def build(dev=None, **settings):
        limits = {"tokens": [1, 60], "facts": [1, 5], "entities": [2, 5]}
        settings = {"entity_documents": limits, "relation_documents": limits} | settings
        recipe = Recipe(
            encoder=str(tiny_encoder()), train=str(erica_data["erica-pretraining"]), dev=dev, pretraining=settings
        )
        task = PreTrainingTask(recipe, None, "utf-8")
        with pytest.warns(UserWarning, match="masked words"):
            model = task.build_model()
        return task, model, task.collate(recipe, task.examples(recipe, np.random.default_rng(0))[:8])

    return build


def test_a_batch_has_positives_and_spares_its_entities(pretraining):
    task, _, batch = pretraining()
    assert (batch["relations"].sum(0) > 1).any() and (batch["labels"] != IGNORED).any()
    for window, first, last, _ in batch["mentions"].tolist():
        assert (batch["labels"][window, first : last + 1] == IGNORED).all()
        assert task.tokenizer.mask_token_id not in batch["input_ids"][window, first : last + 1]
    queries = torch.arange(8)
    assert batch["candidates"][queries, batch["tails"]].all() and not batch["candidates"][queries, batch["heads"]].any()
    assert batch["pairs"].min() > batch["candidates"].nonzero()[:, 1].max()


@pytest.mark.parametrize(
    ("switch", "loss"),
    [
        ("entity_discrimination", "entity_loss"),
        ("relation_discrimination", "relation_loss"),
        ("masked_words", "masked_word_loss"),
    ],
)
def test_each_objective_can_be_switched_off(pretraining, switch, loss):
    _, model, batch = pretraining(**{switch: False})
    parts = {name: value for name, value in model(**batch).items() if name.endswith("_loss")}
    assert len(parts) == 2 and loss not in parts


def test_masked_words_alone_read_the_same_text(pretraining):
    baseline = pretraining(entity_discrimination=False, relation_discrimination=False)[2]
    assert torch.equal(baseline["input_ids"], pretraining()[2]["input_ids"])


def test_scored_pairs_stay_out_also_of_distant_labels(pretraining, tmp_path):
    relations = [{"head": 0, "tail": 1, "relation": "R1"}]
    scored = {"text": "the Lena saw Omar", "entities": [[[0, 8]], [[13, 17]]], "relations": relations}
    (tmp_path / "plain.txt").write_text("Omar saw Lena.\n\nOmar saw Marta.\n\nNo one.", encoding="utf-8")
    task, *_ = pretraining(
        str(toy.write_records(tmp_path / "dev.jsonl", [scored])), distant=str(tmp_path / "plain.txt")
    )
    pairs = {(each.names(fact.head)[0], each.names(fact.tail)[0]) for each in task.train_records for fact in each.facts}
    assert ("Omar", "Marta") in pairs and ("Omar", "Lena") not in pairs
    assert [each.text for each in task.splits.train[1].documents] == ["Omar saw Marta."]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--set", "pretraining.entity_documents={}"], "no document passes pretraining.entity_documents"),
        (["--set", "pretraining.masked=false"], "did you mean 'masked_words'"),
        (["--set", "config.max_question_tokens=40"], "at most half of the window_size"),
    ],
)
def test_refusals(train_erica, tmp_path, capsys, options, cause):
    assert train_erica(tmp_path, "erica-pretraining", *options) == 1
    assert cause in capsys.readouterr().err.splitlines()[-1]
