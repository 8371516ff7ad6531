from dataclasses import replace

import conllu
import pytest

from anaphor.configuration.errors import AnaphorError
from anaphor.pipelines.document import Document
from anaphor.training.corpora import format_document


def rows(*lines):
    """Expands `ID FORM MISC` to ten columns."""
    expanded = [
        "\t".join([*line.split()[:2], *"_" * 7, line.split()[2]]) if line[:1].isdigit() else line for line in lines
    ]
    return "\n".join(expanded) + "\n\n"


def test_text_is_rebuilt_from_spacing(read, mentions):
    text = rows(
        "# newdoc id = talk",
        "# speaker = Ana Ruiz",
        "1-2 I'm SpaceAfter=No",
        "1 I Entity=(e1-person-1)",
        "2 'm _",
        r"3 . SpacesAfter=\s\n",
        "",
        "1-2 del _",
        "1 de _",
        "2 el Entity=(e2-place-2(e1-person-1)|Gloss=a=b",
        "3 _ Entity=e2)",
        "",
        "1 # _",
        "",
        "# newdoc",
        "1 Bye _",
    )
    first, second = read("a.conllu", text)
    assert (first.id, first.text, first.speakers) == ("talk", "I'm. \nde el _ #", ["Ana Ruiz", "", ""])
    assert first.forms == ["I", "'m", ".", "de", "el", "_", "#"]
    assert mentions(first) == [["I", "el"], ["el _"]]
    assert second == Document.from_sentences([["Bye"]])


def test_empty_nodes_are_not_words(read, mentions):
    text = rows("0.1 she Entity=(e1)", "1 ran _", "1.1 her Entity=(e2", "2 race _", "2.1 x Entity=e2)")
    [document] = read("a.conllu", text)
    assert (document.text, mentions(document)) == ("ran race", [["race"]])


def test_a_discontinuous_mention_covers_its_gap(read, mentions):
    text = rows("1 a Entity=(e1[1/2]-x", "2 man Entity=e1[1/2])", "3 came _", "4 alone Entity=(e1[2/2]-x)")
    assert mentions(read("a.conllu", text)[0]) == [["a man came alone"]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rows("1 a _", "2 b Entity=(e1-x"), ":2: .*never closed"),
        (rows("1 a Entity=(e1", "", "# newdoc", "1 b Entity=e1)"), ":1: .*never closed"),
        (rows("1 a _", "3 b _"), ":2: expected word 2"),
        (rows("1x a _"), ":1: expected a word's number"),
        (rows("1-2 ab _", "1 a _"), ":1: .*are missing"),
        (rows("1-2 ab Entity=(e1)"), ":1: Entity belongs on words"),
        (rows("1 a Entity=(e1[1/2])"), ":1: .*lacks its last part"),
        (rows("1 a Entity=(e1[2/2])"), ":1: .*no first part"),
        ("1\ta\t_\n", ":1: expected 10 .* found 3"),
    ],
)
def test_bad_files(read, text, message):
    with pytest.raises(AnaphorError, match=rf"a\.conllu{message}"):
        read("a.conllu", text)


def test_written_files_follow_corefud():
    document = replace(Document.from_text("Ana left. She’s  back."), clusters=[[(0, 3), (10, 13)]])
    text = "".join(format_document(replace(document, id=name), "conllu") for name in "ab")
    sentences = conllu.parse(text)
    assert sentences[0].metadata["global.Entity"] == "eid-etype-head-other"
    assert [sentence.metadata["sent_id"] for sentence in sentences] == ["a-1", "a-2", "b-1", "b-2"]
    assert sentences[1].metadata["text"] == "She’s back."
    entities = [sentence[0]["misc"]["Entity"] for sentence in sentences]
    assert entities[0] == entities[1] != entities[2] == entities[3]


def test_sentences_that_a_mention_crosses_are_joined(read):
    document = Document.from_sentences([["a"], ["b"], ["c"]], ["X", "Y", "Z"]).with_word_clusters([[(0, 2)]])
    [written] = read("a.conllu", format_document(document, "conllu"))
    assert written == replace(document, sentence_starts=[0, 2], speakers=["X", "Z"])
