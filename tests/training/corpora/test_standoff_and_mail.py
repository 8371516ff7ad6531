"""CRAFT, MASC and the mail threads."""

import pytest

from anaphor import AnaphorError
from anaphor.training.evaluation import read_labelled

PAPER = "Newts\n\nRed and blue newts swim. Blue newts eat. They rest. Red newts hide."
LETTER = "\n  I met my aunt. She thanked me. The Acme shop is near it."


def place(text, phrase):
    return text.index(phrase), text.index(phrase) + len(phrase)


def knowtator(chains):
    """A mention is a list of its parts."""
    annotations = graph = ""
    for number, chain in enumerate(chains):
        for index, parts in enumerate(chain):
            name = f"{number}-{index}"
            spans = "".join('<span start="{}" end="{}">{}</span>'.format(*place(PAPER, part), part) for part in parts)
            annotations += f'<annotation id="a{name}">{spans}</annotation>'
            graph += f'<vertex id="v{name}" annotation="a{name}"/>'
            graph += f'<triple id="t{name}" subject="c{number}" object="v{name}" property="Coreferring strings"/>'
    graph += '<triple subject="c0" object="v1-1" property="APPOS Head"/>'
    return f"<project><document>{annotations}<graph-space>{graph}</graph-space></document></project>"


@pytest.fixture
def craft(save, tmp_path):
    chains = [[["blue newts"], ["Blue", "newts eat"], ["They"]], [["Red", "newts swim"], ["Red newts"]]]
    for name, notice in {"1": "It permits unrestricted use.", "2": "All rights reserved."}.items():
        save(f"craft/articles/txt/{name}.txt", "\ufeff" + PAPER.replace("\n", "\r\n"))
        save(f"craft/articles/txt/{name}.copyright", notice)
        save(f"craft/coreference-annotation/knowtator-2/{name}.xml", knowtator(chains))
    for split in ("train", "test"):
        save(f"craft/articles/ids/craft-ids-{split}.txt", "1\r\n2\r\n\r\n")
    return lambda split: read_labelled("craft", split, tmp_path, "utf-8-sig")


def test_craft_leaves_out_phrases_with_a_gap(craft, mentions):
    corpus = craft("train")
    assert mentions(corpus.documents[0]) == [["blue newts", "Blue newts eat", "They"]]
    assert corpus.omits_singletons and corpus.raw_text and corpus.scheme == "ontonotes"


def test_craft_trains_only_on_papers_that_allow_it(craft):
    assert [[each.id for each in craft(split).documents] for split in ("train", "test")] == [["1"], ["1", "2"]]


@pytest.mark.parametrize(
    ("text", "cause"), [(f"My {PAPER}", "the paper does not have 'blue newts'"), ("Newts", "its text has no words")]
)
def test_craft_refuses_labels_of_another_text(craft, save, text, cause):
    save("craft/articles/txt/1.txt", text)
    with pytest.raises(AnaphorError, match=rf"1\.xml: {cause}"):
        craft("train")


def struct(phrase, **features):
    start, end = place(LETTER, phrase)
    inner = "".join(f'<feat name="{name}" value="{value}"/>' for name, value in features.items())
    return f'<struct from="{start}" to="{end}">{inner}</struct>'


def test_masc_takes_the_closure_of_its_sound_links(save, tmp_path, mentions):
    structs = [
        struct("I", id="1", matches="[2, m3, 99,]"),
        struct("my aunt", id="2"),
        struct("She", id="4", matches="[2]"),
        struct("me.", id="5", matches="[1]", string="me"),
        struct("my", id="m3"),
        struct("The Acme shop", id="6"),
        struct("Acme shop", id="7", matches="[6]"),
        struct("it", id="8", matches="7"),
        struct("near", id="9"),
    ]
    for name in "abc":
        save(f"masc/1/txtfiles/{name}.txt", LETTER)
        save(f"masc/1/coRef-R2/{name}-coRef.xml", f'<cesAna xmlns="urn:x">{"".join(structs)}</cesAna>')
    save("masc/1/coRef-R2/117CWL009-coRef.xml", "")
    train, dev = (read_labelled("masc", split, tmp_path, "utf-8") for split in ("train", "dev"))
    assert [[each.id for each in corpus.documents] for corpus in (train, dev)] == [["a", "b"], ["c"]]
    assert mentions(dev.documents[0]) == [["I", "my"], ["my aunt", "She"], ["The Acme shop", "it"]]
    assert dev.gold_mentions and not dev.marks_all_mentions
    with pytest.raises(AnaphorError, match="no test split"):
        read_labelled("masc", "test", tmp_path, "utf-8")


def test_mail_has_lines_and_no_mention_in_two_clusters(save, tmp_path, mentions):
    rows = "To\tAna\t-\t-\nBo\tAna\t(P1)\t(1)\n\nI\tAna\t(P0)\t(0)\nsay\tAna\t-\t-\n"
    rows += "we\tAna\t(P0) | (P1)\t(0)|(1)\nneed\tAna\t-\t-\nyou\tAna\t(P1)\t(1)\n"
    for name in ("train/a", "train/b", "test/c"):
        save(f"emailcoref/data/LREC/{name}.conll", f"#begin document ({name[-1]})\n{rows}#end document\n")
    splits = [read_labelled("emailcoref", split, tmp_path, "utf-8").documents for split in ("train", "dev", "test")]
    assert [[each.id for each in documents] for documents in splits] == [["a"], ["b"], ["c"]]
    assert splits[0][0].text == "To Bo\nI say we need you"
    assert mentions(splits[0][0]) == [["Bo", "you"], ["I"]]
