"""Worked examples. A cluster is written as a string, with one letter for each mention."""

import json
from math import comb

import pytest

from anaphor.configuration.errors import AnaphorError
from anaphor.training.metrics import format_scores, score_clusters

KEY, RESPONSE = ["abcd", "ef", "g"], ["abc", "dex", "g", "y"]


def score(recall, precision):
    f1 = 2 * recall * precision / (recall + precision)
    return pytest.approx({"recall": recall, "precision": precision, "f1": f1})


@pytest.mark.parametrize(
    ("metric", "recall", "precision"),
    [
        ("mentions", 6 / 7, 6 / 8),
        ("muc", 2 / (3 + 1), 2 / (2 + 2)),
        ("b_cubed", (9 / 4 + 1 / 4 + 1 / 2 + 1) / 7, (9 / 3 + 1 / 3 + 1 / 3 + 1) / 8),
        ("ceaf_m", (3 + 1 + 1) / 7, (3 + 1 + 1) / 8),
        ("ceaf_e", (6 / 7 + 2 / 5 + 1) / 3, (6 / 7 + 2 / 5 + 1) / 4),
        ("lea", (4 * 3 / 6 + 0 + 1) / 7, (3 + 0 + 1 + 0) / 8),
    ],
)
def test_worked_example(metric, recall, precision):
    assert score_clusters([KEY], [RESPONSE])[metric] == score(recall, precision)


def test_blanc_averages_the_two_f1s():
    # Links: 7 in the key, 6 in the response, 3 in both. Non-links: 14, 22 and 8.
    assert score_clusters([KEY], [RESPONSE])["blanc"] == pytest.approx(
        {"recall": (3 / 7 + 8 / 14) / 2, "precision": (3 / 6 + 8 / 22) / 2, "f1": (6 / 13 + 16 / 36) / 2}
    )


@pytest.mark.parametrize(
    ("key", "response", "expected"),
    [(["abc"], ["ab", "c"], score(1 / 3, 1)), (["a", "b", "c"], ["ab", "c"], score(2 / 3, 1))],
)
def test_blanc_leaves_out_a_kind_of_link_that_the_key_lacks(key, response, expected):
    assert score_clusters([key], [response])["blanc"] == expected


def test_ceaf_is_not_greedy():
    # Taking the largest overlap, abc, would leave nothing; de and fg make four.
    assert score_clusters([["abcde", "fg"]], [["abcfg", "de"]])["ceaf_m"] == score(4 / 7, 4 / 7)


def test_counts_are_summed_over_documents():
    scores = score_clusters([["abcde"], ["a", "b"]], [["abcde"], ["ab"]])
    assert scores["muc"] == score(4 / 4, 4 / 5)
    assert scores["blanc"]["recall"] == (10 / 10 + 0 / 1) / 2


def test_singletons_are_dropped_from_both_sides():
    without = score_clusters([KEY[:2]], [RESPONSE[:2]])
    assert score_clusters([KEY], [RESPONSE], singletons=False) == without
    assert score_clusters([["a", *KEY]], [["ay", "zz"]], singletons=False)["mentions"] == score(1 / 6, 1 / 2)


def test_a_repeated_mention_stays_in_its_first_cluster():
    expected = score_clusters([KEY], [RESPONSE])
    assert score_clusters([KEY], [["abca", "dexb", "g", "yx", "c"]]) == expected
    assert score_clusters([["abcdd", "efa", "g", ""]], [RESPONSE]) == expected


def test_lists_and_tuples_are_the_same_mention():
    assert score_clusters([[[(0, 1), (4, 6)]]], [[[[4, 6], [0, 1]]]])["conll"] == 1


@pytest.mark.parametrize(("keys", "responses"), [([], []), ([[]], [[]]), ([KEY], [[]]), ([[]], [KEY])])
def test_nothing_to_compare_scores_zero(keys, responses):
    scores = score_clusters(keys, responses)
    assert scores.pop("conll") == 0
    assert {value for metric in scores.values() for value in metric.values()} == {0}


def test_unequal_numbers_of_documents_are_refused():
    with pytest.raises(AnaphorError, match="number of documents: 2 and 1"):
        score_clusters([KEY, KEY], [RESPONSE])


def test_scores_are_plain_json():
    scores = score_clusters([KEY], [RESPONSE])
    assert repr(json.loads(json.dumps(scores))) == repr(scores)


def test_a_book_whose_clusters_all_overlap_in_one_chain():
    size = 20_000
    key = [[2 * index, 2 * index + 1] for index in range(size)]
    response = [[2 * index + 1, 2 * index + 2] for index in range(size)]
    scores = score_clusters([key], [response])
    assert scores["ceaf_e"] == score(1 / 2, 1 / 2)
    non_links = (comb(2 * size - 1, 2) - 2 * (size - 1)) / (comb(2 * size, 2) - size)
    assert scores["blanc"] == score(non_links / 2, non_links / 2)


def test_table():
    lines = format_scores(score_clusters([KEY], [RESPONSE])).splitlines()
    assert lines[0].split() == ["Recall", "Precision", "F1"]
    assert lines[1].split() == ["Mentions", "85.71", "75.00", "80.00"]
    assert lines[-1].split() == ["CoNLL", "57.41"]  # (50 + 57.73 + 64.49) / 3
    assert len({len(line) for line in lines}) == 1
