import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
from transformers import pipeline

from anaphor import AnaphorError
from tests import toy
from tests.results import phrases

TEXT = toy.TEXTS[0]
GERMAN = "Marta lief mit Ravi hin und her, und dann ist sie gegangen."
CHINESE = "张三告诉李四，他明天要去北京。"


def test_a_table_is_read_by_its_rows(toy_pipeline):
    columns = {"stars": [1, 2], "text": toy.TEXTS}
    expected = toy_pipeline(toy.TEXTS)
    frame = pd.DataFrame(columns).assign(mentions=[np.nan, np.array([])])
    for table in frame, frame["text"], pa.table(columns), pa.table(columns)["text"]:
        assert toy_pipeline(table) == expected
    assert frame.apply(toy_pipeline, axis=1).tolist() == toy_pipeline(toy.TEXTS, batch_size=1)
    with pytest.raises(AnaphorError, match=r"its keys are \['body'\]"):
        toy_pipeline(pd.DataFrame({"body": toy.TEXTS}))


@pytest.mark.parametrize("own", [[], ["@ravi"], [{"screen_name": "ravi", "indices": [0, 5]}]])
def test_the_mentions_of_a_post_are_not_ours(toy_pipeline, own):
    assert toy_pipeline({"text": TEXT, "mentions": own}) == toy_pipeline(TEXT)


@pytest.mark.parametrize("kind", [np.array, torch.tensor, lambda spans: list(map(np.array, spans))])
def test_spans_may_be_arrays(toy_pipeline, kind):
    assert phrases(toy_pipeline({"text": TEXT, "mentions": kind([[0, 5], [25, 28]])})) == [["Marta", "her"]]
    assert phrases(toy_pipeline({"text": TEXT, "query": kind([[10, 14]])[0]})) == [["Ravi", "He", "his"]]


def failing():
    yield from toy.TEXTS
    raise OSError("the source broke")


@pytest.mark.parametrize(("source", "error"), [(lambda: iter([*toy.TEXTS, 3]), AnaphorError), (failing, OSError)])
def test_a_bad_item_loses_none_before_it(toy_pipeline, source, error):
    results = toy_pipeline(source())
    assert [next(results)["text"] for _ in toy.TEXTS] == toy.TEXTS
    with pytest.raises(error):
        next(results)


def test_a_text_in_another_language_is_left_alone(toy_pipeline):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        results = toy_pipeline([GERMAN, TEXT, CHINESE, GERMAN, TEXT.lower()], resolve=True, singletons=True)
    assert [result["language"] for result in results] == ["de", "en", "zh", "de", "en"]
    assert [bool(result["clusters"]) for result in results] == [False, True, False, False, True]
    assert (results[0]["resolved_text"], results[0]["replacements"]) == (GERMAN, [])
    assert [str(each.message).split('"')[1] for each in caught] == ["de", "zh"]


@pytest.mark.filterwarnings("error")
def test_a_given_language_overrides_the_guess_and_the_check(toy_pipeline):
    assert toy_pipeline(GERMAN, language="en-GB", singletons=True)["language"] == "en"
    with pytest.warns(UserWarning, match="span-base-multi reads it"):
        as_german = toy_pipeline(TEXT, language="de", resolve=True)
    assert as_german["clusters"] and as_german["resolved_text"] == TEXT
    with pytest.raises(AnaphorError, match="language must be a code"):
        toy_pipeline(TEXT, language="English")


@pytest.mark.filterwarnings("error")
def test_a_model_that_names_no_language_reads_any_but_rewrites_only_english(toy_model):
    coref = pipeline("coreference", model=str(toy_model), device="cpu", runtime="torch")
    coref.model.config.languages = []
    result = coref(GERMAN, resolve=True, min_score=0, singletons=True)
    assert result["clusters"] and (result["language"], result["resolved_text"]) == ("de", GERMAN)


def test_the_other_pipelines_check_the_language_too(toy_events, toy_erica):
    events = pipeline("event-coreference", model=str(toy_events), device="cpu", singletons=True)
    with pytest.warns(UserWarning, match="reads only en"):
        results = events([GERMAN, toy.REPORTS[0]], cross_document=True)
    assert [bool(result["clusters"]) for result in results] == [False, True]
    extract = pipeline("relation-extraction", model=str(toy_erica("document-relations")), device="cpu", threshold=0)
    given = {"text": GERMAN, "entities": np.array([[[0, 5]], [[15, 19]]])}
    with pytest.warns(UserWarning, match="reads only en"):
        assert extract(given)["relations"] == []
    assert extract(given, language="en")["relations"]
