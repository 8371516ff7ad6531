import numpy as np
import pytest

from anaphor import AnaphorError
from anaphor.pipelines.text.document import Document
from anaphor.training.corpora import excerpts
from anaphor.training.corpora.ntrex import CHINESE, chinese_works
from anaphor.training.evaluation import read_labelled
from anaphor.training.project_labels import excerpt_lines, main
from anaphor.training.projection.alignment import SentencePair
from anaphor.training.projection.boundaries import as_mention, in_words, with_whole_names
from anaphor.training.projection.cutting import sound_runs
from anaphor.training.projection.mentions import ENGLISH, labelled_sentences
from tests.training import runs

ARRIVED = ("Anna arrived.", "安娜/Anna 到了/arrived 。")
SMILED = ("She smiled.", "她/She 笑了/smiled 。")
RAINED = ("Rain fell.", "下雨/Rain 了 。")


def segmented(words):
    ends = np.cumsum([len(word) for word in words]).tolist()
    return in_words("".join(words), list(zip([0, *ends], ends, strict=False)))


def pair(english, glossed):
    """Each Chinese word is followed by the English one that it translates."""
    words, _, glosses = zip(*(each.partition("/") for each in glossed.split()), strict=True)
    source = Document.from_text(english, ENGLISH)
    target = segmented(words)
    of_character = [gloss for word, gloss in zip(words, glosses, strict=True) for _ in word]
    matches = np.array([[form == of_character[start] for start, _ in target.words] for form in source.forms])
    # The full stop takes all that translates nothing.
    similarity = np.where(matches, 0.9, 0.1)
    similarity[-1] += 0.2
    return SentencePair(source, target, similarity)


def story(lines, *entities):
    text = "\n\n".join(english for english, _ in lines)
    clusters = [[(text.index(each), text.index(each) + len(each)) for each in entity] for entity in entities]
    return [pair(*line) for line in lines], clusters


def projected(lines, *entities):
    sentences = labelled_sentences(*story(lines, *entities))
    return [
        {each.pair.target.text[slice(*span)]: entity for span, entity in each.chinese.items()} for each in sentences
    ]


def test_mentions_follow_their_words_into_another_order():
    line = ("Anna sold the boat of her uncle.", "安娜/Anna 把 她/her 叔叔/uncle 的/of 船/boat 卖了/sold 。")
    assert projected([line], ["Anna", "her"], ["her uncle"]) == [{"安娜": 0, "她": 0, "她叔叔": 1}]


@pytest.mark.parametrize(
    ("glossed", "expected"),
    [
        ("她/She 笑了/smiled 。", {"她": 0}),
        ("安娜/She 笑了/smiled 。", {"安娜": 0}),
        ("随后/She 笑了/smiled 。", {}),
        ("他们/She 笑了/smiled 。", {}),
    ],
)
def test_a_pronoun_becomes_one_that_agrees_or_a_known_name(glossed, expected):
    assert projected([ARRIVED, ("She smiled.", glossed)], ["Anna", "She"])[1] == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[，市长的]车", "市长"),
        ("为了[这个目的]", "这个目的"),
        ("這家[銀行]倒了", "這家銀行"),
        ("[欧盟 (EU]) 同意", "欧盟 (EU)"),
        ("[欧盟]（EU）同意", "欧盟（EU）"),
        ("他读《[边城]》", "《边城》"),
        ("[市长来了，大家]都笑了", None),
        ("[安娜（她的]朋友）", None),
        ("[这种]关系", None),
    ],
)
def test_aligned_words_are_tidied_into_a_mention(marked, expected):
    text = marked.replace("[", "").replace("]", "")
    span = as_mention(text, (marked.index("["), marked.index("]") - 1))
    assert (span and text[slice(*span)]) == expected


def test_a_name_takes_in_all_its_parts():
    sentence = segmented(["市长", "克里", "斯", "·", "林", "德", "伯格", "来了"])
    assert sentence.text[slice(*with_whole_names(sentence, (6, 7)))] == "克里斯·林德伯格"


def test_a_document_is_cut_at_a_pronoun_without_an_entity():
    lines = [ARRIVED, SMILED, RAINED, ("People left.", "他们/People 走了/left 。"), RAINED]
    sentences = labelled_sentences(*story(lines, ["Anna", "She"]))
    assert [list(map(id, run)) for run in sound_runs(sentences)] == [list(map(id, sentences[:3]))]


def test_a_pronoun_is_parted_from_an_antecedent_that_was_lost():
    lines = [("Anna arrived.", "来客 到了/arrived 。"), SMILED, RAINED, ("Then she left.", "她/she 走了/left 。")]
    sentences = labelled_sentences(*story(lines, ["Anna", "She", "she"]))
    assert [list(map(id, run)) for run in sound_runs(sentences)] == [list(map(id, sentences[1:]))]


@pytest.fixture
def ntrex(tmp_path):
    folder = tmp_path / "ntrex"
    folder.mkdir()
    (folder / "DOCUMENT_IDS.tsv").write_text("a\na\na\nb\n", encoding="utf-8")
    for version in CHINESE:
        (folder / f"newstest2019-{version}.txt").write_bytes("安娜到了。\r\n她笑了。 \r\n下雨了。\r\n完。\r\n".encode())
    return folder


def test_the_excerpts_of_a_work_are_read_back_in_one_split(ntrex, tmp_path, monkeypatch):
    pairs, clusters = story([ARRIVED, SMILED, RAINED], ["Anna", "She"])
    lines = [line for work in (10, 10, 11) for line in excerpt_lines(pairs, clusters, work)]
    assert all(map(str.isascii, lines))
    monkeypatch.setattr(excerpts, "_FOLDER", tmp_path)
    (tmp_path / "projected_zh").mkdir()
    (tmp_path / "projected_zh" / "ntrex_zh.jsonl").write_text("".join(lines), encoding="utf-8")
    dev = read_labelled("projected_zh", "dev", tmp_path, "utf-8").documents
    assert [[each.text[slice(*span)] for span in each.clusters[0]] for each in dev] == [["安娜", "她"]] * 2
    assert len(read_labelled("projected_zh", "train", tmp_path, "utf-8").documents) == 1


def test_a_translation_that_is_out_of_step_is_refused(ntrex, tmp_path):
    (ntrex / "DOCUMENT_IDS.tsv").write_text("a\n", encoding="utf-8")
    with pytest.raises(AnaphorError, match=r"has 4 lines, but its DOCUMENT_IDS\.tsv has 1"):
        chinese_works(tmp_path, "utf-8")


def test_a_missing_corpus_is_refused_in_one_line(tmp_path, capsys):
    assert main(["--data-dir", str(tmp_path), "--output", str(tmp_path / "labels.jsonl")]) != 0
    assert "ntrex" in runs.refusal(capsys)
