import ast
import json
import re
import shutil
from dataclasses import replace

import pytest
import torch
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt
from transformers import AutoModel

from anaphor import SpanCorefModel
from anaphor.cli import main
from anaphor.model_cards.card import RunReport, Score, TrainingData, describe_duration, write_card
from anaphor.pipelines.saving.card_edits import card_for

REPORT = RunReport(
    name="novels",
    description="For novels.",
    language="no",
    license="MIT",
    encoder="owner/encoder",
    started_from="owner/encoder",
    schemes=["litbank", "gum"],
    data=[TrainingData("litbank", "litbank", 80, 168_000, "CC BY 4.0", "Bamman")],
    scores=[Score("litbank", "dev", "raw text", "CoNLL F1", 0.7123), Score("gum", "test", "words", "CoNLL F1", 0.5)],
    limits=["It is small."],
    settings={"seed": 3},
    stages=[{"epochs": 5, "piece_tokens": 900}, {"epochs": 1, "piece_tokens": None}],
    compute="2 minutes",
    versions={"anaphor": "0.1.0"},
)


def card_in(folder):
    return (folder / "README.md").read_text(encoding="utf-8")


def parse(card):
    """The structure of the page, and its pieces of text."""
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(ModelCard(card).text)
    tokens = [token for block in blocks for token in block.children or [block]]
    return [token.type for token in tokens], [token.content for token in tokens if token.type == "text"]


def test_metadata_and_tables():
    card = ModelCard(write_card(REPORT))
    data = card.data
    assert (data.base_model, data.language, data.license, data.datasets) == ("owner/encoder", "no", "mit", ["litbank"])
    assert (data.library_name, data.model_name) == ("transformers", "novels")
    assert [
        (each.dataset_type, each.dataset_split, each.metric_type, each.metric_value) for each in data.eval_results
    ] == [
        ("litbank", "dev", "conll-f1", 71.2),
        ("gum", "test", "conll-f1", 50.0),
    ]
    assert "| litbank | dev | raw text | CoNLL F1 | 71.2 |\n" in card.text
    assert "| litbank | litbank | 80 | 168,000 | CC BY 4.0 | Bamman |\n" in card.text
    assert "| setting | stage 1 | stage 2 |\n| --- | --- | --- |\n| epochs | 5 | 1 |\n" in card.text
    assert parse(str(card))[0].count("table_open") == 3 and "None" not in card.text


@pytest.mark.parametrize(
    ("start", "encoder", "base"),
    [("owner/coref", "owner/bert", "owner/coref"), ("span-small-en", "owner/bert", "owner/bert"), ("run", None, None)],
)
def test_the_base_model_is_the_nearest_ancestor_on_the_hub(start, encoder, base):
    assert ModelCard(write_card(replace(REPORT, started_from=start, encoder=encoder))).data.base_model == base


@pytest.mark.parametrize(
    "text",
    [
        "<script>x</script> &amp; <!-- usage -->",
        "[a](b) ![c](d) *e* __f__ `g` ~~h~~ \\",
        "{{ 7 * 7 }} {% raw %}",
        "a | b\n---\nlicense: mit\n# c #",
        "- item",
        "1. item",
        "---",
        "данные_1",
    ],
)
def test_what_users_wrote_stays_text(text):
    def card_with(name):
        data, scores = [TrainingData(name, name, 1, 1, name, name)], [Score(name, "dev", name, "F1", 0.5)]
        names = {"name": name, "description": name, "started_from": name, "schemes": [name, name], "limits": [name]}
        return write_card(replace(REPORT, data=data, scores=scores, **names))

    (structure, texts), (plain_structure, plain_texts) = parse(card_with(text)), parse(card_with("NAME"))
    assert structure == plain_structure
    assert texts == [each.replace("NAME", " ".join(text.split())) for each in plain_texts]
    data = ModelCard(card_with(text)).data
    assert data.model_name == " ".join(text.split())
    assert re.fullmatch(r"[A-Za-z0-9][\w./-]*", data.datasets[0])


@pytest.mark.parametrize(
    ("seconds", "text"), [(0.2, "1 second"), (29, "29 seconds"), (2700, "45 minutes"), (9000, "2.5 hours")]
)
def test_durations(seconds, text):
    assert describe_duration(seconds) == text


def test_a_run_reports_the_score_of_its_weights(toy_model, toy_recipe, capsys):
    assert (
        main(["evaluate", "--model", str(toy_model), "--corpus", str(toy_recipe.parent / "dev.jsonl"), "--json"]) == 0
    )
    card = ModelCard(card_in(toy_model))
    result, calibration = card.data.eval_results
    assert calibration.metric_value < 20
    assert result.metric_value == round(100 * json.loads(capsys.readouterr().out)["conll"], 1) > 80
    assert card.text.lstrip().startswith("# toy-model\n") and "| train.jsonl | custom | 24 |" in card.text
    assert re.search(r"Compute: [1-9]\d* (second|minute)", card.text)


def test_the_snippet_of_a_pushed_card_runs(hub, toy_pipeline, capsys):
    toy_pipeline.push_to_hub("marta/model", revision="v2")
    card = hub.repos["marta/model"].files("v2")["README.md"].decode()
    (snippet,) = re.findall(r"```python\n(.*?)```", card, re.DOTALL)
    capsys.readouterr()
    exec(snippet, {})
    result = ast.literal_eval(capsys.readouterr().out)
    assert result["clusters"] and result == toy_pipeline(result["text"], runtime=None)


def test_pushing_leaves_other_snippets_alone():
    card = 'model = "gpt2"\ntokenizer = load(model)\n'
    assert card_for(card, "marta/model") == card


@pytest.mark.parametrize("in_place", [False, True])
def test_scores_do_not_follow_changed_weights(in_place, toy_model, tmp_path):
    source = shutil.copytree(toy_model, tmp_path / "source")
    target = source if in_place else tmp_path / "target"
    card = write_card(REPORT) + "\n## Thanks\n\nTo Lena.\n"
    (source / "README.md").write_text(card, encoding="utf-8")
    model = AutoModel.from_pretrained(source)
    model.save_pretrained(target)
    assert card_in(target) == card

    with torch.no_grad():
        model.get_input_embeddings().weight[-1, -1] *= -1
    model.save_pretrained(target)
    changed = ModelCard(card_in(target))
    assert not changed.data.eval_results and "71.2" not in str(changed)
    assert "the weights have changed" in changed.text
    assert changed.data.license == "mit" and "Bamman" in changed.text and "To Lena." in changed.text


def test_scores_do_not_stay_in_a_folder_that_gets_another_model(toy_model, tmp_path):
    (tmp_path / "README.md").write_text(write_card(REPORT), encoding="utf-8")
    AutoModel.from_pretrained(toy_model).save_pretrained(tmp_path)
    assert "71.2" not in card_in(tmp_path)


def test_a_model_without_a_card_gets_a_plain_one(tiny_encoder, tmp_path):
    SpanCorefModel.from_encoder(tiny_encoder()).save_pretrained(tmp_path)
    card = ModelCard(card_in(tmp_path))
    assert card.data.library_name == "transformers" and not card.data.eval_results
    assert 'pipeline("coreference"' in card.text
