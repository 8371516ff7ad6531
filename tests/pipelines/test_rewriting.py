import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import pipeline

from anaphor import AnaphorError, Document, original_span
from anaphor.pipelines.rewriting import rewrite
from tests import toy
from tests.conftest import SHARED


def resolved(marked):
    """A mention is `[words]` and then its cluster's digit."""
    text, starts, clusters = "", [], {}
    for piece in re.split(r"(\[|\]\d)", marked):
        if piece == "[":
            starts.append(len(text))
        elif piece.startswith("]"):
            clusters.setdefault(piece, []).append((starts.pop(), len(text)))
        else:
            text += piece
    return rewrite(Document.from_text(text), list(map(sorted, clusters.values())))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ines]0 sold [her]0 map.  [She]0 left.\r\n", "Ines sold Ines's map.  Ines left.\r\n"),
        (
            "[Ines]0 came. I told [her]0 the news, and thanked [her]0 warmly.",
            "Ines came. I told Ines the news, and thanked Ines warmly.",
        ),
        ("[The twins]0 hid [their]0 ball. [They]0 ran.", "The twins hid the twins' ball. The twins ran."),
        ("[The children]0 said it was [theirs]0.", "The children said it was the children's."),
        ("[James]0 didn’t see [his]0 dog.", "James didn’t see James’s dog."),
        ("[Omar's]0 tea was cold, so [he]0 helped [himself]0.", "Omar's tea was cold, so Omar helped himself."),
        ("[Ines]0 met [[her]0 aunt]1. [She]1 smiled.", "Ines met Ines's aunt. Ines's aunt smiled."),
        ("[[Her]0 aunt]1 met [Ines]0, and [she]1 smiled.", "Ines's aunt met Ines, and Ines's aunt smiled."),
        ("[A man who lost [his]0 hat]0 ran. [He]0 fell.", "A man who lost the man's hat ran. The man fell."),
        ("[[His]1 friend]0 and [[his]0 rival]1", "His friend's rival's friend and his rival's friend's rival"),
        ("[She]0 lost [her]0 key.", "She lost her key."),
        ("[Ines]0: [I]0 am here. [SHE]0 IS.", "Ines: I am here. INES IS."),
        ("[The\nold mill]0 burned. [It]0 was empty.", "The\nold mill burned. The old mill was empty."),
        ("[Tom, Ann and the cook]0 came. [They]0 left.", "Tom, Ann and the cook came. Tom, Ann and the cook left."),
        ("[A tall, thin man]0 came. [He]0 sat.", "A tall, thin man came. The tall, thin man sat."),
        ("[Ines, a pilot]0, came. [She]0 sat.", "Ines, a pilot, came. Ines sat."),
        ("[Lyon's]0 is full. [It]0 lost [its]0 cook.", "Lyon's is full. Lyon's lost Lyon's cook."),
        ("[An Li]0 came. [She]0 left.", "An Li came. An Li left."),
        ("[Bill]0 paid the bill. Then [he]0 left.", "Bill paid the bill. Then Bill left."),
        ("[The twins]0 say [they]0're late.", "The twins say they're late."),
        ("[Ines]0 hurt [her]0 back. I told [her]0 Bob left.", "Ines hurt her back. I told her Bob left."),
        ("[eBay]0 grew. [It]0 sells.", "eBay grew. eBay sells."),
    ],
)
def test_names_take_the_place_of_pronouns(marked, expected):
    assert resolved(marked)["resolved_text"] == expected


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.data())
def test_all_else_is_unchanged_and_offsets_lead_back(data):
    words = st.sampled_from(["her", "He", "its", "they", "Ines", "'s", "a", "ß", ",", "who", "\n", "."])
    document = Document.from_text(text := " ".join(data.draw(st.lists(words, min_size=1, max_size=12))) + " end")
    count = len(document.words)
    ranges = data.draw(st.lists(st.tuples(st.integers(0, count - 1), st.sampled_from([1, 1, 2, 4]))))
    spans = list(dict.fromkeys(document.character_span((start, min(count, start + size))) for start, size in ranges))
    result = rewrite(document, [sorted(each) for each in (spans[::2], spans[1::2]) if each])
    inserted = {
        offset: (each["start"], each["end"])
        for each in result["replacements"]
        for offset in range(each["resolved_start"], each["resolved_end"])
    }
    back = [original_span(result, offset, offset + 1) for offset in range(len(result["resolved_text"]))]
    for offset, span in enumerate(back):
        assert span == inserted[offset] if offset in inserted else text[slice(*span)] == result["resolved_text"][offset]
    assert "".join(text[start:end] for start, end in dict.fromkeys(back)) == text


def test_the_option(toy_pipeline):
    unresolved = toy_pipeline(toy.TEXTS[0])
    assert "resolved_text" not in unresolved
    with pytest.raises(AnaphorError, match="resolve=True"):
        original_span(unresolved, 0, 5)
    expected = "Marta met Ravi. Marta lost Marta’s key. Ravi didn’t find Ravi’s boat."
    assert [each["resolved_text"] for each in toy_pipeline([toy.TEXTS[0], ""], resolve=True)] == [expected, ""]


@pytest.mark.skipif(not SHARED.is_dir(), reason="cases.json is absent")
def test_the_shared_cases_with_the_default_model():
    cases = json.loads((SHARED / "cases.json").read_text(encoding="utf-8"))["resolved"]
    results = pipeline("coreference", device="cpu", resolve=True)([case["text"] for case in cases])
    assert [result["resolved_text"] for result in results] == [case["resolved"] for case in cases]
