import pytest

from anaphor.training.tasks.thresholds import set_best_value


def test_the_first_of_the_best_on_average_is_left():
    corpora = [{0.1: 9, 0.2: 6, 0.3: 4, 0.4: 0}, {0.1: 0, 0.2: 4, 0.3: 6, 0.4: 9}]
    values = []
    set_best_value(values.append, [0.1, 0.2, 0.3, 0.4], lambda scores: scores[values[-1]], corpora)
    assert values[-1] == 0.2


def test_without_corpora_the_setting_stays():
    values = []
    set_best_value(values.append, [0.1], float, [])
    assert values == []


@pytest.mark.parametrize(("peak", "found"), [(2.1, 2.0), (-1.4, -1.5), (9, 3.5), (0.4, 0.5)])
def test_the_search_goes_on_past_an_edge_but_within_its_limits(peak, found):
    values = []
    set_best_value(values.append, [0, -0.5, 0.5], lambda _: -abs(values[-1] - peak), [None], (-4, 4))
    assert values[-1] == found
