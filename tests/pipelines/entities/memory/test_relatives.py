"""Who is who among those who share a name. See `remembered` for how the texts are marked."""

import pytest

from anaphor import Document
from anaphor.modeling.batch import WordBounds
from anaphor.pipelines.entities.calibration import calibrated
from anaphor.pipelines.entities.memory.guesses import NO_GUESS
from anaphor.pipelines.entities.memory.offers import offer_of, without_twins

from .test_memory import clusters, phrases, remembered


def test_a_womans_first_name_is_not_taken_for_a_mans():
    marked = "[Mr. Lind] met [Helga Lind|0]."
    assert clusters(marked, leanings=[0, 3.0]) == []
    assert clusters(marked, leanings=[0, 1.0]) == [[0, 1]]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("So [Xo] sat, and [she|0] ate. [Mr. Lind] met [Xo Lind|2].", [[0, 1, 3]]),
        ("[Mr. Lind] sat. So did [my aunt Lind|0].", []),
        ("[Mr. Lind Berg] sat. So did [Colonel Lind]. Then [Lind Berg] met [Colonel Lind|1].", [[0, 2], [1, 3]]),
        # One woman of the name, two, and one beside a man.
        ("[Miss Lind] came. Then [Ana Lind|0] sat, and [she|1] ate.", [[0, 1, 2]]),
        ("[Miss Lind] came. Then [Ana Lind|0] sat, and [she|1] met [Eva Lind]. [She|3] ate.", [[1, 2], [3, 4]]),
        ("[Mrs. Lind] came. Then [Ana Lind|0] sat, and [she|1] met [Bo Lind]. [He|3] ate.", [[0, 1, 2], [3, 4]]),
        # With no link, only a Miss is taken for her, and not if one sentence has both.
        ("[Miss Lind] came. Then [Ana Lind] sat, and [she|1] ate.", [[0, 1, 2]]),
        ("[Mrs. Lind] came. Then [Ana Lind] sat, and [she|1] ate.", [[1, 2]]),
        ("[Miss Lind] met [Ana Lind], and [she|1] ate.", [[1, 2]]),
        # The gender comes too late for the name to be recalled at once.
        ("So [Xo] came. Then [Xo] sat, and [she|1] ate.", [[0, 1, 2]]),
        ("So [Xo] grew. Then [Xo] shrank, and [it|1] closed.", [[1, 2]]),
        ("So [Ana] sat, and [she|0] ate. Then [Lady Ana] left.", [[0, 1]]),
    ],
)
def test_relatives_stay_apart_and_one_person_is_reunited(marked, expected):
    assert clusters(marked) == expected


@pytest.mark.parametrize(("title", "expected"), [("Lady", [[0, 1]]), ("Miss", [[0, 1, 2]])])
def test_a_given_name_takes_no_rank(title, expected):
    marked = f"[Ana Lind] sat, and [she|0] ate. Then [{title} Ana|1] left."
    assert clusters(marked, names={"Ana Lind": []}) == expected


@pytest.mark.parametrize(
    ("missed", "is_added"),
    [
        ("I saw Hope.", True),
        ("I saw another Hope.", False),
        ("I saw Hope Street.", False),
        ("I saw Hope's hat.", False),
        ("Hope is all, so hope.", False),
    ],
)
def test_a_known_name_that_the_model_missed_joins_its_bearer(missed, is_added):
    (found,) = phrases(f"So [Hope] sat, and [she|0] ate. Then [Hope|0] rose, and [Hope|0] left. {missed}")
    assert found.count("Hope") == 3 + is_added


def test_one_span_stands_for_those_around_a_name():
    document = Document.from_text("So Ana, who left, took Bo's hat.")
    spans = {(1, 1): 0.2, (1, 4): 0.9, (7, 7): 0.3, (7, 8): 0.8, (7, 9): 0.9}
    offers = [offer_of(document, row, WordBounds(*words), spans[words], NO_GUESS) for row, words in enumerate(spans)]
    assert [(each.row, each.twins) for each in without_twins(offers)] == [(0, (0, 1)), (3, (2, 3)), (4, ())]


def last_score(marked, **model):
    """With weights that would make every mention all but sure."""
    _, mentions, found = remembered(marked, **model)
    weights = [9, 0, 9, 0, 0, 9, 0, 0]
    return next(each.score for own in calibrated(found, weights) for each in own if each.words == mentions[-1])


def test_the_score_is_low_where_the_entity_is_in_doubt():
    assert last_score("[Mr. Lind] met [Mr. Berg]. [He|0 1] bowed.") > 0.9
    assert last_score("[Mr. Lind] met [Mr. Berg]. [He|0 1] bowed.", scores=(4.0, 3.9)) < 0.55
    assert last_score("[Mrs. Lind] met [a clerk]. [He|0 1] bowed.") < 0.55
    assert 0.55 < last_score("[Mrs. Lind] met [Mr. Berg]. [He|0 1] bowed.") < 0.8
    assert last_score("[Mr. Bo Lind] met [Mr. Cy Berg]. Then [Lind|0] bowed.") > 0.9
    assert last_score("[Mr. Bo Lind] met [Mr. Cy Lind]. Then [Lind|0 1] bowed.", scores=(4.0, 3.9)) < 0.55
