import pytest

from anaphor.training.metrics.answers import score_answers
from anaphor.training.metrics.relations import best_threshold, classification_f1, fact_f1


def test_ign_f1_takes_seen_facts_out_of_precision_only():
    gold, found = {1, 2, 3, 4}, {1, 2, 3, 8, 9}
    assert fact_f1(gold, found) == pytest.approx(2 / 3)
    assert fact_f1(gold, found, seen={1, 4}) == pytest.approx(2 * 0.75 * 0.5 / 1.25)
    assert fact_f1(gold, set()) == 0


def test_the_best_threshold_keeps_ties_together():
    assert best_threshold([(0.9, True), (0.6, True), (0.4, False), (0.1, False)], gold=3) == 0.6
    assert best_threshold([(0.9, True), (0.5, True), *[(0.5, False)] * 5], gold=2) == 0.9
    assert best_threshold([(0.9, False)], gold=1) is None


def test_semevals_f1_merges_directions_and_leaves_other_out():
    gold = ["A(e1,e2)", "A(e2,e1)", "B(e1,e2)", "Other", "Other"]
    found = ["A(e1,e2)", "A(e1,e2)", "B(e1,e2)", "B(e2,e1)", "Other"]
    assert classification_f1(gold, found) == {"macro-F1": pytest.approx((1 / 2 + 2 / 3) / 2)}


def test_tacreds_f1_leaves_no_relation_out():
    gold, found = (
        ["age", "age", "title", "no_relation", "no_relation"],
        ["age", "no_relation", "age", "title", "no_relation"],
    )
    assert classification_f1(gold, found) == {"micro-F1": pytest.approx(1 / 3)}


def test_answers_are_compared_without_case_articles_and_punctuation():
    scores = score_answers([["The red boat", "a key"], ["red red boat"], []], ["Key!", "red coat", "x"])
    assert scores == pytest.approx({"F1": (1 + 0.4) / 3, "exact match": 1 / 3})
