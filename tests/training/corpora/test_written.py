import json
import re

import pytest

from anaphor import AnaphorError
from anaphor.pipelines.languages.guess import foreign_language
from anaphor.training.corpora.written import WRITTEN_FOLDERS, from_brackets, read_written
from anaphor.training.evaluation import read_labelled
from tests.conftest import SHARED


@pytest.fixture(scope="module")
def splits():
    return {split: read_labelled("written", split, None, "utf-8").documents for split in ("train", "dev")}


def test_mentions_nest():
    document = from_brackets("[1 Ann] met [12 [1 her] son].\n\n[12 He]'s 5.")
    assert document.text == "Ann met her son.\n\nHe's 5."
    assert [[document.text[slice(*span)] for span in each] for each in document.clusters] == [
        ["Ann", "her"],
        ["her son", "He"],
    ]


@pytest.mark.parametrize(
    ("marked", "cause"), [("[1 Ann left", "not closed"), ("Ann]", "stray ]"), ("[Ann]", r"stray \[")]
)
def test_broken_brackets_are_refused(marked, cause):
    with pytest.raises(AnaphorError, match=cause):
        from_brackets(marked)


def test_no_text_comes_twice_and_no_span_is_in_two_entities(splits):
    documents = splits["train"] + splits["dev"]
    assert len({document.text for document in documents}) == len(documents)
    assert 0.02 < len(splits["dev"]) / len(documents) < 0.06
    for document in documents:
        spans = [span for cluster in document.clusters for span in cluster]
        assert len(set(spans)) == len(spans), document.id
    with pytest.raises(AnaphorError, match="no test split"):
        read_written("written", "test")


@pytest.mark.parametrize("name", sorted(set(WRITTEN_FOLDERS) - {"written"}))
def test_each_other_corpus_is_in_its_language(name):
    documents = read_written(name, "dev")
    longest = max(documents, key=lambda document: len(document.text))
    assert longest.clusters
    assert foreign_language(longest.text, [WRITTEN_FOLDERS[name][:2]]) is None
    assert foreign_language(longest.text, ["ko"]) is not None


def test_no_text_echoes_a_plain_case(splits):
    path = SHARED / "plain-cases.jsonl"
    if not path.is_file():
        pytest.skip("plain-cases.jsonl is absent")

    def runs(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(*(words[shift:] for shift in range(6)), strict=False))

    cases = {run for line in path.read_text(encoding="utf-8").splitlines() for run in runs(json.loads(line)["text"])}
    assert [document.id for document in splits["train"] if cases & runs(document.text)] == []
