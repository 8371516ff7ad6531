"""Laws that hold for any clusters, and agreement with the metrics' definitions, computed the slow way."""

from itertools import combinations, permutations
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anaphor.training.metrics import score_clusters

quick = settings(max_examples=20, derandomize=True, deadline=None, database=None)


@st.composite
def documents(draw):
    labels = draw(st.dictionaries(st.integers(0, 9), st.integers(0, 3), min_size=1))
    return [{mention for mention in labels if labels[mention] == label} for label in set(labels.values())]


def share(found, possible):
    return found / possible if possible else 0


def links(clusters):
    return {pair for cluster in clusters for pair in combinations(sorted(cluster), 2)}


def non_links(clusters):
    return links([set().union(*clusters)]) - links(clusters)


def best_pairing(key, response, similarity):
    padded = response + [set()] * (len(key) - len(response))
    return max(sum(map(similarity, key, order)) for order in permutations(padded, len(key)))


def recalls_by_definition(key, response):
    own = {mention: cluster for cluster in key for mention in cluster}
    other = {mention: frozenset(cluster) for cluster in response for mention in cluster}
    parts = [{other.get(mention, mention) for mention in cluster} for cluster in key]

    def resolved(cluster):
        if len(cluster) == 1:
            return cluster in response
        return len(links([cluster]) & links(response)) / len(links([cluster]))

    return {
        "mentions": fmean(mention in other for mention in own),
        "muc": share(len(own) - sum(map(len, parts)), len(own) - len(key)),
        "b_cubed": fmean(len(own[each] & other.get(each, set())) / len(own[each]) for each in own),
        "ceaf_m": best_pairing(key, response, lambda a, b: len(a & b)) / len(own),
        "ceaf_e": best_pairing(key, response, lambda a, b: 2 * len(a & b) / (len(a) + len(b))) / len(key),
        "lea": fmean(map(resolved, own.values())),
    }


@quick
@given(documents(), documents())
def test_metrics_follow_their_definitions(key, response):
    scores = score_clusters([key], [response])
    for part, sides in [("recall", (key, response)), ("precision", (response, key))]:
        expected = recalls_by_definition(*sides)
        assert {name: scores[name][part] for name in expected} == pytest.approx(expected)


@quick
@given(documents(), documents())
def test_blanc_follows_its_definition(key, response):
    halves = [(kind(key), kind(response)) for kind in (links, non_links) if kind(key)] or [(set(), set())]
    assert score_clusters([key], [response])["blanc"] == pytest.approx(
        {
            "recall": fmean(share(len(a & b), len(a)) for a, b in halves),
            "precision": fmean(share(len(a & b), len(b)) for a, b in halves),
            "f1": fmean(share(2 * len(a & b), len(a) + len(b)) for a, b in halves),
        }
    )


@quick
@given(documents().filter(links))
def test_a_key_scores_one_against_itself(key):
    scores = score_clusters([key], [key])
    assert scores.pop("conll") == 1
    assert {value for metric in scores.values() for value in metric.values()} == {1}


@quick
@given(documents(), documents())
def test_exchanging_the_sides_exchanges_recall_and_precision(key, response):
    # BLANC is symmetric only if both sides have both kinds of link, which this document ensures.
    both_kinds = ["ab", "c"]
    forward = score_clusters([key, both_kinds], [response, both_kinds])
    backward = score_clusters([response, both_kinds], [key, both_kinds])
    assert forward.pop("conll") == pytest.approx(backward["conll"])
    for name, metric in forward.items():
        assert metric["recall"] == pytest.approx(backward[name]["precision"])


@quick
@given(st.lists(st.tuples(documents(), documents()), min_size=1, max_size=2), st.randoms())
def test_order_does_not_matter(pairs, random):
    def shuffled(items):
        return random.sample(list(items), len(items))

    reordered = [[shuffled([shuffled(each) for each in side]) for side in pair] for pair in shuffled(pairs)]
    before, after = (score_clusters(*zip(*corpus, strict=True)) for corpus in (pairs, reordered))
    for name in before:
        assert after[name] == pytest.approx(before[name])
