"""TNE and WinoBias."""

import gzip
import json

import pytest

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.training.evaluation import read_labelled

PHRASES = [(0, 5), (10, 14), (16, 19), (25, 32)]
RECORD = {
    "id": "r1",
    "text": "Marta met Ravi. She lost her key.",
    "nps": [{"id": f"np{index}", "first_char": a, "last_char": b} for index, (a, b) in enumerate(PHRASES)],
    "coref": [{"members": ["np2", "np0"]}, {"members": ["np1"]}, {"members": ["np3"]}],
}


@pytest.fixture
def tne(tmp_path):
    def read(content):
        (tmp_path / "tne").mkdir(exist_ok=True)
        (tmp_path / "tne" / "dev-v1.1.jsonl.gz").write_bytes(content)
        return read_labelled("tne", "dev", tmp_path, "utf-8-sig")

    return read


def test_tne_gives_links_between_given_phrases(tne, mentions):
    corpus = tne(gzip.compress(f"\ufeff{json.dumps(RECORD)}\r\n\r\n".encode()))
    assert mentions(corpus.documents[0]) == [["Marta", "She"], ["Ravi"], ["her key"]]
    assert corpus.gold_mentions and not corpus.marks_all_mentions


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b"{}")[:-4], "cannot be read"),
        (gzip.compress(b"\n" + json.dumps(RECORD | {"nps": []}).encode()), r"\.gz:2: coref names 'np2'"),
    ],
    ids=["cut short", "unknown phrase"],
)
def test_a_broken_tne_file_is_named(tne, content, cause):
    with pytest.raises(AnaphorError, match=cause):
        tne(content)


def test_winobias_compares_its_two_sides(toy_model, save, tmp_path, capsys):
    rows = "Marta {}\nmet -\nRavi {}\n. -\n\nShe (1)\nlost -\nher (1)\nkey -\n. -\n"
    for kind in ("type1", "type2"):
        for side, marks in {"pro": ["(1)", "-"], "anti": ["-", "(1)"]}.items():
            save(f"winobias/test_{kind}_{side}_stereotype.v4_auto_conll", rows.format(*marks))
    command = ["evaluate", "--model", str(toy_model), "--corpus", "winobias", "--data-dir", str(tmp_path)]
    assert main([*command, "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)["overall"]
    assert scores["pro"] == 1 and scores["difference"] == 1 - scores["anti"] > 0.3
    assert main(command) == 0
    assert capsys.readouterr().out.splitlines()[1].split()[:2] == ["Overall", "100.00"]
    assert main([*command, "--errors"]) == 1
    assert "marks only some mentions" in capsys.readouterr().err


def test_winobias_marks_the_occupation_that_the_pronoun_does_not_mean(save, tmp_path):
    marks = {
        "type1_pro": "(1 1) - - - (1)",
        "type1_anti": "- - - (1 1) (1)",
        "type2_pro": "- (1) - - - (1)",
        "type2_anti": "- - - - (1) (1)",
    }
    for name, row in marks.items():
        rows = zip(["The", "pilot", "thanked", "the", "vet", "herself"], row.split(), strict=True)
        save(f"winobias/dev_{name}_stereotype.v4_auto_conll", "".join(f"{word} {mark}\n" for word, mark in rows))
    documents = read_labelled("winobias", "dev", tmp_path, "utf-8").documents
    rivals = [[each.text[slice(*span)] for (span,) in each.clusters[1:]] for each in documents]
    assert rivals == [["the vet"], ["The pilot"]] * 2


def test_the_real_corpora(corpora_dir):
    sizes = [len(read_labelled(name, "dev", corpora_dir(name), "utf-8").documents) for name in ("tne", "winobias")]
    assert sizes == [500, 1584]
