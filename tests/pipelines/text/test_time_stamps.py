import pytest

from anaphor.pipelines.text.document import Document
from anaphor.pipelines.text.prose import Prose
from anaphor.pipelines.text.turns import turns_of

SRT = "1\n00:00:01,000 --> 00:00:02,000\nThe old\n\n2\n00:00:02,000 --> 00:00:03,000\n{\\an8}<i>man</i> left.\n"
WEBVTT = """WEBVTT
Kind: captions

NOTE by Cy

first
00:01.000 --> 00:02.000 align:start
<v Ana Lind>I <00:01.500><c>lost</c></v>

00:02.000 --> 00:03.000
<v Ana Lind>it.</v>

00:03.000 --> 00:04.000
<v.loud Bo>No.
"""
MEETING = ["Ana Lind : I lost it .", "Bo : No ."]


def sentences(document):
    return [" ".join(document.forms[first:end]) for first, end in document.sentence_ranges]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (SRT, ["The old man left ."]),
        ("\ufeff" + SRT, ["The old man left ."]),
        (WEBVTT, MEETING),
        ("WEBVTT\n\n1\n0:01.0 --> 0:02.0\nAna Lind: I lost it.\n\n2\n0:02.0 --> 0:03.0\nBo: No.", MEETING),
        ("Ana Lind  0:05\nI lost it.\n\nBo  1:00:12\nNo.", MEETING),
        ("Ana Lind (00:05):\nI lost it.\n\nBo (00:12):\nNo.", MEETING),
        ("[00:05] Ana Lind: I lost it.\n[00:12] Bo: No.", MEETING),
        ("Ana Lind (9:14 pm): I lost it.\nBo (9:15 pm): No.", MEETING),
        ("0:01\nThe old\n0:03\nman left.", ["The old man left ."]),
    ],
)
def test_the_model_reads_no_stamps(text, wanted, line_end):
    prose = Prose.of(Document.from_text(text.replace("\n", line_end)))
    assert sentences(prose.in_place) == wanted
    speakers = [prose.in_place.text[slice(*turn.label)] for turn in turns_of(prose.in_place)]
    assert speakers == (["Ana Lind", "Bo"] if wanted == MEETING else [])


@pytest.mark.parametrize(
    "text", ["Lunch 12:30\nTalk 13:00\nTea 15:00\nAll are free.", "We met at 9:30.\nShe left at 10:00."]
)
def test_other_times_stay(text):
    document = Document.from_text(text)
    assert Prose.of(document).in_place.forms == document.forms
