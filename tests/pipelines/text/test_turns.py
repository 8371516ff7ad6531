import pytest

from anaphor.pipelines.text.document import Document
from anaphor.pipelines.text.turns import speakers_of


def speakers(text):
    return speakers_of(Document.from_text(text))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Ana: I left. You stayed.\nBo Li: I did.", ["ana", "ana", "bo li"]),
        ("\ufeffana: hi\r\nbo: hi\r\nANA: bye", ["ana", "bo", "ana"]),
        ("[09:14] Ana: hi\n[09:15] Bo: hi", ["ana", "bo"]),
        ("Notes\n\nAna (9:14 pm): hi\nBo (9:15 pm): hi", ["", "ana", "bo"]),
        ("Warning: it is hot.", []),
        ("She said this: go.\nHe said that: stay.", []),
    ],
)
def test_turns_give_each_sentence_its_speaker(text, wanted):
    assert speakers(text) == wanted


@pytest.mark.parametrize(
    ("text", "openings"),
    [
        ("Tools\nThe hammer is heavy and it is old", ["Tools", "The"]),
        ("# Tools\nthe hammer\n- a nail\n- a screw", ["#", "the", "-", "-"]),
        ("Steps:\n1. Cut it.\n2. Fold it.", ["Steps", "1", "2"]),
        ("A line that was wrapped just before\nMarta came in", ["A"]),
    ],
)
def test_headings_and_list_items_are_sentences(text, openings):
    document = Document.from_text(text)
    assert [document.forms[first] for first in document.sentence_starts] == openings
