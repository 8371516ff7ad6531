from dataclasses import replace

import pytest

from anaphor import Document
from anaphor.training.corpora.relation_records import Fact, with_facts
from anaphor.training.metrics.answers import score_answers
from anaphor.training.metrics.relations import best_threshold, classification_f1, fact_f1, gold_entities, graph_scores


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


def test_a_node_stands_for_the_entity_that_most_of_its_mentions_overlap():
    entities = [[(0, 5), (40, 45)], [(10, 20)], [(22, 25)]]
    nodes = [[(0, 3), (10, 20), (38, 45)], [(10, 25)], [(5, 10)], [(30, 33), (34, 37), (22, 25)]]
    assert gold_entities(nodes, entities) == [0, 1, None, 2]


def test_a_fact_that_is_found_twice_is_right_once():
    document = replace(Document.from_text("Marta Silva met Ravi"), clusters=[[(0, 11)], [(16, 20)]])
    gold = with_facts(document, [Fact(0, 1, "met", "met"), Fact(1, 0, "met", "met")])
    clusters = [{"mentions": [{"start": start, "end": end}]} for start, end in [(0, 5), (6, 11), (12, 15), (16, 20)]]
    relations = [{"head": head, "tail": 3, "relation": "met"} for head in range(3)]
    scores = graph_scores([gold], [{"clusters": clusters, "relations": relations}])
    assert scores == pytest.approx({"F1": 0.4, "precision": 1 / 3, "recall": 0.5})
