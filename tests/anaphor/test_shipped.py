"""The trained weights that come with the package."""

import json
import re
import shlex
import socket

import pytest
from huggingface_hub import ModelCard
from pyarrow import parquet
from transformers import pipeline

import anaphor
from anaphor import AnaphorError, checkpoint
from anaphor.checkpoints import SHIPPED, shipped_names
from anaphor.cli import main
from anaphor.pipelines.entities.results import scores_of
from anaphor.training.corpora import read_documents
from anaphor.training.recipe import load_recipe
from tests.conftest import ROOT, SHARED
from tests.results import assert_well_formed, phrases
from tests.serving import Client, in_a_thread

README = (ROOT / "README.md").read_text(encoding="utf-8")
CAPTAIN = "The captain opened a letter. He read it twice, and then he burned the letter."
CAPTAIN_CLUSTERS = [["The captain", "He", "he"], ["a letter", "it", "the letter"]]


@pytest.fixture(scope="module")
def coref():
    def refuse(*_):
        raise AssertionError("the default model used the network")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(socket.socket, "connect", refuse)
        return pipeline("coreference", device="cpu")


def in_one_cluster(result, wanted):
    """A possessive counts as its name."""
    return any(set(wanted) <= {re.sub("['’]s$", "", text) for text in cluster} for cluster in phrases(result))


# Each has two entities, so that neither linking everything nor linking to the nearest mention passes.
@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "Priya  bought a lamp.\r\n\r\nIt flickered, so she   sold it to her neighbour.",
            [["Priya", "she", "her"], ["a lamp", "It", "it"]],
        ),
        (
            "The council built a bridge in May. The bridge is narrow. Drivers avoid it when they can.",
            [["a bridge", "The bridge", "it"], ["Drivers", "they"]],
        ),
        (
            "Daniel couldn’t start the van, so he didn’t drive it to work.",
            [["Daniel", "he"], ["the van", "it"]],
        ),
        (
            "\ufeff👋 Ingrid wrote [SEP] in her notes, and then she burned them.",
            [["Ingrid", "her", "she"], ["her notes", "them"]],
        ),
        (
            "the twins lost their ball, and they never found it",
            [["the twins", "their", "they"], ["their ball", "it"]],
        ),
    ],
)
def test_text_as_people_type_it(coref, text, wanted):
    result = coref(text)
    assert_well_formed(result, text)
    assert phrases(result) == wanted


def test_schemes_differ_in_what_is_a_mention(coref):
    assert phrases(coref(CAPTAIN, scheme="ontonotes")) == CAPTAIN_CLUSTERS
    assert phrases(coref(CAPTAIN, scheme="gum")) == CAPTAIN_CLUSTERS
    assert phrases(coref(CAPTAIN, scheme="litbank")) == CAPTAIN_CLUSTERS[:1]


def test_the_default_is_calibrated_in_each_scheme(coref, monkeypatch):
    """These links are plain, so their scores must be high."""
    results = {scheme: coref(CAPTAIN, scheme=scheme) for scheme in coref.model.config.schemes}
    monkeypatch.setattr(coref.model.config, "score_weights", {})
    for scheme, result in results.items():
        uncalibrated = coref(CAPTAIN, scheme=scheme)
        assert phrases(result) == phrases(uncalibrated)
        assert scores_of(result) != scores_of(uncalibrated)
        captain = result["clusters"][0]["mentions"]
        assert [mention["text"] for mention in captain if mention["score"] > 0.8] == ["The captain", "He", "he"]


def test_the_default_tells_the_cases_of_her(coref):
    result = coref("Rhoda opened her umbrella, and the porter thanked her warmly.", resolve=True)
    assert result["resolved_text"] == "Rhoda opened Rhoda's umbrella, and the porter thanked Rhoda warmly."


def test_the_docs_show_real_replacements(coref):
    page = (ROOT / "docs" / "pipeline.md").read_text(encoding="utf-8")
    call, *lines = re.search(r"## Names for pronouns\s+```python\n(.*?)```", page, re.DOTALL)[1].splitlines()
    exec(call, variables := {"anaphor": anaphor, "coref": coref})
    assert lines
    for line in lines:
        expression, shown = line.split("  # ")
        assert shown.startswith(repr(eval(expression, variables)))


def assert_takes_the_shared_cases(coref):
    if not (SHARED / "cases.json").is_file():
        pytest.skip("cases.json is absent")
    cases = json.loads((SHARED / "cases.json").read_text(encoding="utf-8"))
    for text in cases["valid"]:
        assert_well_formed(coref(text, singletons=True), text)
    for case in cases["same"]:
        result = coref(case["text"])
        assert in_one_cluster(result, case["phrases"]), case["text"]
        assert not in_one_cluster(result, ["her", "it"]), case["text"]


def test_the_shared_cases(coref):
    assert_takes_the_shared_cases(coref)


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


def test_the_chinese_readme_shows_real_output(capsys):
    merged("span-base-multi")
    coref = run_first_example("README.zh.md", capsys)["coref"]
    page = (ROOT / "README.zh.md").read_text(encoding="utf-8")
    assert main(shlex.split(re.search(r"&& anaphor (predict .*)", page)[1])) == 0
    assert phrases(json.loads(capsys.readouterr().out)) == [["王芳", "她"], ["一本书", "这本书"]]
    mixed = {
        "Marta Lind kam gestern nach Hause, und sie war sehr müde.": ["Marta Lind", "sie"],
        "Marta Lind est arrivée hier, et elle était très fatiguée.": ["Marta Lind", "elle"],
        "Marta Lind llegó ayer a la ciudad con su perro.": ["Marta Lind", "su"],
        "Marta Lind kwam gisteren thuis, en ze was erg moe.": ["Marta Lind", "ze"],
        "Marta Lind kom hjem i går, og hun var veldig trøtt.": ["Marta Lind", "hun"],
        "陳美玲說她明天會來。": ["陳美玲", "她"],
    }
    assert list(map(phrases, coref(list(mixed)))) == [[cluster] for cluster in mixed.values()]


def test_two_reports_in_other_words_tell_of_one_event_and_one_place(coref, capsys):
    merged("event-base-en")
    merged("event-small-en")
    example = run_first_example("docs/events.md", capsys)
    for run, wanted in [(example["events"], ["earthquake", "quake"]), (coref, ["Lima", "Lima"])]:
        results = run(example["reports"], cross_document=True)
        first, second = ({each["representative"]: each["id"] for each in result["clusters"]} for result in results)
        assert first[wanted[0]] == second[wanted[1]]
        assert len(set(first.values())) > 1


def test_the_shipped_corefqa_resolves_whole_texts():
    corefqa = pipeline("coreference", model=merged("corefqa-small-en"), device="cpu")
    captain, letter = phrases(corefqa(CAPTAIN))
    assert captain == CAPTAIN_CLUSTERS[0]
    assert {"a letter", "the letter"} <= set(letter)
    assert_takes_the_shared_cases(corefqa)


def test_the_base_model_follows_grammar_against_a_stereotype():
    base = pipeline("coreference", model=merged("span-base-en"), device="cpu")
    for pronoun, other in [("him", "her"), ("her", "his")]:
        text = f"The mechanic phoned the secretary and told {pronoun} that {other} van had broken down."
        result = base(text)
        assert_well_formed(result, text)
        assert phrases(result) == [["The mechanic", other], ["the secretary", pronoun]]


def test_out_of_reach_of_its_encoder_the_base_model_says_how_to_fetch_it(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("ANAPHOR_CACHE", str(tmp_path))
    with pytest.raises(AnaphorError, match="needs the encoder FacebookAI/roberta-base; try `hf download Facebook"):
        checkpoint("span-base-en")
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_the_readme_shows_real_output(capsys):
    variables = {}
    for code, printed in re.findall(r"```python\n(.*?)```\s*```text\n(.*?)```", README, re.DOTALL):
        exec(code, variables)
        assert capsys.readouterr().out == printed
    assert {"coref", "chat"} <= variables.keys()
    assert main(shlex.split(re.search(r"&& anaphor (predict .*)", README)[1])) == 0
    assert phrases(json.loads(capsys.readouterr().out)) == [["Marta", "her", "She"], ["her key", "it"]]


def test_the_readmes_jobs_run(tmp_path, monkeypatch):
    answers = []

    def ask_once(app, listener):
        with in_a_thread(app, listener) as url:
            answers.append(Client(url).predict(CAPTAIN)[1])

    monkeypatch.setattr("anaphor.serving.server.run_until_stopped", ask_once)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "story.txt").write_text(CAPTAIN, encoding="utf-8")
    for line in re.search(r"From a shell:\s*```sh\n(.*?)```", README, re.DOTALL)[1].splitlines():
        words = shlex.split(line, comments=True)[1:]
        assert main([*words, "--port", "0"] if words == ["serve"] else words) == 0
    assert "The captain read" in parquet.read_table("resolved.parquet")["resolved_text"][0].as_py()
    (task,) = read_documents("tasks.json")
    assert [CAPTAIN[start:end] for start, end in task.clusters[0]] == CAPTAIN_CLUSTERS[0]
    assert list(map(phrases, answers)) == [CAPTAIN_CLUSTERS]
    assert "captain" in (tmp_path / "story.html").read_text(encoding="utf-8")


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


def test_clusters_have_types_and_first_names_lean_to_a_gender(coref):
    result = coref("Ingrid called Tariq because he was late. Siemens left Oslo, though the city had helped the firm.")
    types = {cluster["representative"]: cluster["type"] for cluster in result["clusters"]}
    assert types == {"Tariq": "person", "Siemens": "organization", "Oslo": "place"}


def test_an_entity_keeps_its_type_in_a_collection(coref):
    texts = ["A dog barked. Marta Lind said that she left Oslo.", "Oslo is cold. Marta Lind likes it."]
    for result in coref(texts, cross_document=True):
        types = {cluster["representative"]: cluster["type"] for cluster in result["clusters"]}
        assert types == {"Marta Lind": "person", "Oslo": "place"}


def test_chunks_have_their_own_least_score_but_not_in_a_chat(coref, monkeypatch):
    monkeypatch.setattr("anaphor.pipelines.flows.coreference.CHUNKS_MIN_SCORE", 1.0)
    turns = ["Norvik is a shipping company based in Bergen.", "When was it founded?"]
    text = " ".join(turns)
    chat = {"messages": [{"role": "assistant", "content": turns[0]}, {"role": "user", "content": turns[1]}]}
    result = coref(text, resolve=True, chunks="sentences")
    assert result["replacements"] and result["chunks"][1]["resolved_text"] == turns[1]
    for result in coref(chat), coref(text, chunks="sentences", min_score=0.4):
        assert result["chunks"][1]["resolved_text"] == "When was Norvik founded?"
