from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anaphor import Document


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("I’m sure Tomas’s dog didn't.", "I ’m sure Tomas ’s dog did n't ."),
        ("O'Brien joined AT&T's board", "O'Brien joined AT&T 's board"),
        ("the farmers' well-known crops", "the farmers ' well - known crops"),
        ("Dr. J. Okafor paid $1,200.50 in the U.S.", "Dr. J. Okafor paid $ 1,200.50 in the U.S."),
        (
            "See https://example.org/a?b=1, or ask ana@example.org.",
            "See https://example.org/a?b=1 , or ask ana@example.org .",
        ),
        ("\ufeffZoe\u0308\u00a0👩\u200d🚀\u200b\r\nleft", "Zoe\u0308 👩\u200d🚀 left"),
        ("他很好。", "他 很 好 。"),
    ],
)
def test_words(text, words):
    assert Document.from_text(text).forms == words.split(" ")


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mrs. Okafor came.", "She sat."],
        ['"Go!" she said.', '"Now."', "He went."],
        ["A line that is\r\nhard-wrapped.", "Next."],
        ["Title\r\n\r", "Body."],
        ["it rained.", "we left."],
        ["So did I.", "Then she left."],
        ["Jerome (d. 420) was No. 1 then.", "No.", "Take plan b.", "3 left."],
        ["It fell.[3][note 2]", 'She said "no."[citation needed]', "[Laughter] Fine."],
    ],
)
def test_sentences(sentences):
    document = Document.from_text("\n".join(sentences))
    found = [document.text[slice(*document.character_span(words))] for words in document.sentence_ranges]
    assert found == [sentence.strip() for sentence in sentences]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text() | st.text("aB.'’ nt\"\r\n-1"))
def test_words_are_in_order_and_lose_no_letter(text):
    document = Document.from_text(text)
    assert all(start < end for start, end in document.words)
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(document.words))
    assert [*filter(str.isalnum, "".join(document.forms))] == [*filter(str.isalnum, text)]
    assert [index for words in document.sentence_ranges for index in range(*words)] == [*range(len(document.words))]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ('"Go" he said "now"', "11100222"),
        ("“ a ‘ b ’ ” c", "1111110"),
        ('5" of rain', "0000"),
        ('"never closed\n\nnext', "1110"),
    ],
)
def test_quotations(text, numbers):
    assert "".join(map(str, Document.from_text(text).quotation_numbers)) == numbers
