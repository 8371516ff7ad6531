"""Who speaks, whatever the links say. See `remembered` for how the texts are marked."""

import pytest

from .test_memory import clusters, phrases


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ana]: [I] left.\n[Bo]: [I|1] saw [you|3].", [[0, 1, 4], [2, 3]]),
        ("[Lena Ortiz]: Hi.\n[Bo]: [Lena|1] is here.\n[Lena]: [I] am.", [[0, 2, 3, 4]]),
        ("[Lena Ortiz]: Hi.\n[Lena Berg]: Hi.\n[Bo]: So [Lena] is here.", []),
        ("[Ana]: Hi.\n[Bo]: Hi.\n[Cy]: [You|1] are late, [Ana].", [[0, 3, 4]]),
        ("[Ana]: Hi.\n[Bo]: Are [you|0] well?\n[Cy]: Yes.", [[2, 3]]),
        ("[Ana]: Hi.\n[Bo]: [You] two are late.", []),
        ("[Ana]: So [he|0] left.\n[Bo]: Yes.", []),
        ("[user]: Hi, [I]'m [Ana].\n[agent]: [I]'m sorry.", [[0, 1, 2], [3, 4]]),
        ("[Ana]: [I]'m [Mum]'s.\n[Bo]: Yes.", [[0, 1]]),
        ("[Ana: I] left.\n[Bo]: So [she|0] did.", []),
        ("From: [Ana]\n[Subject]: Keys\n\n[I] lost them.", []),
    ],
)
def test_a_transcript_says_who_i_and_you_are(marked, expected):
    assert clusters(marked) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("'[I] took the girls' bags,' said [Ana].\n\n'[I|0] did not,' said [Bo].", [[0, 1], [2, 3]]),
        ("‘The girls’ bags are [mine],’ said [Ana].", [[0, 1]]),
        ('"Go," said [Ana].\n\n"No," said [Bo].\n\n"[I|1] insist."', [[0, 2]]),
        ('"Go," said [Ana].\n"No," said [Bo].\n"[I|1] insist."', [[0, 2]]),
        ('"Go," said [Bo].\n\n"No," said [Ana]. "It is late.\n\n"And [I|0] am tired."', [[1, 2]]),
        ('[Mr. Lind] met [Mrs. Berg].\n\n[He|0] frowned. "[I|1] am late."', [[0, 2, 3]]),
        ('[I] met [Ana].\n\n"[I|1] am late," [I|0] said.', [[0, 2, 3]]),
    ],
)
def test_a_quotation_finds_its_speaker(marked, expected):
    assert clusters(marked) == expected


def test_a_narrator_takes_the_name_that_others_use():
    marked = '"Go," [I] said.\n\n"No, [Lind]," said [Mr. Berg].\n\n"Go," [I|0] said.\n\n"Never, [Lind|1]."'
    assert clusters(marked) == [[0, 1, 3, 4]]


def test_a_title_alone_is_its_latest_holder():
    assert clusters("[Colonel Lind] met [Bo]. Then [the Colonel|1] left.") == [[0, 2]]


def test_a_settled_narrator_is_not_drawn_into_a_quotation():
    marked = "[I] sat." + " [I|0] ate." * 8 + ' "[I] won," said [Ana]. [I|9] left.'
    assert clusters(marked) == [[*range(9), 11], [9, 10]]


@pytest.mark.parametrize(
    ("marked", "types", "expected"),
    [
        ('"[We] grew," [Acme] said. "[We|0] fell," [Brix] said.', "oooo", [[0, 1], [2, 3]]),
        ('"[We] grew," said [Ana Lind], who leads [Acme].', "opo", [[0, 2]]),
        ('"[We] married," said [Ana Lind], who leads [Acme].', "ppo", []),
        ('"[We] grew," said [Ana Lind] of [Acme] and [Brix].', "opoo", []),
        ("[Acme] has bought [Brix]. [We] are glad.", "ooo", [[0, 2]]),
        ("[Acme] has bought [Brix]. [We] are glad.", "oop", []),
    ],
)
def test_a_company_says_we(marked, types, expected):
    assert clusters(marked, types=[{"o": "organization", "p": "person"}[each] for each in types]) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("So [Ana] and [Bo] ran. [They] both fell.", [["Ana and Bo", "They"]]),
        ("So [Ana], [Cy], and [Bo] ran. [They all] fell.", [["Ana, Cy, and Bo", "They all"]]),
        ("So [Ana] or [Bo] ran. [They] both fell.", []),
        ("So [Ana] and [Bo] ran. [They] fell.", []),
    ],
)
def test_they_both_are_the_list_before(marked, expected):
    assert phrases(marked, types=["person"] * 3) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ('"Look at [the hut>4]," said Ana. [It|0] fell.', []),
        ('She saw [the hut>2] "Villa Ana" there. [It|0] fell.', []),
        ('She saw [the hut>4] "Villa Ana" there. [It|0] fell.', [['the hut "Villa Ana"', "It"]]),
        ('She saw "[Villa Ana]" there. [It|0] fell.', [["Villa Ana", "It"]]),
    ],
)
def test_no_mention_holds_one_mark_of_a_quotation(marked, expected):
    assert phrases(marked) == expected
