"""The test cases of the CoNLL reference scorer and of coval."""

import json

import pytest

from anaphor.training.metrics import score_files

OUR_NAMES = {"bcub": "b_cubed", "ceafm": "ceaf_m", "ceafe": "ceaf_e"}


@pytest.mark.filterwarnings("ignore:.*the text differs")
@pytest.mark.parametrize(("scorer", "count"), [("conll", 36), ("coval", 34)])
def test_every_expected_value(corpora_dir, scorer, count):
    folder = corpora_dir("scorer_cases") / "scorer_cases" / scorer
    suite = json.loads((folder / "expected.json").read_text(encoding="utf-8"))
    assert len(suite["cases"]) == count
    for case in suite["cases"]:
        scores = score_files(folder / case["key"], folder / case["response"])
        for name, expected in case["expected"].items():
            found = [scores[OUR_NAMES.get(name, name)][part] for part in suite["order"]]
            assert found == pytest.approx(expected, abs=1e-4), (case["id"], name)
