import pytest
from datasets import Dataset
from transformers import pipeline

from anaphor import result_features
from tests import toy


def assert_map_keeps_results(coref, rows, **options):
    """The first row has no clusters, and is written before the others are seen."""
    dataset = Dataset.from_list(rows)
    features = result_features(dataset.features, **options)
    results = [coref(row) for row in rows]
    assert not results[0]["clusters"] and results[-1]["clusters"]
    mapped = dataset.map(coref, features=features, writer_batch_size=1, new_fingerprint="test")
    expected = [row | result for row, result in zip(rows, results, strict=True)]
    assert mapped.to_list() == expected


@pytest.mark.parametrize("resolve", [False, True])
def test_results_for_texts_fit(toy_pipeline, resolve):
    rows = [{"text": text, "stars": 3} for text in ["", *toy.TEXTS]]
    assert_map_keeps_results(lambda row: toy_pipeline(row, resolve=resolve), rows, resolve=resolve)


def test_chunks_fit(toy_pipeline):
    rows = [{"text": text} for text in ["", *toy.TEXTS]]
    assert_map_keeps_results(lambda row: toy_pipeline(row, chunks="sentences"), rows, chunks=True)


def test_results_for_given_words_fit(toy_pipeline):
    rows = [{"sentences": [text.replace(".", " .").split()]} for text in [".", *toy.TEXTS]]
    assert_map_keeps_results(toy_pipeline, rows)


def test_results_for_events_fit(toy_events):
    events = pipeline("event-coreference", model=str(toy_events), device="cpu", singletons=True)
    assert_map_keeps_results(events, [{"sentences": [["."]]}, {"sentences": toy.report(0)["sentences"]}], events=True)
