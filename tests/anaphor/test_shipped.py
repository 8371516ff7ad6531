"""The trained weights that come with the package."""

import json
import re
import shlex
import socket

import pytest
from huggingface_hub import ModelCard
from transformers import pipeline

from anaphor import AnaphorError, checkpoint
from anaphor.checkpoints import SHIPPED, shipped_names
from anaphor.cli import main
from anaphor.pipelines.entities.results import scores_of
from anaphor.training.recipe import load_recipe
from tests.conftest import ROOT, SHARED
from tests.results import assert_well_formed, phrases

README = (ROOT / "README.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def coref():
    def refuse(*_):
        raise AssertionError("the default model used the network")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", refuse)
        return pipeline("coreference", device="cpu")


def in_one_cluster(result, wanted):
    return any(all(any(text.startswith(each) for text in cluster) for each in wanted) for cluster in phrases(result))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Priya  missed her train.\r\n\r\nShe   walked home.", ["Priya", "her", "She"]),
        (
            "The council built a bridge in May. The bridge is narrow, and buses avoid it.",
            ["a bridge", "The bridge", "it"],
        ),
        ("Daniel couldn’t sleep, so he didn’t go to work.", ["Daniel", "he"]),
        ("\ufeff👋 Ingrid wrote [SEP] in her notes.", ["Ingrid", "her"]),
        ("the twins lost their ball, and they cried", ["the twins", "their", "they"]),
    ],
)
def test_text_as_people_type_it(coref, text, wanted):
    result = coref(text)
    assert_well_formed(result, text)
    assert in_one_cluster(result, wanted)


def test_schemes_differ_in_what_is_a_mention(coref):
    text = "The captain opened a letter. He read it twice, and then he burned the letter."
    found = {scheme: phrases(coref(text, scheme=scheme)) for scheme in ("ontonotes", "gum", "litbank")}
    assert found["litbank"] == [["The captain", "He", "he"]]
    assert found["ontonotes"] == found["gum"] == [*found["litbank"], ["a letter", "it", "the letter"]]


def test_the_default_is_calibrated_in_each_scheme(coref, monkeypatch):
    text = "The captain opened a letter. He read it twice, and then he burned the letter."
    results = {scheme: coref(text, scheme=scheme) for scheme in coref.model.config.schemes}
    monkeypatch.setattr(coref.model.config, "score_weights", {})
    for scheme, result in results.items():
        uncalibrated = coref(text, scheme=scheme)
        assert phrases(result) == phrases(uncalibrated)
        assert scores_of(result) != scores_of(uncalibrated)


def test_the_shared_cases(coref):
    if not (SHARED / "cases.json").is_file():
        pytest.skip("cases.json is absent")
    cases = json.loads((SHARED / "cases.json").read_text(encoding="utf-8"))
    for text in cases["valid"]:
        assert_well_formed(coref(text, singletons=True), text)
    assert [case for case in cases["same"] if not in_one_cluster(coref(case["text"]), case["phrases"])] == []


def merged(name):
    try:
        return checkpoint(name)
    except AnaphorError as error:
        if "it needs the encoder" not in str(error):
            raise
        pytest.skip(str(error))


def run_first_example(page, capsys):
    """Its variables. It must print what the page shows."""
    text = (ROOT / page).read_text(encoding="utf-8")
    code, printed = re.search(r"```python\n(.*?)```\s*```text\n(.*?)```", text, re.DOTALL).groups()
    exec(code, variables := {})
    assert capsys.readouterr().out == printed
    return variables


@pytest.mark.parametrize(("page", "name"), [("erica.md", "erica-docred-small-en"), ("corefqa.md", "corefqa-small-en")])
def test_the_docs_show_real_output(page, name, capsys):
    merged(name)
    run_first_example(f"docs/{page}", capsys)


def test_two_reports_in_other_words_tell_of_one_event_and_one_place(coref, capsys):
    merged("event-small-en")
    example = run_first_example("docs/events.md", capsys)
    for run, wanted in [(example["events"], ["earthquake", "quake"]), (coref, ["Lima", "Lima"])]:
        results = run(example["reports"], cross_document=True)
        first, second = ({each["representative"]: each["id"] for each in result["clusters"]} for result in results)
        assert first[wanted[0]] == second[wanted[1]]


@pytest.mark.skipif(not SHARED.is_dir(), reason="cases.json is absent")
def test_the_shipped_corefqa_takes_the_shared_cases():
    corefqa = pipeline("coreference", model=merged("corefqa-small-en"), device="cpu")
    for text in json.loads((SHARED / "cases.json").read_text(encoding="utf-8"))["valid"]:
        assert_well_formed(corefqa(text, singletons=True), text)


def test_the_base_model_follows_grammar_against_a_stereotype():
    base = pipeline("coreference", model=merged("span-base-en"), device="cpu")
    text = "The mechanic phoned the secretary and told him that the car was ready."
    result = base(text)
    assert_well_formed(result, text)
    assert in_one_cluster(result, ["the secretary", "him"])


def test_out_of_reach_of_its_encoder_the_base_model_says_how_to_fetch_it(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("ANAPHOR_CACHE", str(tmp_path))
    with pytest.raises(AnaphorError, match="needs the encoder FacebookAI/roberta-base; try `hf download Facebook"):
        checkpoint("span-base-en")
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_the_readme_shows_real_output(capsys):
    run_first_example("README.md", capsys)
    assert main(shlex.split(re.search(r"&& anaphor (predict .*)", README)[1])) == 0
    assert json.loads(capsys.readouterr().out)["clusters"]


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_model_has_a_recipe_and_a_card_whose_test_scores_the_docs_give(name):
    card, page = ModelCard.load(SHIPPED / name / "README.md"), (ROOT / "docs" / "models.md").read_text(encoding="utf-8")
    assert card.data.license == load_recipe(name).license
    split = "test" if load_recipe(name).test else "dev"
    scores = [f"{result.metric_value:.1f}" for result in card.data.eval_results if result.dataset_split == split]
    assert scores and [score for score in scores if score not in page] == []


def test_the_weights_keep_to_their_budget_and_hold_no_pickle():
    files = [path for name in shipped_names() for path in (SHIPPED / name).iterdir()]
    assert {path.suffix for path in files} == {".json", ".md", ".safetensors"}
    assert sum(path.stat().st_size for path in files) < 95e6
