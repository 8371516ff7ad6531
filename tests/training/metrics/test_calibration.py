import numpy as np
import pytest

from anaphor.pipelines.entities.calibration import UNCHANGED, calibrated
from anaphor.pipelines.entities.clusters import ScoredMention
from anaphor.pipelines.text.document import Document
from anaphor.training.metrics.calibration import belonging, calibration_error, fit_score_weights

GOLD = Document("a b c d e", [], [], clusters=[[(0, 1), (2, 3)], [(4, 5), (6, 7)]])


def result(*clusters):
    keys = ("start", "end", "score")
    return {"clusters": [{"mentions": [dict(zip(keys, each, strict=True)) for each in own]} for own in clusters]}


def with_weights(clusters, weights):
    scored = [[ScoredMention((start, end), score) for start, end, score in cluster] for cluster in clusters]
    return [[(*each.words, each.score) for each in cluster] for cluster in calibrated(scored, weights)]


def test_what_belongs():
    merged = result([(0, 1, 1), (2, 3, 1), (4, 5, 1)], [(6, 7, 1)], [(8, 9, 1)])
    assert belonging([GOLD], [merged]).tolist() == [True, True, False, True, False]
    assert belonging([GOLD], [result([(0, 1, 1), (4, 5, 1)])]).tolist() == [False, False]


def test_neutral_weights_change_no_score():
    clusters = [[(0, 1, 0.9), (2, 3, 0.6)], [(4, 5, 0.3)]]
    np.testing.assert_allclose(np.concatenate(with_weights(clusters, UNCHANGED)), np.concatenate(clusters))


def test_fitted_weights_bring_scores_to_the_share_that_is_right():
    clusters = [[(0, 1, 0.99), (2, 3, 0.99)]] * 300 + [[(0, 1, 0.99), (4, 5, 0.99)]] * 200
    documents, results = [GOLD] * 500, list(map(result, clusters))
    assert calibration_error(documents, results) == pytest.approx(0.39)
    fitted = with_weights(clusters, fit_score_weights(documents, results))
    assert [score for _, _, score in fitted[0]] == pytest.approx([0.6, 0.6], abs=0.01)
    assert calibration_error(documents, list(map(result, fitted))) < 0.01
