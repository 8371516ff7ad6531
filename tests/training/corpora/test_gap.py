import json

import pytest

from anaphor import AnaphorError
from anaphor.cli import main
from anaphor.training.corpora.gap import read_gap
from anaphor.training.metrics.gap import score_gap

HEADER = "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\tURL\n"
ROWS = (
    "1\tMarta met Ravi. She lost her key.\tShe\t16\tMarta\t0\tTRUE\tRavi\t10\tFALSE\t\n"
    "2\tOmar met Lena. He didn’t find his map.\this\t30\tOmar\t0\tTRUE\tLena\t9\tFALSE\t\n"
    '3\t"Ravi met Tomas. He waved.\tHe\t17\tRavi\t1\tFALSE\tTomas\t10\tTRUE\t\n'
)


@pytest.fixture
def read(tmp_path):
    def documents(text, encoding="utf-8"):
        (tmp_path / "gap.tsv").write_bytes(text.encode(encoding))
        return read_gap(str(tmp_path / "gap.tsv"), "test")

    return documents


def test_a_quotation_mark_is_text_and_line_ends_do_not_matter(read):
    documents = read(HEADER + ROWS)
    assert (documents[2].pronoun, documents[2].gender) == ((17, 19), "masculine")
    assert documents[2].names == [((1, 5), False), ((10, 15), True)]
    assert read((HEADER + "\n" + ROWS).replace("\n", "\r\n"), "utf-8-sig") == documents


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("\t", " ", ":1: a GAP file has unquoted, tab-separated columns"),
        ("\t30\t", "\t31\t", ":3: Pronoun is 'his', but the text does not have that at offset 31"),
        ("\tTomas\t10\tTRUE\t", "", ":4: no value for B;"),
        ("FALSE", "0", ":2: B-coref is '0'"),
        ("She\t16", "key\t29", ":2: the pronoun 'key' is none of"),
    ],
)
def test_a_bad_row_is_named(read, old, new, cause):
    with pytest.raises(AnaphorError, match=f"gap.tsv{cause}"):
        read((HEADER + ROWS).replace(old, new))


def test_scores_count_pairs_of_a_pronoun_and_a_name(read):
    # Right, through a longer span; no answer; both names.
    scores = score_gap(read(HEADER + ROWS), [[(0, 9), (16, 19)], [], [(1, 5), (10, 15), (17, 19)]])
    assert scores["overall"] == pytest.approx({"recall": 2 / 3, "precision": 2 / 3, "f1": 2 / 3})
    assert (scores["feminine"]["f1"], scores["masculine"]["f1"], scores["bias"]) == (1, 0.5, 2)


def test_a_span_that_only_crosses_a_name_does_not_count(read):
    scores = score_gap(read(HEADER + ROWS)[:1], [[(2, 9), (16, 19)]])
    assert (scores["overall"]["f1"], scores["bias"]) == (0, None)


def test_evaluate_finds_gap_by_name(toy_model, tmp_path, capsys):
    (tmp_path / "gap").mkdir()
    (tmp_path / "gap" / "gap-validation.tsv").write_text(HEADER + ROWS[: ROWS.index('3\t"')], encoding="utf-8")
    command = ["evaluate", "--model", str(toy_model), "--corpus", "gap", "--data-dir", str(tmp_path)]
    assert main([*command, "--split", "dev", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["overall"]["f1"] == 1
    assert main([*command, "--split", "dev"]) == 0
    assert capsys.readouterr().out.splitlines()[-1].split() == ["Bias", "F/M", "1.00"]
    assert main(command) == 1
    assert "holds no gap-test.tsv; get it from" in capsys.readouterr().err


def test_both_families_train_on_it(train, toy_model, toy_corefqa, tmp_path, capsys):
    (tmp_path / "gap.tsv").write_text(HEADER + ROWS, encoding="utf-8")
    data = ["--train-file", tmp_path / "gap.tsv", "--dev-file", tmp_path / "gap.tsv"]
    for model in (toy_model, toy_corefqa):
        assert train(tmp_path / model.name, "--model", model, "--config", "{}", *data) == 0
        assert "gap.tsv dev: F1" in capsys.readouterr().out


def test_the_real_corpus(corpora_dir):
    sizes = [len(read_gap("gap", split, data_dir=corpora_dir("gap"))) for split in ("train", "dev", "test")]
    assert sizes == [2000, 454, 2000]
