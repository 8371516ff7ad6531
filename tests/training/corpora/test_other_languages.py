"""Each reader on a few sentences in its corpus's own format."""

import json

import pytest

from anaphor import AnaphorError
from anaphor.pipelines.text.turns import speakers_of
from anaphor.training.evaluation import read_labelled

ANCORA = """<article><sentence>
<sn entity="e1" entityref="ne"><n wd="Ana_Gil"/><sn entity="e1" coreftype="pred" entityref="nne">
<f wd=","/><n wd="pintora"/><f wd=","/></sn></sn><v wd="vio"/>
<sn entity="e2" entityref="spec"><d wd="un"/><n wd="piso"/></sn><f wd="."/></sentence>
<sentence><sn elliptic="yes" entity="e1" coreftype="ident"/><v wd="Quiso"/><f wd="&quot;"/>
<v wd="comprarlo" entity="e2" coreftype="ident"/><f wd="&quot;"/><s wd="con"/>
<sn entityref="nne"><d wd="su" entity="e1" coreftype="ident"/><n wd="sueldo"/></sn><f wd="."/></sentence></article>"""
SACR = """{A:EN="p PER" Lise} , {T:EN="t TIME" ce soir} , dit qu' {A:EN="p PER" elle} part et {A:EN="p PER" sortit} .

{A:EN="p PER" J}'aime {B:EN="f FAC" {A:EN="p PER" ma} maison} .
#COLOR:A=hsl(0, 100%, 20%)
"""


def democrat(name):
    rows = "1 Il PRON (1)|2 parle VERB _|3-4 du _ _|3 de ADP _|4 le DET (2|5 port NOUN 2)|6 qu' PRON (2)|7 il PRON (1)"
    rows += "|8 voit VERB _|9 et CCONJ _|10 rit VERB (1)|11 ! PUNCT _"
    cells = (row.split() for row in rows.split("|"))
    lines = ("\t".join([number, form, "_", tag, *"_______", "0", "*", "*", last]) for number, form, tag, last in cells)
    return "\n".join([f"#begin document (ge/{name}); part 000", *lines, "", "#end document", ""])


def conll(sentences, speaker="-"):
    """A word is `form` or `form/brackets`."""
    lines = ["#begin document (text); part 000"]
    for sentence in sentences:
        for number, (form, _, last) in enumerate(word.partition("/") for word in sentence.split()):
            lines.append("\t".join(["text", "0", str(number), form, *"-----", speaker, "*", last or "-"]))
        lines.append("")
    return "\n".join([*lines, "#end document", ""])


def item(start, phrase, label):
    target = {"span1_index": start, "span1_text": phrase, "span2_index": 7, "span2_text": "它"}
    return json.dumps({"target": target, "label": label, "text": "桌上的杯子倒了它碎了"}) + "\n"


PLAY = ["DER/(1 WIRT/1) ./9)", "Ich/(1) hab ' s !", "EVA/(2 ./2)", "» Du/(1) ? «"]
KOREAN = {"doc_id": "2_0", "reader_separate": [[["0", "2", "민수", "A"], ["8", "9", "그", "A"]]]}
FILES = {
    "ancora_es/A/1.tbf.xml": ANCORA,
    "ancora_es/A/3.tbf.xml": '<article><sentence><n wd="Nada"/></sentence></article>',
    "fr_litbank/sacr/Pauline.sacr": SACR,
    "democrat/dem1921_sg.dev.conll": democrat("roman-1"),
    "democrat/dem1921_sg.test.conll": democrat("ungroupped-1"),
    "gerdracor/conll/part/Wirt_Act1.part.conll": conll(PLAY),
    "narc/v1.0/annotation_nynorsk/a.txt": "Ny båt |\nKari ( 40 ) rodde .\n- Eg vann , seier ho .\n",
    "narc/v1.0/annotation_nynorsk/a.ann": "T1\tMarkable 0 8\tNy båt |\nT2\tMarkable 9 13;26 27\tKari .\n"
    "T3\tMarkable 31 33\tEg\nR1\tCoref Arg1:T3 Arg2:T2\nR2\tBridging Arg1:T1 Arg2:T2\n",
    "openboek/coref/Boek.conll": conll(["- Ik/(1) kom , zei Jan/(1) .", "Hij/(1) lachte ."]),
    "openboek/quotes/Boek.tsv": "ttokenno\tbegin\tend\n1\t0\t3\n",
    "koconovel/jsonl/1_A/coref.jsonl": "",
    "koconovel/jsonl/2_B/text.jsonl": json.dumps({"doc_id": "2_0", "text": "민수가 왔다. 그는 웃었다."}),
    "koconovel/jsonl/2_B/coref.jsonl": json.dumps(KOREAN),
    "mmc/mmc_zh_corrected/dev.chinese.v4_gold_conll": conll(["我/(1) 是 B/(1 o/1)", "你 好"], "Bo"),
    "cluewsc/train.json": item(0, "桌", "false") + item(3, "杯子", "true"),
}


def reader(root, encode=str.encode):
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(encode(content))
    return lambda name, split: read_labelled(name, split, root, "utf-8-sig")


@pytest.mark.parametrize("encode", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
@pytest.mark.parametrize(
    ("name", "split", "text", "phrases"),
    [
        (
            "ancora_es",
            "train",
            'Ana Gil, pintora, vio un piso. Quiso "comprarlo" con su sueldo.',
            [["Ana Gil, pintora", "su"], ["un piso", "lo"], ["su sueldo"]],
        ),
        (
            "fr_litbank",
            "dev",
            "Lise, ce soir, dit qu'elle part et sortit.\n\nJ'aime ma maison.",
            [["Lise", "elle", "J'", "ma"], ["ma maison"]],
        ),
        ("democrat", "test", "Il parle du port qu'il voit et rit !", [["Il", "il"], ["du port", "qu'"]]),
        ("gerdracor", "train", "Der Wirt: Ich hab's!\nEva: »Du?«", [["Der Wirt", "Ich", "Du"], ["Eva"]]),
        ("narc", "train", "Ny båt\n\nKari (40) rodde.\n\n– Eg vann, seier ho.", [["Ny båt"], ["Kari", "Eg"]]),
        ("openboek", "train", "— Ik kom, zei Jan.\n\nHij lachte.", [["Ik", "Jan", "Hij"]]),
        ("koconovel", "dev", "민수가 왔다. 그는 웃었다.", [["민수가", "그는"]]),
        ("mmc-zh", "dev", "Bo: 我是Bo\nBo: 你好\n", [["我", "Bo"]]),
    ],
)
def test_a_corpus_is_natural_text(tmp_path, encode, name, split, text, phrases):
    corpus = reader(tmp_path, encode)(name, split)
    [document] = corpus.documents
    assert document.text == text
    assert [[text[start:end] for start, end in cluster] for cluster in document.clusters] == phrases
    assert corpus.is_public and not corpus.singletons and not corpus.gold_mentions


def test_a_play_has_its_speakers(tmp_path):
    assert speakers_of(reader(tmp_path)("gerdracor", "train").documents[0]) == ["der wirt", "eva"]


def test_democrats_fiction_is_only_trained_on(tmp_path):
    assert [each.id for each in reader(tmp_path)("democrat", "train").documents] == ["roman-1"]


@pytest.mark.parametrize("name", ["koconovel", "mmc-zh", "cluewsc"])
def test_some_are_only_for_measuring(tmp_path, name):
    with pytest.raises(AnaphorError, match="measuring"):
        reader(tmp_path)(name, "train")


@pytest.mark.parametrize(
    ("cluster", "expected"),
    [([], 0.5), ([(0, 5), (7, 8)], 1.0), ([(0, 1), (7, 8)], 0.0), ([(0, 1), (3, 5), (7, 8)], 0.5)],
)
def test_claims_are_scored_by_balanced_accuracy(tmp_path, cluster, expected):
    corpus = reader(tmp_path)("cluewsc", "dev")
    assert corpus.headline(corpus.score([[cluster]] * 2)) == expected


@pytest.mark.parametrize(
    ("name", "split", "damage", "place"),
    [
        ("fr_litbank", "dev", ("maison}", "maison"), "Pauline.sacr:3"),
        ("democrat", "test", ("\tport\t_", "\tport"), "dev.conll:7"),
        ("narc", "train", ("31 33", "31"), "a.ann:3"),
        ("openboek", "train", ("\t0\t3\n", "\t0\n"), "Boek.tsv:2"),
        ("cluewsc", "dev", ('"span1_index": 3', '"span1_index": 4'), "train.json:2"),
    ],
)
def test_damage_is_refused_with_its_place(tmp_path, name, split, damage, place):
    with pytest.raises(AnaphorError, match=place):
        reader(tmp_path, lambda text: text.replace(*damage).encode())(name, split)
