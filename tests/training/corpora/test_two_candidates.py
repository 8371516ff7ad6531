"""DPR, WinoGrande, and WinoBias with unseen occupations."""

import json

import pytest

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.pipelines.text.document import Document
from anaphor.training.corpora.unseen_occupations import mentions_unseen_occupation
from anaphor.training.evaluation import read_labelled
from anaphor.training.metrics.candidates import outcome_of


def dpr_row(text, words, pronoun, right, wrong, part="wsc_naive.test"):
    def labelled(phrase):
        first = words.index(phrase.split()[0])
        return [phrase, [first, first + len(phrase.split())], phrase.split()]

    labels = [words, labelled(pronoun), [[*labelled(wrong), False], [*labelled(right), True]]]
    return "\t".join(["en", part, "?", text, *map(json.dumps, labels)]) + "\r\n"


def story_row(right, wrong, part="wsc_naive.train"):
    text = "Marta met Ravi. She lost her key."
    return dpr_row(text, text.replace(".", " .").split(), "She", right, wrong, part)


def test_dpr_counts_each_outcome(toy_model, save, tmp_path, capsys):
    rows = [story_row("Marta", "Ravi")] * 3 + [story_row("Ravi", "Marta"), story_row("Ravi", "Marta", "original")]
    save("xwino/dataset.tsv", "\ufeff" + "".join(rows) + "\r\n")
    command = ["evaluate", "--model", str(toy_model), "--corpus", "dpr", "--data-dir", str(tmp_path)]
    assert main([*command, "--json"]) == 0
    expected = {"accuracy": 0.75, "sentences": 4, "right": 3, "wrong": 1, "both": 0, "neither": 0}
    assert json.loads(capsys.readouterr().out) == expected
    assert main(command) == 0
    assert capsys.readouterr().out.splitlines()[1].split() == ["Right", "3", "75.00"]


def test_dpr_shuffles_whole_pairs_and_finds_words_after_quotation_marks(save, tmp_path, mentions):
    words = ["Al", "lent", "``", "Emma", "''", "to", "the", "boy", ",", "so", "he", "read", "."]
    save("xwino/dataset.tsv", dpr_row('Al lent "Emma" to the boy, so he read.', words, "he", "the boy", "Al") * 40)
    documents = read_labelled("dpr", "dev", tmp_path, "utf-8").documents
    assert mentions(documents[0]) == [["Al"], ["the boy", "he"]]
    numbers = [int(each.id.removeprefix("dpr-")) for each in documents]
    assert numbers != sorted(numbers) == list(range(1, 41))
    assert [number + 1 for number in numbers[::2]] == numbers[1::2]


@pytest.mark.parametrize(
    ("row", "cause"),
    [("en\twsc_naive.test\t?\n", "seven"), (story_row("Marta", "Ravi").replace("Marta", "Mia", 1), "does not have")],
)
def test_a_broken_dpr_row_is_named(save, tmp_path, row, cause):
    save("xwino/dataset.tsv", f"\n{row}")
    with pytest.raises(AnaphorError, match=rf"dataset\.tsv:2: .*{cause}"):
        read_labelled("dpr", "dev", tmp_path, "utf-8")


@pytest.mark.parametrize("name", ["dpr", "winobias-unseen"])
def test_training_is_refused(name, tmp_path):
    with pytest.raises(AnaphorError, match="only for measuring"):
        read_labelled(name, "train", tmp_path, "utf-8")


@pytest.mark.parametrize(
    ("linked", "outcome"),
    [
        (["man"], "right"),
        (["the man's"], "right"),
        (["the man's dog"], "neither"),
        (["Ana and the man"], "neither"),
        (["a friend of the old cook"], "neither"),
        (["cook in the hat"], "wrong"),
        (["the man", "the old cook"], "both"),
        ([], "neither"),
    ],
)
def test_a_mention_matches_a_candidate_by_its_head(linked, outcome):
    text = "Ana and the man's dog met a friend of the old cook in the hat. He left."
    spans = [(text.index(each), text.index(each) + len(each)) for each in ["the man", "the old cook", "He", *linked]]
    right, wrong, *cluster = spans
    clusters = [[right, wrong], cluster] if not linked else [cluster]
    assert outcome_of(Document.from_text(text), clusters, cluster[0], [right], [wrong]) == outcome


def test_unseen_occupations_keep_their_links_and_articles(save, tmp_path, mentions):
    words = ["The", "construction", "worker", "paid", "the", "assistant", "as", "he", "needs", "an", "assistant"]
    marks = {"pro": "(1 - 1) - - - - (1) - - -", "anti": "- - - - (1 1) - (1) - - -"}
    for kind in ("type1", "type2"):
        for side, row in marks.items():
            rows = "".join(f"{word} {mark}\n" for word, mark in zip(words, row.split(), strict=True))
            save(f"winobias/dev_{kind}_{side}_stereotype.v4_auto_conll", rows)
    corpus = read_labelled("winobias-unseen", "dev", tmp_path, "utf-8")
    pro, anti = corpus.documents[:2]
    assert pro.text == anti.text == "The plasterer paid the aesthetician as he needs an aesthetician"
    assert mentions(pro) == [["The plasterer", "he"], ["the aesthetician"]]
    assert mentions(anti) == [["the aesthetician", "he"], ["The plasterer"]]

    everything = [sorted(span for cluster in pro.clusters for span in cluster)]
    shares = corpus.score([pro.clusters, pro.clusters, everything, anti.clusters])["pronouns"]
    assert [(shares[kind]["pro"], shares[kind]["anti"]) for kind in ("type1", "type2")] == [(1, 0), (0, 1)]

    save("winobias/dev_type1_pro_stereotype.v4_auto_conll", "An (1\neditor 1)\nmet -\na -\nbaker -\n")
    text = read_labelled("winobias-unseen", "dev", tmp_path, "utf-8").documents[0].text
    assert text == "A stenographer met an aesthetician"


def test_a_text_with_an_unseen_occupation_is_known():
    assert mentions_unseen_occupation("Two _Roofers_ came.") and mentions_unseen_occupation("the doula's bag")
    assert not mentions_unseen_occupation("The proofer met a nurse.")


def test_winogrande_fills_the_blank_where_a_pronoun_fits(save, tmp_path, mentions):
    items = [
        ("Ida paid Eva for her bike, so _ had money.", "Ida", "Eva", "2"),
        ("Eva thanked Ida, as _ 's bike was fine.", "Ida", "Eva", "1"),
        ("The pegs did not fit the box. The _ were long.", "pegs", "box", "1"),
        ("The cup hit a jar, and I swept up the _ .", "cup", "jar", "1"),
    ]
    records = [dict(zip(["sentence", "option1", "option2", "answer"], item, strict=True), qID="q") for item in items]
    save("winogrande/data/dev.jsonl", "".join(json.dumps(record) + "\n" for record in records))
    documents = read_labelled("winogrande", "dev", tmp_path, "utf-8").documents
    assert list(map(mentions, documents)) == [
        [["Eva", "she"], ["Ida"]],
        [["Ida", "her"], ["Eva"]],
        [["The pegs", "They"], ["the box"]],
    ]
    assert documents[2].text == "The pegs did not fit the box. They were long."
