"""Chunks over clusters that are given, so that no model's links count."""

import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anaphor import AnaphorError
from anaphor.pipelines.entities.chunks.spans import chunk_spans
from anaphor.pipelines.entities.chunks.standalone import chunks_in
from anaphor.pipelines.entities.evidence import Evidence
from anaphor.pipelines.entities.results import Prediction, build_result
from anaphor.pipelines.entities.rewriting.link_paths import antecedents_in
from anaphor.pipelines.entities.rewriting.replacements import ReplacementFinder
from anaphor.pipelines.entities.titles import with_title
from anaphor.pipelines.languages.word_tags import Tag, WordTags
from anaphor.pipelines.text.requests import parse_request
from tests import toy
from tests.results import phrases

TAGS = {
    Tag.NOUN: "aunt band brain capital city committee company council firm library package project safety year",
    Tag.PLURAL_NOUN: "ships islands",
    Tag.PLURAL_NAME: "Otters Azores",
    Tag.POSSESSIVE: "her",
}


def tags_of(forms):
    listed = {form: tag for tag, own in TAGS.items() for form in own.split()}
    tags = [listed.get(form, Tag.NAME if form[0].isupper() else Tag.OTHER) for form in forms]
    return WordTags(list(Tag), np.array([[tag == each for each in Tag] for tag in tags], dtype=float))


def result_for(marked):
    """A mention is `⟨words⟩`, with its cluster's digit after it unless that is 0. The last `¦` starts the chunk."""
    text, starts, clusters, cut = "", [], {}, 0
    for piece in re.split(r"(⟨|⟩\d?|¦)", marked):
        if piece == "⟨":
            starts.append(len(text))
        elif piece.startswith("⟩"):
            clusters.setdefault(piece, []).append((starts.pop(), len(text), 1.0))
        elif piece == "¦":
            cut = len(text)
        else:
            text += piece
    request = parse_request({"text": text, "chunks": [[cut, len(text)]]}, 0)
    prediction = with_title(request, Prediction(list(clusters.values())), singletons=False)
    result = build_result(request, prediction)
    finder = ReplacementFinder(request.prose, tags_of(request.prose.clean.forms))
    return result | {"chunks": chunks_in(result, request, prediction, request.chunks, finder)}


def last_chunk(marked):
    return result_for(marked)["chunks"][0]["resolved_text"]


def resolved_texts(result):
    return [chunk["resolved_text"] for chunk in result["chunks"]]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("⟨Norvik⟩ grew. ¦⟨It⟩ sold ⟨its⟩ ships. ⟨It⟩ shrank.", "Norvik sold its ships. It shrank."),
        ("⟨Norvik⟩ grew. ¦⟨The company⟩ sold ⟨its⟩ ships.", "Norvik sold its ships."),
        ("⟨Norvik⟩ grew. ¦We like ⟨this firm's⟩ ships.", "We like Norvik's ships."),
        ("⟨Norvik⟩ grew. ¦We like ⟨the firm⟩'s ships.", "We like Norvik's ships."),
        ("⟨Norvik⟩ grew. ¦Then ⟨the Company⟩ shrank.", "Then Norvik shrank."),
        ("⟨Norvik⟩ grew. ¦⟨The Danish firm⟩ shrank.", "The Danish firm (Norvik) shrank."),
        ("⟨Norvik⟩ grew. ¦Is ⟨the company⟩ old?", "Is Norvik old?"),
        ("We saw ⟨the Azores⟩. ¦⟨These islands⟩ are green.", "The Azores are green."),
        ("⟨The Otters⟩ sang. ¦We met ⟨the band⟩.", "We met the Otters."),
        ("We like ⟨UK⟩ law and ⟨the UK⟩. ¦We left ⟨it⟩.", "We left the UK."),
        ("I bought ⟨a Fenix 8⟩. ¦How do I reset ⟨it⟩?", "How do I reset the Fenix 8?"),
        ("⟨A safety committee⟩ met. ¦⟨The committee⟩ voted.", "The safety committee voted."),
        ("⟨Ana⟩ met ⟨Bo⟩1. ¦⟨She⟩ thanked ⟨him⟩1, and ⟨he⟩1 left.", "Ana thanked Bo, and he left."),
        ("⟨Ana⟩ met ⟨⟨her⟩ aunt⟩1. ¦⟨She⟩1 smiled.", "Ana's aunt smiled."),
        ("⟨Ana⟩ came. ¦“⟨I⟩ am cold,” ⟨she⟩ said.", "“I am cold,” Ana said."),
        ("⟨The Otters⟩ sang. ¦⟨They⟩'re on ⟨their⟩ bus. ⟨They⟩ left.", "They're on their bus. The Otters left."),
        ("⟨Leeds⟩ grew. ¦Leeds United is ⟨the city's⟩ pride.", "Leeds United is Leeds's pride."),
    ],
)
def test_the_first_reference_is_spelled_out(marked, expected):
    assert last_chunk(marked) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "⟨Norvik⟩ grew. ¦When ⟨it⟩ shrank, ⟨Norvik⟩ sold ships.",
        "⟨Norvik⟩ grew. ¦When ⟨it⟩ shrank, Norvik sold ships.",
        "⟨Oslo⟩ grew. ¦That is ⟨the capital⟩ now.",
        "⟨Oslo⟩ grew. ¦We saw ⟨the city⟩ council.",
        "⟨Oslo⟩ grew. ¦We saw ⟨the city⟩ of light.",
        "⟨Oslo⟩ grew. ¦We saw ⟨the [city⟩](a.html) then.",
        "⟨Norvik⟩ grew. ¦⟨A company⟩ shrank.",
        "⟨Norvik⟩ grew. ¦⟨The ships⟩ sank.",
        "⟨The Otters⟩ sang. ¦⟨The band⟩ was loud.",
        "⟨Christmas⟩ came. ¦We left ⟨that year⟩.",
        "We saw ⟨the Ming Council⟩. ¦We left ⟨the Ming council⟩.",
        "⟨The brain⟩ grows. ⟨The working brain⟩ rests. ¦⟨The brain⟩ ages.",
        "⟨An even bigger firm⟩ grew. ¦⟨The firm⟩ shrank.",
        "We met ⟨her aunt⟩. ¦⟨She⟩ smiled.",
        "Read on.\n\n## ⟨Quick Start⟩\n\n¦Get ⟨the library⟩ now.",
    ],
)
def test_a_chunk_stays_if_it_has_the_name_or_would_get_worse(marked):
    assert last_chunk(marked) == re.sub(r"⟨|⟩\d?", "", marked.partition("¦")[2])


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("# Falcon\n\n¦It is a parser.", "Falcon is a parser."),
        ("Falcon\r\n======\r\n\r\n¦It parses logs.", "Falcon parses logs."),
        ("======\nFalcon\n======\n\n¦This library is small.", "Falcon is small."),
        ("<h1>Falcon</h1><p>¦It is a parser.</p>", "Falcon is a parser.</p>"),
        ("# 🦅 `log_falcon`: fast logs\n\n¦This package is small.", "log_falcon is small."),
        ("# log-falcon v2\n\nA parser for Python. ¦It reads logs.", "log-falcon reads logs."),
        ("# Falcon\n\nUse pip.\n\n## Bugs\n\n¦Read the project's notes.", "Read Falcon's notes."),
        ("# Falcon\n\n⟨This library⟩ is small. ¦We like ⟨it⟩.", "We like Falcon."),
        ("# Falcon\n\nUse pip and ⟨Osprey⟩. ¦⟨This library⟩ is old.", "Osprey is old."),
    ],
)
def test_a_title_is_a_mention(marked, expected):
    assert last_chunk(marked) == expected


@pytest.mark.parametrize(
    "marked",
    [
        "# Installation\n\n¦It is a matter of minutes.",
        "# Choosing Parsers\n\n¦This library is small.",
        "# Falcon\n\n¦It is a good idea to rest.",
        "# Falcon\n\n¦It seems that we won.",
        "# Springfield\n\nWe walked. ¦This library was built in 1900.",
        "# Falcon\n\nUse pip. ¦This package manager is small.",
        "# Falcon\n\nIt lists pip's packages. ¦Then the package is built.",
        "# Marta Lind\n\nAn installation opened in 2003. ¦The library was closed for it.",
        "# Elm Zoo\n\nPip helped to install a python. ¦The project was late.",
        "# Marta Lind\n\nShe writes Python. ¦The library was closed.",
        "# ⟨Marta Lind⟩\n\nIn 2003 ⟨she⟩ wrote Python. ¦The library was closed.",
        "We made a parser.\n\n## Speed\n\n¦It is a fast one.",
    ],
)
def test_other_headings_are_left_to_the_model(marked):
    assert last_chunk(marked) == marked.partition("¦")[2]


@pytest.mark.parametrize(
    ("name", "kind", "size"), [("Bo Ek", "person", 2), ("Bo Ek", "object", 3), ("Alice", "person", 3)]
)
def test_a_person_is_no_title(name, kind, size):
    request = parse_request(f"# {name}\n\n{name} writes Python. The library was closed.", 0)
    prediction = with_title(request, Prediction([[(2, 7, 1.0), (9, 14, 1.0)]], types=[kind]), singletons=False)
    assert list(map(len, prediction.clusters)) == [size]


@pytest.mark.parametrize("heading", ["Requests", "⟨Requests⟩", "requests", "⟨requests⟩"])
def test_an_ordinary_word_does_not_join_the_title(heading):
    result = result_for(f"# {heading}\n\nThis library sends ⟨requests⟩ over HTTP. ⟨They⟩ are retried twice. Use pip.")
    assert phrases(result) == [[heading.strip("⟨⟩"), "This library"], ["requests", "They"]]


@pytest.mark.parametrize(("title", "use"), [("NumPy", "numpy"), ("falcon", "Falcon"), ("falcon", "falcon")])
def test_a_name_joins_the_title_in_any_case(title, use):
    result = result_for(f"# {title}\n\nThis library is small. We like ⟨{use}⟩, as ⟨it⟩ is fast.")
    assert phrases(result) == [[title, "This library", use, "it"]]


def test_only_the_links_of_the_very_mentions_are_replaced():
    links = np.array([[6, 6, 1, 1], [6, 7, 3, 4], [7, 7, 2, 2], [70_000, 70_001, 3, 4]], dtype=np.int32)
    evidence = Evidence(links, np.full(4, 0.5), np.zeros((0, 0))).relinked([(6, 8), (70_000, 70_002)], (0, 1), 0.9)
    assert evidence.links.tolist() == [[6, 6, 1, 1], [6, 7, 0, 0], [7, 7, 2, 2], [70_000, 70_001, 0, 0]]


def test_a_title_takes_over_a_reference_with_its_links():
    text = "# falcon\n\nSee the docs. This library needs pip."
    request = parse_request(text, 0)
    wrong = Evidence(np.array([[6, 7, 3, 4]]), np.array([0.8]), np.zeros((0, 0)))
    prediction = with_title(request, Prediction([[(14, 22, 1.0), (24, 36, 0.8)]], evidence=wrong), singletons=False)
    result = build_result(request, prediction)
    assert phrases(result) == [["falcon", "This library"]]
    assert result["clusters"][0]["names"] == ["falcon"]
    assert antecedents_in(prediction.evidence) == {(6, 8): [((0, 1), 0.9)]}


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("Ana: Hello.\nBo: Hi.\nAna: I came. ¦I saw you.", "Ana: I saw you."),
        ("Ana: Hello.\nBo: Hi.\n¦Ana: I came.", "Ana: I came."),
        ("Ana: Hello. ¦I came.\nBo: Hi.\nAna: Bye.", "Ana: I came.\nBo: Hi.\nAna: Bye."),
        ("⟨Ana⟩: Hello. ¦I am ⟨Ana⟩.\nBo: Hi.", "I am Ana.\nBo: Hi."),
        ("user: Hello.\nSpeaker 2: Hi. ¦I came.", "I came."),
        ("Text: Ana\nPhoto: Bo\nWords: Cy\n¦The rain went on.", "The rain went on."),
        ("# Flags\n\n`-a`: all.\n\n`-b`: brief. ¦Use one.", "Use one."),
        ("# Types\n\nSize: 4.\n\n## Long\n\nSize: 8. ¦Use one.", "Use one."),
    ],
)
def test_a_chunk_opens_with_the_speaker_that_it_lacks(marked, expected):
    assert last_chunk(marked) == expected


def test_a_chunk_within_a_quotation_opens_with_its_speaker():
    request = parse_request("“I am late. It rains. We must go,” said Ana.", 0)
    prediction = Prediction([], speakers={(0, 13): (40, 43, 0.5)})
    chunks = chunks_in(build_result(request, prediction), request, prediction, chunk_spans(request, "sentences"), None)
    assert resolved_texts({"chunks": chunks}) == ["Ana: “I am late.", "It rains.", "We must go,” said Ana."]


def test_sentences_keep_their_markup_whole_and_leave_code_out():
    text = "# Falcon\n\n**Falcon** reads [logs.](a.html) <b>Try</b> `it`\n\n```py\n>>> x = 1\n```\n\n## Use"
    spans = chunk_spans(parse_request(text, 0), "sentences")
    assert [text[start:end] for start, end in spans] == [
        "Falcon",
        "**Falcon** reads [logs.](a.html)",
        "<b>Try</b> `it`",
        "Use",
    ]


def test_the_pipeline_gives_sentences_or_the_callers_chunks(toy_pipeline):
    text = toy.TEXTS[0]
    result = toy_pipeline(text, chunks="sentences")
    assert resolved_texts(result) == ["Marta met Ravi.", "Marta lost her key.", "Ravi didn’t find his boat."]
    assert [chunk["entities"] for chunk in result["chunks"]] == [[0, 1], [0], [1]]
    assert result == toy_pipeline(text) | {"chunks": result["chunks"]} == toy_pipeline(result)
    own = toy_pipeline({"text": text, "chunks": np.array([[16, 36], [0, 19], [5, 5], [17, 28]])}, chunks="sentences")
    assert resolved_texts(own) == ["Marta lost her key. Ravi", "Marta met Ravi. She", "", "he lost her"]
    assert toy_pipeline({"text": text, "chunks": []})["chunks"] == toy_pipeline("", chunks="sentences")["chunks"] == []
    assert "chunks" not in toy_pipeline({"text": text, "chunks": [{"timestamp": (0.0, 1.5), "text": "Marta"}]})


def test_each_message_is_a_chunk(toy_pipeline):
    messages = [
        {"role": "user", "name": "Kim", "content": "The rain went on."},
        {"role": "assistant", "content": None},
        {"role": "user", "content": "The rain went on."},
    ]
    result = toy_pipeline({"messages": messages})
    assert resolved_texts(result) == ["Kim: The rain went on.", "", "The rain went on."]
    assert [result["text"][each["start"] : each["end"]] for each in result["chunks"]] == [
        message["content"] or "" for message in messages
    ]


def test_given_speakers_open_each_of_their_turns(toy_pipeline):
    document = {"sentences": [["Rain", "."], ["Yes", "."]], "speakers": ["Kim", "Jo"], "chunks": [[0, 12]]}
    assert resolved_texts(toy_pipeline(document)) == ["Kim: Rain . Jo: Yes ."]


def test_a_text_in_another_language_keeps_its_chunks(toy_pipeline):
    result = toy_pipeline("Marta kam. Sie ging.", chunks="sentences", language="de")
    assert resolved_texts(result) == ["Marta kam.", "Sie ging."]


@pytest.mark.parametrize("chunks", ["sentences", ["Marta"], [[3, 1]], [[0, 99]], [[0.0, 2.0]], [0, 2]])
def test_bad_chunks_are_refused(toy_pipeline, chunks):
    with pytest.raises(AnaphorError, match=r"document 0: .*chunk"):
        toy_pipeline({"text": "Marta left.", "chunks": chunks})


@pytest.mark.parametrize("chunks", ["words", True, [[0, 2]]])
def test_a_bad_option_is_refused(toy_pipeline, chunks):
    with pytest.raises(AnaphorError, match='must be "sentences"'):
        toy_pipeline("Marta left.", chunks=chunks)


PIECES = [
    "# ",
    "Marta",
    " ",
    "\n",
    "\n\n",
    "===",
    "It is a ",
    "this library",
    " pip",
    "'s",
    "Ana: ",
    "`",
    "“",
    "She",
    ".",
]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*PIECES, "<h1>", "</h1>", "**", "(", "🦅"]), max_size=14).map("".join))
def test_any_text_gives_sentences_in_order(toy_pipeline, text):
    result = toy_pipeline(text, chunks="sentences", language="en")
    offsets = [chunk[edge] for chunk in result["chunks"] for edge in ("start", "end")]
    assert offsets == sorted(offsets) and all(0 <= offset <= len(text) for offset in offsets)
    ids = {cluster["id"] for cluster in result["clusters"]}
    assert all(set(chunk["entities"]) <= ids for chunk in result["chunks"])
