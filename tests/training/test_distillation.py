import json
import shutil

import pytest

from anaphor.pipelines.runtimes.graph_runtime import GraphRuntime
from anaphor.training.corpora.corpus import public_name
from anaphor.training.tasks import teacher
from tests import toy
from tests.training import runs


@pytest.fixture
def texts(tmp_path, monkeypatch):
    monkeypatch.setenv("ANAPHOR_CACHE", str(tmp_path / "cache"))
    return toy.write_records(tmp_path / "texts.jsonl", ({"text": toy.story(seed)["text"]} for seed in range(200, 300)))


def test_a_student_learns_from_plain_text_alone_and_labels_are_made_once(
    train, toy_model, texts, tmp_path, monkeypatch
):
    options = ["--teacher", toy_model, "--unlabelled", texts, "--train", "[]", "--dev", "[]"]
    assert (
        train(
            tmp_path / "student", *options, "--epochs", 4, "--encoder-learning-rate", 1e-3, "--head-learning-rate", 2e-3
        )
        == 0
    )
    assert runs.clusters(tmp_path / "student") == runs.LEARNED
    card = (tmp_path / "student" / "README.md").read_text(encoding="utf-8")
    assert "| texts.jsonl | custom | 90 |" in card and "model-labelled, by toy-model" in card
    assert str(tmp_path) not in card

    monkeypatch.setattr(teacher, "_label", lambda *_: pytest.fail("labelled again"))
    assert train(tmp_path / "again", *options, "--recipe", "distil", "--model", toy_model, "--max-examples", 1) == 0


def test_scored_text_is_not_taught_and_a_teachers_new_threshold_counts(train, toy_model, toy_recipe, texts, tmp_path):
    with texts.open("a", encoding="utf-8") as file:
        file.write(json.dumps({"text": f"Hello. {toy.story(100)['text']}"}))
    copy = shutil.copytree(toy_model, tmp_path / "teacher")
    config = json.loads((copy / "config.json").read_text(encoding="utf-8")) | {"link_biases": {"custom": -99.0}}
    (copy / "config.json").write_text(json.dumps(config), encoding="utf-8")
    for name, model in {"first": toy_model, "second": copy}.items():
        assert train(tmp_path / name, "--teacher", model, "--unlabelled", texts, "--max-examples", 2) == 0
    labels = [json.loads(path.read_bytes()) for path in (tmp_path / "cache" / "labels").glob("*.json")]
    assert sorted(max(len(cluster) for each in file for cluster in each["custom"]) > 1 for file in labels) == [0, 1]
    assert len(labels[0]) <= 100


@pytest.mark.parametrize(
    ("repeats", "pieces"), [("", 5), ("unlabelled: 3", 15), ("unlabelled: 0, unlabelled/b.jsonl: 2", 6)]
)
def test_each_source_of_plain_text_may_have_its_own_repeats(train, toy_model, tmp_path, monkeypatch, repeats, pieces):
    monkeypatch.setenv("ANAPHOR_CACHE", str(tmp_path / "cache"))
    sources = [
        str(toy.write_records(tmp_path / name, ({"text": toy.story(seed)["text"]} for seed in seeds)))
        for name, seeds in {"a.jsonl": [200, 201], "b.jsonl": [202, 203, 204]}.items()
    ]
    options = ["--teacher", toy_model, "--unlabelled", json.dumps(sources), "--train", "[]", "--epochs", 1]
    assert train(tmp_path / "out", *options, "--repeats", f"{{{repeats}}}", "--batch-size", 1) == 0
    assert f", {pieces} steps," in (tmp_path / "out" / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--teacher TEACHER", "`teacher` and `unlabelled` go together"),
        ("--teacher TEACHER --unlabelled gone.txt", "gone.txt"),
        ("--teacher TEACHER --unlabelled DEV", "has no text, apart from"),
        ("--teacher TEACHER --unlabelled TEXTS --scheme mine", "the teacher has custom, and none of the schemes mine"),
        ("--repeats {trian.jsonl:\t2}", "did you mean 'train.jsonl'"),
    ],
)
def test_refusals(train, toy_model, toy_recipe, texts, tmp_path, capsys, options, cause):
    places = {"TEACHER": toy_model, "TEXTS": texts, "DEV": toy_recipe.with_name("dev.jsonl")}
    capsys.readouterr()
    assert train(tmp_path / "out", *(places.get(each, each.replace("\t", " ")) for each in options.split(" "))) == 1
    assert cause in runs.refusal(capsys)


def test_a_teacher_labels_in_the_scoring_runtime(train, toy_model, texts, tmp_path, monkeypatch):
    monkeypatch.setattr(GraphRuntime, "read", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(tmp_path / "out", "--teacher", toy_model, "--unlabelled", texts, "--scoring-runtime", "onnx")
    assert not list((tmp_path / "cache" / "labels").glob("*.json"))


def test_a_runs_adapter_has_the_runs_name(tmp_path):
    (tmp_path / "first-step" / "adapter").mkdir(parents=True)
    assert public_name(str(tmp_path / "first-step" / "adapter")) == "first-step"
