import json

import pytest

from anaphor import AnaphorError, Document
from anaphor.pipelines.formats.records import document_from_record
from anaphor.training.corpora import write_documents
from anaphor.training.corpora.corpus import Corpus
from anaphor.training.recipe import load_recipe
from anaphor.training.tasks import exclusion
from anaphor.training.tasks.registry import TASKS
from tests import toy
from tests.training import runs


def record(number):
    """It serves entities, events and relations, and shares no long run of words with another."""
    words = ["Marta", "lost", "it", *(f"word{number}x{index}" for index in range(15))]
    return {
        "text": " ".join(words),
        "clusters": [[[0, 5], [11, 13]]],
        "events": [{"start": 6, "end": 10}],
    }


def facts(number):
    return {
        "text": record(number)["text"],
        "entities": [[[0, 5]], [[11, 13]]],
        "relations": [{"head": 0, "tail": 1, "relation": "R1"}],
    }


def task_of(name, folder, exclude, make=record):
    file = toy.write_records(folder / "train.jsonl", map(make, range(4)))
    recipe = load_recipe("from-encoder", {"task": name, "train": str(file), "exclude": list(map(str, exclude))})
    return TASKS[name](recipe, None, "utf-8")


def numbers(task):
    return [int(text.split()[3][4]) for texts in task.training_texts() for text in texts]


@pytest.mark.parametrize(
    ("name", "make"), [("span", record), ("corefqa", record), ("events", record), ("document-relations", facts)]
)
@pytest.mark.parametrize(("excluded", "trained"), [(1, [0, 2]), (3, [0, 1])])  # the last would be held out
def test_every_task_leaves_out_what_is_excluded(name, make, excluded, trained, tmp_path):
    task = task_of(name, tmp_path, [toy.write_records(tmp_path / "scored.jsonl", [make(excluded)])], make)
    assert task.data_digest() == task_of(name, tmp_path, [], make).data_digest()  # as stored runs have it
    task.drop_excluded()
    assert numbers(task) == trained
    assert task.exclusion.notes() == ["`exclude` leaves out 1 of the training texts"]


@pytest.mark.parametrize("name", ["span", "events"])
def test_plain_text_can_be_excluded(name, tmp_path):
    (tmp_path / "scored.txt").write_text(f"News.\n\nAs told: {record(0)['text']}", encoding="utf-8")
    plain = toy.write_records(tmp_path / "scored.jsonl", [{"text": record(2)["text"]}])
    task = task_of(name, tmp_path, [tmp_path / "scored.txt", plain])
    task.drop_excluded()
    assert numbers(task) == [1]


def test_a_conll_file_excludes_its_words_and_a_damaged_one_is_refused(tmp_path):
    write_documents([document_from_record(record(0))], tmp_path / "scored.conll")
    task = task_of("span", tmp_path, [tmp_path / "scored.conll"])
    task.drop_excluded()
    assert numbers(task) == [1, 2]
    (tmp_path / "scored.conll").write_text("#begin document (a); part 0\na 0 0 Marta (1\n", encoding="utf-8")
    with pytest.raises(AnaphorError, match=r"scored\.conll"):
        task_of("span", tmp_path, [tmp_path / "scored.conll"])


def test_excluding_all_is_refused(tmp_path):
    with pytest.raises(AnaphorError, match="leaves nothing to train on"):
        task_of("events", tmp_path, [tmp_path / "train.jsonl"]).drop_excluded()


def test_a_run_trains_on_the_rest_and_does_not_resume_with_other_exclusions(train, tmp_path, capsys):
    file = toy.write_records(tmp_path / "train.jsonl", map(record, range(4)))
    scored = toy.write_records(tmp_path / "scored.jsonl", [record(0)])
    assert train(tmp_path / "out", "--train-file", file, "--exclude", json.dumps([str(scored)])) == 0
    assert runs.progress(tmp_path / "out")["steps"] == 2
    assert "`exclude` leaves out 1 of the training texts" in capsys.readouterr().err
    assert train(tmp_path / "out", "--train-file", file) == 1
    assert "differs in exclude" in runs.refusal(capsys)


def test_excluding_the_unseen_occupations_drops_each_text_that_has_one(monkeypatch):
    monkeypatch.setattr(exclusion, "_read", lambda *_: ["A sentence of the bias test."])
    corpus = Corpus("mine", "train", [Document.from_text(text) for text in ("The roofer left.", "The nurse left.")])
    for name, kept in [("winobias-unseen", corpus.texts[1:]), ("winobias", corpus.texts)]:
        recipe = load_recipe("fine-tune", {"train": "a", "exclude": name})
        assert exclusion.Exclusion(recipe, None, None, "utf-8").drop_from(corpus).texts == kept
