import json
import shutil

import pytest

from anaphor.training.tasks import entities
from anaphor.training.tasks.languages import languages_of
from tests import toy
from tests.training import runs

ENGLISH = "Anna lost her key, and she did not find it."
GERMAN = "Anna hat ihren Schlüssel verloren, und sie findet ihn nicht."
SWAHILI = [  # each is too short to tell
    "Mtoto alikwenda sokoni kununua matunda.",
    "Mama yake alikuwa akipika chakula cha jioni.",
    "Wanafunzi wote wanasoma vitabu vipya darasani.",
]


def config(folder):
    return json.loads((folder / "config.json").read_text(encoding="utf-8"))


@pytest.fixture
def german(tmp_path):
    record = {"text": GERMAN, "clusters": [[[0, 4], [GERMAN.index("sie"), GERMAN.index("sie") + 3]]]}
    return toy.write_records(tmp_path / "german.jsonl", [record] * 3)


@pytest.mark.parametrize(
    ("corpora", "expected"),
    [
        ([[ENGLISH] * 99 + [GERMAN]], ["en"]),
        ([[ENGLISH] * 99, [GERMAN]], ["en", "de"]),
        ([[ENGLISH] + [GERMAN] * 3], ["de", "en"]),
        ([SWAHILI], ["und"]),
        ([["12 34"], []], []),
    ],
)
def test_a_corpus_gives_its_languages_but_a_stray_text_does_not(corpora, expected):
    assert languages_of(corpora) == expected


@pytest.mark.parametrize(
    ("named", "options", "expected"),
    [(["en"], [], ["de", "en"]), ([], [], ["de"]), (["en"], ["--set", "config.languages=[]"], [])],
)
def test_fine_tuning_adds_the_data_s_languages_unless_the_recipe_sets_them(
    named, options, expected, train, toy_model, german, tmp_path
):
    start = shutil.copytree(toy_model, tmp_path / "start", ignore=shutil.ignore_patterns("training-state"))
    (start / "config.json").write_text(json.dumps(config(start) | {"languages": named}), encoding="utf-8")
    assert train(tmp_path / "out", "--model", start, "--train-file", german, *options) == 0
    assert config(tmp_path / "out")["languages"] == expected
    assert ("language: de\n" in (tmp_path / "out" / "README.md").read_text(encoding="utf-8")) == bool(expected)


def test_dev_data_is_scored_whatever_its_language(train, german, tmp_path, monkeypatch):
    seen = []

    class Watched(entities.CoreferencePipeline):
        def __call__(self, *arguments, **options):
            seen.extend(self.model.config.languages)
            return super().__call__(*arguments, **options)

    monkeypatch.setattr(entities, "CoreferencePipeline", Watched)
    assert train(tmp_path / "out", "--set", "train.0.documents=2", "--set", f"dev={german}") == 0
    assert (seen, config(tmp_path / "out")["languages"]) == ([], ["en"])


def test_a_teacher_teaches_no_language_that_it_cannot_read(train, toy_model, german, tmp_path, capsys):
    options = ["--teacher", toy_model, "--unlabelled", german, *runs.FEW]
    assert train(tmp_path / "out", *options) == 0
    assert "the teacher reads only en, so its labels will be poor in 3 of 3 passages" in capsys.readouterr().err
    assert config(tmp_path / "out")["languages"] == ["en"]


def test_a_language_that_is_no_code_is_refused(train, tmp_path, capsys):
    assert train(tmp_path, "--set", "config.languages=[German]") == 1
    assert "languages must be ISO 639 codes" in runs.refusal(capsys)
