import re
from dataclasses import replace

import conllu
import pytest

from anaphor.configuration.errors import AnaphorError
from anaphor.pipelines.formats.documents import format_document, read_located
from anaphor.pipelines.text.document import Document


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
        (rows("# global.Entity = etype-head", "1 a _"), ":1: .*eid or GRP"),
        (rows("# global.Entity = etype-eid", "1 a Entity=(person)"), ":2: .*names no entity"),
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


@pytest.mark.parametrize(
    ("declaration", "closing"),
    [("etype-eid", "1"), ("entity-GRP-identity", "person-1"), (None, "person-1")],
)
def test_the_declared_field_is_the_id(read, mentions, declaration, closing):
    words = [
        "1 Ana Entity=(person-1",
        f"2 Ruiz Entity={closing})",
        "3 Ben Entity=(person-2)",
        "4 she Entity=(person-1)",
    ]
    first = rows(f"# global.Entity = {declaration}" if declaration else "#", "# newdoc id = a", *words)
    documents = read("a.conllu", first + rows("# newdoc id = b", *words))
    assert list(map(mentions, documents)) == [[["Ana Ruiz", "she"], ["Ben"]]] * 2


@pytest.mark.parametrize("name", ["a.key", "a.response", "a.conll"])
def test_the_content_tells_conllu_from_conll(read, mentions, name):
    text = rows("# text = Ana (she", "1 Ana Entity=(e1)", "2 she Entity=(e1)")
    assert mentions(read(name, text)[0]) == [["Ana", "she"]]


PARSED = """\
# sent_id = s7
# newdoc id = tale
# global.Entity = GRP-etype
# text = The old pilot's son sold boats, Ana cars.
1 The the DET _ _ 3 det 3:det Entity=(1-person(2-person
2 old old ADJ _ _ 3 amod 3:amod _
3-4 pilot's _ _ _ _ _ _ _ _
3 pilot pilot NOUN _ _ 5 nmod 5:nmod _
4 's 's PART _ _ 3 case 3:case Entity=2)
5 son son NOUN _ _ 6 nsubj 6:nsubj Entity=1)|Gloss=boy
6 sold sell VERB _ _ 0 root 0:root Discourse=joint
7 boats boat NOUN _ _ 6 obj 6:obj Bridge=1<3|Entity=(3-object)|SpaceAfter=No
8 , , PUNCT _ _ 9 punct 9.1:punct _
9 Ana Ana PROPN _ _ 6 conj 9.1:nsubj Entity=(4-person)|SplitAnte=1<4,2<4
9.1 sold sell VERB _ _ _ _ 6:conj CopyOf=6|Entity=(5-event)
10 cars car NOUN _ _ 9 orphan 9.1:obj SpaceAfter=No
11 . . PUNCT _ _ 6 punct 6:punct _

"""
PARSED = re.sub(r"(?m)^\d.*", lambda row: row[0].replace(" ", "\t"), PARSED)


def rewritten(path, clusters, **options):
    found = read_located(path)[-1]
    return format_document(found.document.with_word_clusters(clusters), "conllu", found.source, **options)


@pytest.mark.parametrize("resave", [str, str.rstrip, lambda text: text.replace("\t", "  ").replace("\n", "\r\n")])
def test_writing_changes_only_the_coreference(save, resave):
    written = rewritten(save("a.conllu", rows("1 Before _") + resave(PARSED)), [[(0, 5), (6, 7)]])
    expected = re.sub(r"(Entity|Bridge|SplitAnte)=[^|\n]*\|", "", PARSED.replace("|Entity=(5-event)", ""))
    expected = re.sub(r"(Entity|SplitAnte)=.*", "_", expected).replace("GRP-etype", "eid-etype-head-other")
    expected = expected.replace("3:det\t_", "3:det\tEntity=(e--5").replace("Gloss", "Entity=e)|Gloss")
    assert re.sub(r"e\d{11}", "e", written) == expected.replace("6:obj\t", "6:obj\tEntity=(e--1)|")


def test_udapi_reads_what_is_written_and_moves_no_head(save):
    from udapi.block.corefud.movehead import MoveHead
    from udapi.core.document import Document as UdapiDocument

    every_span = [[(start, end)] for end in range(1, 12) for start in range(end)]
    written = UdapiDocument()
    written.from_conllu_string(rewritten(save("a.conllu", PARSED), every_span))
    heads = {mention.span: mention.head.ord for mention in written.coref_mentions}
    assert (len(heads), heads["1-4"], heads["1-5"], heads["9-10"]) == (len(every_span), 3, 5, 9.1)
    MoveHead().apply_on_document(written)
    assert {mention.span: mention.head.ord for mention in written.coref_mentions} == heads


def test_newdoc_is_added_only_to_set_a_document_apart(save):
    path = save("a.conllu", rows("# sent_id = 1", "1 Hi _"))
    assert "newdoc" not in rewritten(path, [])
    assert len(read_located(save("b.conllu", rewritten(path, []) + rewritten(path, [], is_first=False)))) == 2


def test_the_sentences_of_a_source_are_never_joined(save):
    with pytest.raises(AnaphorError, match="leaves its sentence"):
        rewritten(save("a.conllu", rows("1 a _", "", "1 b _")), [[(0, 2)]])
