import subprocess
import sys

import evaluate
import pytest

from anaphor.training.metrics import EVALUATE_METRIC, score_clusters

REFERENCES = [[], [[[0, 5], [11, 14], [20, 23]], [[11, 18]]], [[[0, 1], [2, 3]]]]
PREDICTIONS = [[], [[(0, 5), (11, 14)], [(11, 18)]], []]
EXPECTED = score_clusters(REFERENCES, PREDICTIONS)


@pytest.fixture
def metric(tmp_path):
    return evaluate.load(EVALUATE_METRIC, cache_dir=str(tmp_path))


@pytest.mark.parametrize("singletons", [True, False])
def test_gives_the_scorers_numbers(metric, singletons):
    scores = metric.compute(predictions=PREDICTIONS, references=REFERENCES, singletons=singletons)
    assert scores == score_clusters(REFERENCES, PREDICTIONS, singletons=singletons)


def test_documents_can_be_added_in_turn(metric):
    metric.add_batch(predictions=PREDICTIONS[:1], references=REFERENCES[:1])
    metric.add(prediction=PREDICTIONS[1], reference=REFERENCES[1])
    metric.add_batch(predictions=PREDICTIONS[2:], references=REFERENCES[2:])
    assert metric.compute() == EXPECTED


def test_takes_pipeline_results_and_dataset_rows(metric):
    results = [
        {"clusters": [{"mentions": [{"start": start, "end": end} for start, end in each]} for each in clusters]}
        for clusters in PREDICTIONS
    ]
    rows = [{"clusters": clusters} for clusters in REFERENCES]
    assert metric.compute(predictions=results, references=rows) == EXPECTED


def test_unequal_numbers_of_documents_are_refused(metric):
    with pytest.raises(ValueError, match="Mismatch in the number"):
        metric.compute(predictions=PREDICTIONS[:2], references=REFERENCES)


def test_the_scorer_does_not_import_evaluate():
    code = "import sys, anaphor.training.metrics; print('evaluate' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_predictions_beside_the_gold_clusters_are_the_ones_scored(metric):
    rows = [
        {"clusters": gold, "predicted_clusters": found} for gold, found in zip(REFERENCES, PREDICTIONS, strict=True)
    ]
    assert metric.compute(predictions=rows, references=rows) == EXPECTED
