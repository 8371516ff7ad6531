import pytest

from anaphor.pipelines.formats.records import document_from_record
from anaphor.training.metrics.errors import analyse_errors, format_errors

TEXT = "Marta met Ravi. She had the key. Rain fell. He lost it."
MARTA, RAVI, SHE, KEY, RAIN, HE, IT = (0, 5), (10, 14), (16, 19), (24, 31), (33, 37), (44, 46), (52, 54)
GOLD = [[MARTA, SHE], [RAVI, HE], [KEY, IT]]


def analysis(predicted, gold=GOLD, singletons=False, name="GUM_news_rain"):
    clusters = [list(map(list, cluster)) for cluster in gold]
    return analyse_errors(
        [document_from_record({"id": name, "text": TEXT, "clusters": clusters})], [predicted], singletons
    )


def counts(found):
    return [errors["count"] for errors in found["errors"].values()]


def test_right_clusters_have_no_error():
    found = analysis(GOLD)
    assert found["genres"] == {"news": 1} and counts(found) == [0, 0, 0, 0]
    assert {name: score["f1"] for name, score in found["links_by_sentences"].items()} == {"1": 1, "2-3": 1}


def test_each_kind_of_error_is_counted_and_shown():
    found = analysis([[MARTA, SHE, HE], [RAVI, RAIN]])
    assert counts(found) == [2, 1, 1, 1]
    assert found["errors"]["spurious_mentions"]["examples"] == [
        "GUM_news_rain: ta met Ravi. She had the key. [Rain] fell. He lost it."
    ]
    (merged,) = found["errors"]["merged_entities"]["examples"]
    assert "[Marta]" in merged and "[He]" in merged
    recalls = {kind: score["recall"] for kind, score in found["mentions_by_kind"].items()}
    assert recalls == {"name": 1, "noun phrase": 0, "pronoun": pytest.approx(2 / 3)}
    assert found["links_by_kind"]["pronoun"] == pytest.approx({"recall": 1 / 3, "precision": 1 / 2, "f1": 0.4})
    assert [score["recall"] for score in found["links_by_sentences"].values()] == [1, 0]
    assert "Missed mentions: 2\n  GUM_news_rain: " in format_errors(found)


def test_singletons_and_repeats_follow_the_scorer():
    gold = [*GOLD, [RAIN], [SHE]]
    assert counts(analysis(GOLD, gold)) == [0, 0, 0, 0]
    assert counts(analysis(GOLD, gold, singletons=True)) == [1, 0, 0, 0]


@pytest.mark.parametrize(("name", "genres"), [("bc/cnn/00/cnn_0001", ["bc"]), ("notes", [])])
def test_a_genre_comes_from_the_id(name, genres):
    assert list(analysis(GOLD, name=name)["genres"]) == genres
