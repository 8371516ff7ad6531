import json

import numpy as np
import pandas as pd
import pytest
from datasets import Dataset
from transformers import pipeline

from anaphor import result_features
from tests import toy

GERMAN = "Marta lief mit Ravi hin und her, und dann ist sie gegangen."


@pytest.mark.filterwarnings("ignore:text in")
def test_a_document_gives_its_id_to_its_result(toy_pipeline):
    documents = [
        {"id": "a", "text": toy.TEXTS[0]},
        toy.TEXTS[1],
        {"id": 0, "text": GERMAN},
        {"id": np.int64(7), "sentences": [["Marta", "left"]]},
        {"id": None, "text": ""},
        {"id": "chat", "messages": [{"role": "user", "content": "Marta left."}]},
    ]
    for results in toy_pipeline(documents, resolve=True), toy_pipeline(iter(documents), batch_size=2, language="en"):
        ids = [result.get("id", "none") for result in results]
        assert json.dumps(ids) == '["a", "none", 0, 7, "none", "chat"]'


def test_rows_give_their_ids(toy_pipeline):
    columns = {"id": [5, 3], "text": toy.TEXTS}
    dataset = Dataset.from_dict(columns)
    mapped = dataset.map(toy_pipeline, features=result_features(dataset.features), new_fingerprint="test")
    for results in toy_pipeline(dataset), toy_pipeline(pd.DataFrame(columns)), mapped:
        assert [result["id"] for result in results] == [5, 3]


def test_events_and_relations_keep_ids(toy_events, toy_erica):
    events = pipeline("event-coreference", model=str(toy_events), device="cpu")
    relations = pipeline("relation-extraction", model=str(toy_erica("document-relations")), device="cpu")
    documents = [toy.fact_story(100) | {"id": "a"}, {"id": 2, "text": "", "entities": []}]
    for results in events(documents, cross_document=True), relations(documents):
        assert [result["id"] for result in results] == ["a", 2]
