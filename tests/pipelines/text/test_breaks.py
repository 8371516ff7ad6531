import random

import pytest

from anaphor import Document
from anaphor.pipelines.text.breaks import find_breaks


def tale(name, things, subject="Then she"):
    """1,300 words."""
    choose = random.Random(0).choice
    things = things.split()
    return "".join(f"{subject} took the {choose(things)} to {name or 'them'} once more.\n\n" for _ in range(140))


FARM = tale("Ingrid", "plough barley cow churn")
SEA = tale("Paulo", "mast anchor cod net")
OWN_FARM = FARM.replace("she", "I")


def breaks_in(*tales):
    """In characters."""
    document = Document.from_text("".join(tales))
    return [document.words[word][0] for word in find_breaks(document)]


def test_another_cast_and_other_words_start_another_work():
    assert breaks_in(FARM, SEA) == [len(FARM)]
    assert breaks_in(OWN_FARM, SEA.replace("she", "I")) == [len(OWN_FARM)]


@pytest.mark.parametrize(
    "tales",
    [
        (FARM, SEA.replace("Paulo", "Ingrid")),  # another scene
        (FARM, SEA, FARM),  # a subplot
        (OWN_FARM, tale("", "mast anchor cod net", "Then I")),  # the narrator travels on alone
        (FARM.lower(), SEA.lower()),  # nothing is known of the casts
        ("",),
    ],
)
def test_one_work_is_not_broken(tales):
    assert breaks_in(*tales) == []
