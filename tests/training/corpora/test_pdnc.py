import json

import pytest

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.training.evaluation import read_labelled

TEXT = 'Ana\nLind met old Bo. "I won," said Ana. "I lost," said Bo. Lind and I left.'
FILES = {
    "novel_text.txt": TEXT,
    "character_info.csv": "Main Name,Aliases\nAna Lind,\"{'Ana', 'Lind'}\"\n\nBo Lind,\"['Bo', 'Lind']\"\n",
    "quotation_info.csv": 'speaker,quoteByteSpans\nAna,"[[22, 28]]"\nBo Lind,"[[41, 48]]"\n',
}


def write(tmp_path, files=FILES):
    folder = tmp_path / "pdnc" / "data" / "Linds"
    folder.mkdir(parents=True)
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8-sig", newline="\r\n")
    return tmp_path


def test_names_and_quoted_selves_are_scored(tmp_path):
    corpus = read_labelled("pdnc", "dev", write(tmp_path), "utf-8-sig")
    assert [TEXT[slice(*span)] for span in corpus.documents[0].name_uses] == ["Ana\nLind", "Bo", "Ana", "Bo"]
    # "old Bo" and both "I" are with Ana, the longer "met old Bo" does not count, and the last Bo is alone.
    scores = corpus.score([[[(0, 8), (13, 19), (22, 23), (35, 38), (41, 42)], [(9, 19)]]])
    assert (scores["names_b_cubed"], scores["quoted_i"]) == (pytest.approx(12 / 17), 0.5)  # from 3/4 and 2/3


def test_the_command_scores_it(tmp_path, toy_model, capsys):
    options = ["--data-dir", str(write(tmp_path)), "--model", str(toy_model), "--runtime", "torch", "--json"]
    assert main(["evaluate", "--corpus", "pdnc", *options]) == 0
    assert list(json.loads(capsys.readouterr().out)["novels"]) == ["Linds"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [("speaker;quoteByteSpans\nAna;[]", "csv:1: .* lacks"), ('speaker,quoteByteSpans\nAna,"[[1, 999]]"', "csv:2: ")],
)
def test_a_damaged_file_is_named(tmp_path, rows, message):
    with pytest.raises(AnaphorError, match=message):
        read_labelled("pdnc", "dev", write(tmp_path, FILES | {"quotation_info.csv": rows}), "utf-8-sig")


def test_it_is_not_for_training(tmp_path):
    with pytest.raises(AnaphorError, match="only for measuring"):
        read_labelled("pdnc", "train", tmp_path, "utf-8-sig")
