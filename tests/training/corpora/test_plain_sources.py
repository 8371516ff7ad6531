"""The named sources of plain text, and LitBank as printed."""

import json

import pytest

from anaphor import AnaphorError
from anaphor.training.evaluation import read_labelled
from anaphor.training.recipe import Source
from anaphor.training.texts import read_texts

STORY = [["Ana left.", "She ran."]]
TURNS = [("Chair", "So {pause} it 's late , right ?"), ("Grad A", "{vocalsound} ."), ("Grad B", "Yes .")]
MEETING = json.dumps({"meeting_transcripts": [{"speaker": name, "content": words} for name, words in TURNS]})
BOOK = "##\r\nAna left.\r\n\r\n##\r\nShe ran.\r\n\r\n##\r\n* License: [{}]\r\n* Text: Bo\r\n"
CHAT = {"content": [{"agent": f"agent_{number % 2}", "message": f"Hi\n{number}"} for number in range(3)]}
CASES = {
    "fairytaleqa": (
        {"FairytaleQAData/a/section-stories/all/a.csv": 'section,text\r\n1,"Ana left."\r\n\r\n2,She ran.\r\n'},
        STORY,
    ),
    "onestopenglish": (
        {f"OneStopEnglishCorpus/a/{level}-Txt/a.txt": "Ana left. \r\nShe ran.\r\n" for level in ("Adv", "Ele")},
        STORY,
    ),
    "qmsum": (
        {f"QMSum/data/Committee/all/{name}_0.json": MEETING for name in ("covid", "education")},
        [["Chair: So it's late, right?\nGrad B: Yes."]],
    ),
    "squality": ({"SQuALITY/data/v1-3/txt/dev.jsonl": json.dumps({"document": "Ana left.\n \n \n She ran."})}, STORY),
    "topical_chat": (
        {"Topical-Chat/conversations/a.json": json.dumps({"a": CHAT})},
        [["Alex: Hi 0\nSam: Hi 1\nAlex: Hi 2"]],
    ),
    "based_cooking": (
        {f"based.cooking/content/{name}.md": "---\ntitle: A\n---\n\n**Ana** left.\n\nShe ran." for name in ("a", "_b")},
        STORY,
    ),
    "opensource_guide": (
        {f"opensource.guide/_articles/{name}.md": "[Ana](a.md) left.\n\nShe ran." for name in ("a", "de/a")},
        STORY,
    ),
    "pratham_books": ({f"pb-source/en/{terms}.md": BOOK.format(terms) for terms in ("CC-BY", "CC-BY-NC")}, STORY),
}


@pytest.fixture
def runs(tmp_path):
    return lambda name, **fields: read_texts(Source(corpus=name, **fields), "train", str(tmp_path), "utf-8-sig").runs


@pytest.mark.parametrize("name", CASES)
def test_a_source_gives_its_documents_in_paragraphs(name, save, runs):
    files, expected = CASES[name]
    with pytest.raises(AnaphorError, match=r"get it from https://github\.com/"):
        runs(name)
    for path, text in files.items():
        save(f"text_en/{path}", f"\ufeff{text}")
    assert runs(name) == expected


def test_a_long_meeting_is_cut_between_turns_and_sampled_fairly(save, runs):
    turns = [{"speaker": "Ana", "content": f"{number:03} " + "word " * 200 + "end"} for number in range(120)]
    save("text_en/QMSum/data/Product/all/a.json", json.dumps({"meeting_transcripts": turns}))
    passages = [passage for (passage,) in runs("qmsum")]
    assert "\n".join(sorted(passages)).splitlines() == [f"Ana: {turn['content']}" for turn in turns]
    assert [passage for (passage,) in runs("qmsum", documents=5)] == passages[:5] != sorted(passages)[:5]


def test_masc_texts_leave_out_the_dev_works(save, runs):
    for name in ("a", "b"):
        save(f"masc/1/coRef-R2/{name}-coRef.xml", "")
    save("masc/metadata/FULL_MASC/written/blog/a.txt", "<p>Ana left.</p><p>She ran.</p>")
    save("masc/metadata/FULL_MASC/written/blog/b.txt", "This is dev.")
    save("masc/metadata/FULL_MASC/spoken/c.txt", "    A line that\n    goes on.\n" * 200)
    assert sorted(runs("masc_texts")) == [["A line that\ngoes on."] * 200, *STORY]


def test_squad_gives_articles_but_not_every_twentieth(save, runs):
    asked = [{"question": "Who?", "answers": []}]
    articles = [[f"Part {part} of {number}." for part in "ab"] for number in range(1, 22)]
    data = [{"paragraphs": [{"context": text, "qas": asked} for text in article]} for article in articles]
    save("squad/train-v1.1.json", json.dumps({"data": data}))
    assert sorted(runs("squad_articles")) == sorted([*articles[:19], articles[20]])
    assert runs("squad", split="dev") == [articles[19]]


@pytest.fixture
def litbank(save):
    rows = "Ana (0)\ndid -\nn't -\ngo -\n. -\n\nShe (0)\nsat -\n. -\n"
    for split, names in {"train": ["1_ana", "2_pride_and_prejudice"], "dev": ["3_bo"]}.items():
        save(f"litbank/data/litbank_tenfold_splits/0/{split}.ids", "\n".join(f"{name}_brat.tsv" for name in names))
        for name in names:
            save(f"litbank/coref/conll/{name}_brat.conll", rows)
            rest = f"Then came\n{name}.\n\nAll slept.\n\n*** END OF THE PROJECT GUTENBERG EBOOK ***\nTerms"
            save(f"litbank/original/{name}.txt", f"A Title\n\nAna didn't go.\n\nShe sat. {rest}")


def test_litbank_as_printed_has_its_paragraphs_and_labels(litbank, tmp_path, mentions):
    (document,) = read_labelled("litbank_original", "dev", tmp_path, "utf-8").documents
    assert document.text == "Ana didn't go.\n\nShe sat."
    assert mentions(document) == [["Ana", "She"]]
    (tmp_path / "litbank/original/3_bo.txt").unlink()
    with pytest.raises(AnaphorError, match=r"original/3_bo\.txt is missing"):
        read_labelled("litbank_original", "dev", tmp_path, "utf-8")


def test_litbank_novels_are_the_rest_of_unscored_training_novels(litbank, runs):
    assert runs("litbank_novels") == [["Then came\n1_ana.", "All slept."]]


TALE = [["安娜走了。", "她跑了。"]]
PASSAGES = json.dumps({"data": [{"paragraphs": [{"context": text} for text in TALE[0]]}]})
CLOZE = {"context": "[BLANK1]。[BLANK2]。", "choices": ["她跑了", "没人走", "安娜走了"], "answers": [2, 0]}
TREEBANK = '<text id="a">\r\n安娜\r\n走了。\r\n\r\n<section>\r\n她跑了。\r\n</section>\r\n</text>'
CHINESE_CASES = {
    "drcd": ({"DRCD/DRCD_dev.json": PASSAGES}, TALE),
    "cmrc2018": ({"cmrc2018/squad-style-data/a.json": PASSAGES}, TALE),
    "cmrc2019": (
        {"cmrc2019/data/a.json": json.dumps({"data": [CLOZE, CLOZE | {"answers": []}]})},
        [["安娜走了。她跑了。"]],
    ),
    "gcdt": ({f"GCDT/data/xml/dev/gcdt_{genre}_a.xml": TREEBANK for genre in ("news", "whow")}, TALE),
    "kdconv": (
        {"KdConv/data/film/dev.json": json.dumps([{"messages": [{"message": text} for text in "甲乙丙"]}])},
        [["小林：甲\n阿宁：乙\n小林：丙"]],
    ),
    "lu_xun": ({"luxun/全集/甲/乙.md": "```\r\n\u3000\u3000安娜⑴走\r\n了。\r\n    她【注】跑了。\r\n```"}, TALE),
}


@pytest.mark.parametrize("name", CHINESE_CASES)
def test_a_chinese_source_gives_paragraphs_without_spaces_or_notes(name, save, runs):
    files, expected = CHINESE_CASES[name]
    for path, text in files.items():
        save(f"text_zh/{path}", f"\ufeff{text}")
    assert runs(name) == expected
