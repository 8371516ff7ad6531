from dataclasses import replace

import pytest

from anaphor.configuration.errors import AnaphorError
from anaphor.pipelines.formats import brat_reader
from anaphor.pipelines.formats.documents import read_documents, write_documents
from anaphor.pipelines.formats.standoff import Relation
from anaphor.pipelines.text.document import Document

pytestmark = pytest.mark.filterwarnings("error")

TEXT = "Marta lost her key. She found it."
MARKS = "T1\tPER 0 5\tMarta\nT2\tPER 11 14\ther\nT3\tPER 20 23\tShe\nT4\tThing 11 18\ther key\nT5\tThing 30 32\tit\n"
LINKS = "R1\tCoref Arg1:T2 Arg2:T1\t\nR2\tCoref Arg1:T2 Arg2:T3\n*\tEquiv T4 T5\n"
CLUSTERS = [["Marta", "her", "She"], ["her key", "it"]]


def mentions(document):
    return [[document.text[start:end] for start, end in spans] for spans in document.clusters]


@pytest.fixture
def save(tmp_path):
    def write(annotations, text=TEXT, name="story"):
        (tmp_path / f"{name}.txt").write_bytes(text.encode())
        (tmp_path / f"{name}.ann").write_bytes(annotations.encode())
        return tmp_path

    return write


@pytest.mark.parametrize(
    "content",
    [
        MARKS + LINKS,
        LINKS + MARKS,
        "\ufeff" + (MARKS + "\n" + LINKS).replace("\n", "\r\n"),
        (MARKS + LINKS).replace("\t", " "),
        MARKS + LINKS + "#1\tAnnotatorNotes T1\tT2 is she\nA1\tSure T1\nN1\tReference T1 Wiki:1\tMarta\n",
        MARKS + LINKS.replace("*\tEquiv T4 T5", "E1\tLoss:T4 Agent:T1\nE2\tLoss:T5\nR3\tSame Arg1:E1 Arg2:E2"),
        MARKS + LINKS.replace("Arg2:T1", "Arg2:T6") + "T6\tZero 6 6\t\nR3\tCoref Arg1:T6 Arg2:T1\n",
        MARKS.replace("0 5\tMarta", "0 6\tMarta ").replace("11 18", "11 14;15 18") + LINKS,
        MARKS + LINKS + MARKS,
    ],
)
def test_relations_and_equivalences_make_clusters(save, content):
    [document] = read_documents(save(content))
    assert (document.id, document.text, mentions(document)) == ("story", TEXT, CLUSTERS)


@pytest.mark.parametrize(
    ("top", "length"),
    [("a\r\nb\r\n", 6), ("a\r\nb\r\n", 4), ("a\nb\n", 6), ("🙂🙂 ", 3), ("🙂🙂 ", 5), ("\ufeffa ", 3), ("\ufeffa ", 2)],
)
def test_quotes_tell_how_offsets_count(save, top, length):
    content = f"T1\tPER {length} {length + 5}\tMarta\nT2\tPER {length + 11} {length + 14}\ther\n*\tEquiv T1 T2\n"
    assert mentions(*read_documents(save(content, top + TEXT))) == [["Marta", "her"]]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (MARKS.replace("her key", "her\nkey"), r":5: skipped 1 line\(s\) without an id"),
        (MARKS + "T1\tPER 6 10\tlost\n", r":6: skipped 1 mark\(s\) with the id of an earlier one"),
    ],
)
def test_what_brat_passes_over_is_reported(save, content, warning):
    with pytest.warns(UserWarning, match=warning):
        assert mentions(*read_documents(save(content + LINKS))) == CLUSTERS


def test_other_relations_are_judged_over_the_whole_folder(save):
    folder = save(MARKS + "R1\tBridging Arg1:T4 Arg2:T1\nR2\tSplit_antecedent Arg1:T5 Arg2:T1\n", name="a")
    with pytest.raises(AnaphorError, match=r"a\.ann:6: no relation .* 1 'Bridging'"):
        read_documents(folder)
    with pytest.warns(UserWarning, match="not coreference: 1 'Bridging', 1 'Split_antecedent'"):
        assert [len(document.clusters) for document in read_documents(save(MARKS + LINKS))] == [5, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("T1\tPER 2 7\tMarta\n", ":1: it says 'Marta', but the text there is 'rta l'"),
        ("T1\tPER 30 40\n", r":1: \[30, 40\] is not a range"),
        ("T1\tPER five\tMarta\n", ":1: expected a line such as"),
        (MARKS + "R1\tCoref Arg1:T9 Arg2:T1\n", ":6: a relation names 'T9'"),
        ("MENTION\tT1\t0\n", ":1: expected one of brat's ids"),
    ],
)
def test_errors_name_the_line(save, content, message):
    with pytest.raises(AnaphorError, match=r"story\.ann" + message):
        read_documents(save(content))


def test_what_is_not_annotated_is_named(save):
    folder = save("")
    with pytest.warns(UserWarning, match="1 of 1 .ann files mark nothing"):
        assert mentions(*read_documents(folder)) == []
    (folder / "story.txt").rename(folder / "other.txt")
    with pytest.warns(UserWarning, match="other.txt: left out 1"), pytest.raises(AnaphorError, match=r"in story\.txt"):
        read_documents(folder)


def test_a_converted_document_is_read_once(save):
    folder = save(MARKS + LINKS)
    write_documents(read_documents(folder), folder / "story.conll")
    assert list(map(mentions, read_documents(folder))) == [CLUSTERS]


def test_a_round_trip_keeps_ids_texts_and_clusters(tmp_path):
    text = "🙂 Marta\r\nLind lost\ther key. She found it."
    story = replace(Document.from_text(text), clusters=[[(2, 13), (19, 22), (28, 31)], [(19, 26), (38, 40)]])
    documents = [replace(story, id=name) for name in ["a", "A", "../up", "texts/a.txt", "x" * 300, ".", "名 1"]]
    folder = tmp_path / "collection"
    write_documents(documents, folder, "brat")
    assert sorted(read_documents(folder), key=lambda each: each.id) == sorted(documents, key=lambda each: each.id)
    assert list(tmp_path.iterdir()) == [folder] and (folder / "annotation.conf").exists()
    assert (folder / "a.ann").read_text(encoding="utf-8").startswith("T1\tMention 2 7;9 13\tMarta Lind\n")
    with pytest.raises(AnaphorError, match="no correction is overwritten"):
        write_documents(documents, folder, "brat")


def test_a_relations_name_is_read_by_its_words():
    same = """COREF CoRef co-reference Coréférence iscoref Anaphoric cataphor has_antecedent IDENT isIdenticalTo
        Identität same Same2 sameas owl:sameAs SameEntity Equiv equivalent_to Alias RefersTo
        Coref_participant linear_coref"""
    other = """President_of Resident Incident Identified_by Sesame Same_city Prefers Equivocates Anaphylaxis Cataphract
        coreFunction Tobacco_reference Near-identity PartialCoref coref_part_of noncoref is_not_same NotEquiv"""
    names = same.split() + other.split()
    assert [name for name in names if Relation(name, [], "").is_coreference] == same.split()


def test_equal_ids_are_numbered_around_names_that_are_taken(tmp_path):
    documents = [replace(Document.from_text(TEXT), id=name) for name in ["a", "a-3", "A", "a", "a"]]
    write_documents(documents, tmp_path, "brat")
    assert {path.stem for path in tmp_path.glob("*.ann")} == {"a", "a-3", "A-2", "a-4", "a-5"}


def test_ids_are_read_again_only_after_a_change(save, monkeypatch):
    folder = save(MARKS + LINKS)
    read = []
    monkeypatch.setattr(brat_reader, "read_text", lambda path, *_: read.append(path.name) or path.read_text())
    for name in "first", "second":
        (folder / "ids.conf").write_text(f'{{"story": "{name}"}}')
        assert [read_documents(folder / "story.ann")[0].id for _ in range(3)] == [name] * 3
    assert read.count("ids.conf") == 2
