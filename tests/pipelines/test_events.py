import json
import random

import pytest
from transformers import pipeline

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.pipelines.entities import collection, mention_store
from anaphor.pipelines.languages.en import English
from tests import bare, toy
from tests.results import assert_well_formed, phrases


@pytest.fixture(scope="module")
def events(toy_events):
    return pipeline("event-coreference", model=str(toy_events), device="cpu")


def ids(results):
    return [[cluster["id"] for cluster in result["clusters"]] for result in results]


def groups(results):
    """Without the ids and the documents' order."""
    found = {}
    for result in results:
        for cluster in result["clusters"]:
            found.setdefault(cluster["id"], []).append(json.dumps([result["text"], cluster["mentions"]]))
    return sorted(map(sorted, found.values()))


def test_triggers_have_a_type_and_arguments(events):
    result = events(toy.REPORTS[0])
    assert_well_formed(result, toy.REPORTS[0])
    assert phrases(result) == [["lost", "lost"]]
    first = result["clusters"][0]["mentions"][0]
    assert first["type"] == "loss"
    assert first["arguments"] == [
        {"role": "arg0", "start": 0, "end": 5, "text": "Marta"},
        {"role": "arg1", "start": 15, "end": 18, "text": "key"},
    ]
    assert phrases(events(toy.REPORTS[0], singletons=True)) == [["lost", "lost"], ["found"]]


def test_a_collection_shares_its_ids(events):
    assert ids(events(toy.REPORTS, singletons=True)) == [[0, 1], [0], [0]]
    assert ids(events(toy.REPORTS, singletons=True, cross_document=True)) == [[0, 1], [2], [1]]
    assert ids(events(iter(toy.REPORTS), cross_document=True)) == [[0, 1], [], [1]]


def test_empty_documents_keep_their_place(events):
    assert events([], cross_document=True) == []
    texts = ["", toy.REPORTS[0], " \n", "The rain went on.", toy.REPORTS[2]]
    results = events(texts, cross_document=True)
    assert [result["text"] for result in results] == texts
    assert ids(results) == [[], [0, 1], [], [], [1]]


@pytest.mark.parametrize("seed", range(3))
def test_shuffling_changes_only_the_ids(events, seed):
    texts = [" ".join(map(" ".join, toy.report(each)["sentences"])) for each in range(30, 42)]
    shuffled = random.Random(seed).sample(texts, len(texts))
    expected = groups(events(texts, cross_document=True))
    assert len(expected) > 3 and groups(events(shuffled, cross_document=True)) == expected


def test_given_triggers_come_back_as_given_beside_found_ones(events):
    given = {"text": toy.REPORTS[0], "mentions": [[5, 10], [29, 31]]}
    results = events([given, "The rain went on.", toy.REPORTS[2]], cross_document=True, singletons=True)
    assert [sorted(text for each in phrases(result) for text in each) for result in results] == [
        [" lost", "we"],
        [],
        ["found"],
    ]
    with pytest.raises(AnaphorError, match='document 0: "query" is for'):
        events({"text": "Marta", "query": [0, 5]})
    with pytest.raises(AnaphorError, match="cross_document must be True or False"):
        events("Marta", cross_document="yes")


def test_neither_a_batch_nor_a_block_cuts_a_link(events, monkeypatch):
    texts = [" ".join(map(" ".join, toy.report(each)["sentences"])) for each in range(30, 62)]
    whole = ids(events(texts, cross_document=True))
    monkeypatch.setattr(events.model.config, "max_topic_words", 20)
    monkeypatch.setattr(collection, "_BLOCK", 40)
    monkeypatch.setattr(mention_store, "_BYTES_IN_MEMORY", 10_000)
    assert phrases(events("Marta lost the key. " * 60)) == [["lost"] * 60]
    assert ids(events(texts, cross_document=True)) == whole


def test_conflicting_dates_keep_clusters_apart_though_a_third_report_fits_both(events, monkeypatch):
    texts = [{"text": f"Marta lost the key{when}.", "mentions": [[6, 10]]} for when in (" Monday", " Friday", "", "")]
    monkeypatch.setattr(events.model.config, "event_threshold", 0.01)
    (monday,), (friday,), (undated,), _ = ids(events(texts, cross_document=True, singletons=True))
    assert monday != friday and undated in (monday, friday)
    monkeypatch.setattr(events.model.config, "separates_conflicts", False)
    assert ids(events(texts, cross_document=True)) == [[0]] * 4


def test_the_coreference_pipeline_merges_its_clusters_across_documents(toy_pipeline, toy_events, toy_model):
    texts = ["Marta lost her key. Marta found the key.", "Ravi lost his boat.", "", "Marta found her key."]
    options = {"cross_document": True, "cross_document_model": str(toy_events)}
    names = [[[0, 5], [20, 25]], [[0, 4]], [], [[0, 5]]]
    documents = [{"text": text, "mentions": own} for text, own in zip(texts, names, strict=True)]
    assert ids(toy_pipeline(documents, singletons=True, **options)) == [[0], [1], [], [0]]
    assert ids(toy_pipeline(documents, **options)) == [[0], [], [], [0]]
    assert toy_pipeline([], **options) == []
    assert toy_pipeline(toy.TEXTS[:1], **options) == toy_pipeline(toy.TEXTS[:1])
    with pytest.raises(AnaphorError, match="must be an event model"):
        toy_pipeline(texts, cross_document=True, cross_document_model=str(toy_model))


def test_a_method_that_needs_spacy_says_how_to_get_it(events, monkeypatch):
    monkeypatch.setattr(events.model.config, "event_encoder", "graph")
    monkeypatch.setattr(English, "spacy_model", "not_installed")
    with pytest.raises(AnaphorError, match=r"graph needs spaCy.*pip install spacy"):
        events("Marta lost the key.")


def test_the_command_line(events, toy_events, tmp_path, capsys):
    texts = [option for text in toy.REPORTS for option in ("--text", text)]
    command = ["predict", "--task", "events", "--cross-document", "--model", str(toy_events), *texts]
    assert main(command) == 0
    assert list(map(json.loads, capsys.readouterr().out.splitlines())) == events(toy.REPORTS, cross_document=True)
    assert main([*command, "--format", "conll"]) == 1
    assert "--cross-document needs --format json" in capsys.readouterr().err

    corpus = toy.write_records(tmp_path / "test.jsonl", map(toy.report, range(50, 58)))
    assert main(["evaluate", "--model", str(toy_events), "--corpus", str(corpus), "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert len(scores) == 11 and scores["CoNLL F1, cross-document events (raw text, singletons kept)"] == 1


def test_both_pipelines_link_documents_without_anaphor(events, toy_pipeline, toy_events, toy_model, tmp_path):
    script = f"""import json
from transformers import pipeline
texts, options = {toy.REPORTS!r}, dict(device="cpu", trust_remote_code=True, cross_document=True)
events = pipeline("event-coreference", model={str(toy_events)!r}, **options)
coref = pipeline("coreference", model={str(toy_model)!r}, cross_document_model={str(toy_events)!r}, **options)
alone = coref(["Marta lost her key.", "Marta found her boat."], cross_document_model=None)
print(json.dumps([events(texts), coref(texts), [each["clusters"][0]["id"] for each in alone]]))"""
    (site := tmp_path / "site").mkdir()
    assert json.loads(bare.run_python(site, "-c", script, cwd=tmp_path)) == [
        events(toy.REPORTS, cross_document=True),
        toy_pipeline(toy.REPORTS, cross_document=True, cross_document_model=str(toy_events)),
        [0, 0],
    ]
