import json

import pytest

from anaphor.configuration.errors import AnaphorError
from anaphor.pipelines.formats.documents import read_documents, read_located
from anaphor.pipelines.formats.records import document_from_record

TEXT = "Marta lost her key."
PLAIN = {"text": TEXT, "clusters": [[[0, 5], [11, 14]]]}
MENTIONS = [{"start": 0, "end": 5, "text": "Marta", "score": 0.9}, {"start": 11, "end": 14, "text": "her"}]
RESULT = {"text": TEXT, "clusters": [{"id": 0, "representative": "Marta", "mentions": MENTIONS}]}
E2E = {"doc_key": "a_0", "sentences": [["Marta", "left"], ["her"]], "clusters": [[[0, 0], [2, 2]]]}


@pytest.mark.parametrize(("record", "has_words"), [(PLAIN, False), (RESULT, False), (E2E, True)])
def test_record_forms(save, mentions, record, has_words):
    [found] = read_located(save("a.jsonl", "\n" + json.dumps(record)))
    assert mentions(found.document) == [["Marta", "her"]]
    assert (found.line, found.has_words) == (2, has_words)


@pytest.mark.parametrize("speakers", [["A", "-"], [["A", "A"], ["-"]], ["A", "A", "-"]])
def test_speakers_by_sentence_or_word(speakers):
    assert document_from_record(E2E | {"speakers": speakers}).speakers == ["A", ""]


def test_a_result_for_given_words_keeps_them(save):
    mention = {"start": 11, "end": 14, "word_start": 1, "word_end": 2}
    record = {"text": "well-known her", "clusters": [{"mentions": [mention]}]}
    [found] = read_located(save("a.jsonl", json.dumps(record)))
    assert (found.document.forms, found.has_words) == (["well-known", "her"], True)


def test_indented_records_and_arrays(read):
    expected = [document_from_record(PLAIN), document_from_record(E2E)]
    assert read("a.json", json.dumps([PLAIN, E2E], indent=2)) == expected
    assert read("a.json", json.dumps(PLAIN, indent=2) + "\n" + json.dumps(E2E)) == expected


def test_clusters_are_optional_only_on_request(save):
    path = save("a.jsonl", '{"id": 4, "text": "Hi"}')
    assert [(document.id, document.clusters) for document in read_documents(path, annotated=False)] == [("4", [])]
    with pytest.raises(AnaphorError, match="no 'clusters'"):
        read_documents(path)


@pytest.mark.parametrize(
    ("record", "message"),
    [
        (3, "expected an object"),
        ([PLAIN, None], "record 2: expected an object"),
        ({"clusters": []}, "neither 'text' nor 'sentences'"),
        (PLAIN | {"text": 3}, "text: .*string"),
        (PLAIN | {"id": []}, "id: expected a string"),
        (PLAIN | {"clusters": [[0, 5]]}, r"clusters\[0\]\[0\]: a mention is"),
        (PLAIN | {"clusters": [[[0, "5"]]]}, "integer"),
        (PLAIN | {"clusters": [[[0, 99]]]}, "outside the text"),
        (PLAIN | {"clusters": [[[5, 6]]]}, "is blank"),
        (PLAIN | {"clusters": [[[2, 2]]]}, "is blank"),
        (RESULT | {"text": "X" + TEXT}, "says 'Marta', but the text there is 'XMart'"),
        (PLAIN | {"words": [[6, 10], [0, 5]]}, "text order"),
        (PLAIN | {"words": [[0, 18]], "sentence_starts": [0, 1]}, "sentence_starts"),
        (PLAIN | {"words": [[0, 5]]}, "none covers ' lost her key.'"),
        (PLAIN | {"speakers": ["A", "B"]}, "2 for 1 sentences"),
        (E2E | {"sentences": ["Marta left"]}, r"sentences\[0\]: .*list"),
        (E2E | {"sentences": [["a", "", "b"]]}, "word 1 is blank"),
        (E2E | {"clusters": [[[2, 3]]]}, "ends are inclusive"),
        (E2E | {"speakers": ["A"]}, "speakers: found 1"),
        (E2E | {"speakers": [1, 2]}, "expected names"),
    ],
)
def test_bad_records(read, record, message):
    with pytest.raises(AnaphorError, match=rf"^\S*a\.jsonl:2: .*{message}.*$"):
        read("a.jsonl", f"{json.dumps(PLAIN)}\n{json.dumps(record)}\n")


def test_a_record_cut_short_is_blamed_on_its_own_line(read):
    line = json.dumps(PLAIN)
    with pytest.raises(AnaphorError, match=r"a\.jsonl:2: .*not valid JSON"):
        read("a.jsonl", f"{line}\n{line[:-1]}\n{line}\n")


PIECES = {
    "sentences": [["[CLS]", "Mar", "##ta", "left", ".", "Her", "[SEP]"], ["[CLS]", "U", ".", "S", "car", "[SEP]"]],
    "subtoken_map": [0, 0, 0, 1, 2, 3, 3, 3, 4, 4, 4, 5, 5],
    "sentence_map": [0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1],
    "speakers": [["[SPL]", *"AAAAB", "[SPL]"], ["[SPL]", *"BBBB", "[SPL]"]],
    "clusters": [[[1, 2], [5, 5]], [[5, 11]]],
}
BPE = [["<s>", "Mar", "ta", "Ġleft", ".", "ĠHer", "</s>"], ["<s>", "ĠU", ".", "S", "Ġcar", "</s>"]]


@pytest.mark.parametrize("changes", [{}, {"sentences": BPE}])
def test_word_pieces_are_joined_into_words(mentions, changes):
    document = document_from_record(PIECES | changes)
    assert document.forms == ["Marta", "left", ".", "Her", "U.S", "car"]
    assert (document.sentence_starts, document.speakers) == ([0, 3], ["A", "B"])
    assert mentions(document) == [["Marta", "Her"], ["Her U.S car"]]


def test_word_pieces_with_their_words_or_without_a_map(mentions):
    words = ["Márta", "left", ".", "Her", "U.S.", "car"]
    assert document_from_record(PIECES | {"tokens": words}).forms == words
    unmapped = document_from_record({name: PIECES[name] for name in ("sentences", "clusters")})
    assert (unmapped.text, mentions(unmapped)[0]) == ("Marta left . Her U . S car", ["Marta", "Her"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"subtoken_map": [0, 1]}, "subtoken_map: found 2 values for 13"),
        ({"subtoken_map": PIECES["subtoken_map"][::-1]}, "counting up"),
        ({"clusters": [[[1, 13]]]}, "13 word pieces"),
    ],
)
def test_bad_word_pieces(changes, message):
    with pytest.raises(AnaphorError, match=message):
        document_from_record(PIECES | changes)
