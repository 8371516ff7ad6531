import json
import os
import tarfile
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pytest
import torch
import yaml
from accelerate.state import AcceleratorState, GradientState
from huggingface_hub import ModelCard
from transformers import pipeline

from anaphor.pipelines.formats.documents import read_documents
from anaphor.training import train as training
from tests import hub_server, toy

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # whatever the code under test does
os.environ["LANGSMITH_TRACING_V2"] = "false"  # it overrides LangChain's other switches
ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"


def pytest_xdist_setupnodes():
    """Workers inherit this. Tiny models gain nothing from threads, which would only wait for a core."""
    os.environ["OMP_NUM_THREADS"] = "1"


@contextmanager
def threads(count):
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@pytest.fixture
def two_threads():
    with threads(2):
        yield


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANAPHOR_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def corpora_dir(tmp_path_factory):
    """Unpacks a real corpus once and gives the folder that holds it, or skips the test."""
    folder = tmp_path_factory.mktemp("corpora")

    def unpack(name):
        archive = SHARED / "data" / f"{name}.tar.xz"
        if not archive.is_file():
            pytest.skip(f"{archive} is absent")
        if not (folder / name).exists():
            with tarfile.open(archive) as files:
                files.extractall(folder, filter="data")
        return folder

    return unpack


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """Gives the folder of an untrained encoder of an architecture."""
    return cache(lambda architecture="bert": toy.write_encoder(tmp_path_factory.mktemp(architecture), architecture))


@pytest.fixture(scope="session")
def toy_recipe(tmp_path_factory, tiny_encoder):
    """A recipe file. `train.jsonl` and `dev.jsonl` lie beside it."""
    folder = tmp_path_factory.mktemp("toy")
    recipe = {
        "encoder": str(tiny_encoder()),
        "config": {"head_size": 32, "window_size": 32, "max_mention_width": 4},
        "train": str(toy.write_records(folder / "train.jsonl", map(toy.story, range(24)))),
        "dev": str(toy.write_records(folder / "dev.jsonl", map(toy.story, range(100, 105)))),
        "epochs": 1,
        "freeze": "nothing",
        "encoder_learning_rate": 3e-3,
        "head_learning_rate": 5e-3,
    }
    (folder / "recipe.yaml").write_text(yaml.safe_dump(recipe), encoding="utf-8")
    return folder / "recipe.yaml"


@pytest.fixture(scope="session")
def train(toy_recipe):
    """Runs the training command in this process, on the toy recipe, and gives its exit status."""

    def run(output_dir, *arguments):
        try:
            return training.main(["--recipe", str(toy_recipe), "--output-dir", str(output_dir), *map(str, arguments)])
        finally:  # Accelerate keeps its settings for the life of a process
            AcceleratorState._reset_state(reset_partial_state=True)
            GradientState._reset_state()

    return run


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory, train):
    """The folder of a finished run, whose model has learned the stories. Tests only read it."""
    for seed in (0, 2, 4):  # a run this short may get stuck, and what a seed draws depends on torch's version
        folder = tmp_path_factory.mktemp("runs") / "toy-model"
        assert train(folder, "--epochs", 6, "--seed", seed) == 0
        if ModelCard.load(folder / "README.md").data.eval_results[0].metric_value > 95:
            return folder
    pytest.fail("the toy model did not learn the stories")


@pytest.fixture(scope="session")
def toy_corefqa(tmp_path_factory, train):
    """The same for CorefQA, with all three kinds of stage. Its questions, `who.json`, lie beside it."""
    folder = tmp_path_factory.mktemp("runs") / "toy-corefqa"
    questions = folder.parent / "who.json"
    questions.write_text(json.dumps(toy.questions(range(200, 240))), encoding="utf-8")
    stages = [{"questions": str(questions)}, {"sampled_queries": 0}, {"epochs": 16, "sampled_queries": 4}]
    config = {"head_size": 32, "window_size": 64, "max_query_tokens": 14, "max_mention_width": 4, "head_dropout": 0.0}
    config["encoder_config"] = {"attention_probs_dropout_prob": 0.0, "hidden_dropout_prob": 0.0}
    assert train(folder, "--task", "corefqa", "--stages", json.dumps(stages), "--config", json.dumps(config)) == 0
    return folder


@pytest.fixture(scope="session")
def toy_pipeline(toy_model):
    return pipeline("coreference", model=str(toy_model), device="cpu", runtime="torch")


@pytest.fixture
def hub(monkeypatch, tmp_path_factory):
    """An empty loopback Hub, which this process and its children use in place of the public one."""
    with hub_server.Hub() as server:
        server.redirect_clients(monkeypatch, tmp_path_factory.mktemp("hf-home"))
        yield server


@pytest.fixture(scope="session")
def erica_data(tmp_path_factory):
    """The training file of each of ERICA's tasks."""
    folder = tmp_path_factory.mktemp("erica-data")
    facts = toy.write_records(folder / "facts.jsonl", map(toy.fact_story, range(40)))
    return dict.fromkeys(["erica-pretraining", "document-relations", "sentence-relations"], facts) | {
        "multiple-choice": toy.write_records(folder / "choices.json", [[*map(toy.choice_question, range(40))]]),
        "entity-typing": toy.write_records(folder / "types.jsonl", map(toy.typed_mention, range(40))),
        "extractive-qa": toy.write_records(folder / "who.json", [toy.questions(range(40))]),
    }


@pytest.fixture(scope="session")
def train_erica(train, erica_data):
    def run(output_dir, task, *arguments):
        config = {"window_size": 64, "max_question_tokens": 16, "head_size": 12, "temperature": 0.2}
        limits = {"tokens": [1, 60], "facts": [1, 5]}
        pretraining = {"entity_documents": limits, "relation_documents": limits}
        options = ["--config", json.dumps(config), "--pretraining", json.dumps(pretraining), "--batch-size", 4]
        return train(output_dir, "--task", task, "--train-file", erica_data[task], *options, *arguments)

    return run


@pytest.fixture(scope="session")
def toy_erica(tmp_path_factory, train_erica):
    """Gives the folder of a finished run of a task. Tests only read it."""

    @cache
    def folder_of(task):
        folder = tmp_path_factory.mktemp("runs") / task
        assert train_erica(folder, task, "--epochs", 8) == 0
        return folder

    return folder_of


@pytest.fixture(scope="session")
def train_events(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("event-data")
    files = [toy.write_records(folder / f"{size}.jsonl", map(toy.report, range(size))) for size in (96, 8)]

    def run(output_dir, *arguments):
        options = ["--task", "events", "--train-file", files[0], "--dev-file", files[1], "--batch-tokens", 130]
        return train(output_dir, *options, *arguments)

    return run


@pytest.fixture(scope="session")
def toy_events(tmp_path_factory, train_events):
    """The folder of a finished run, whose model has learned the reports. Tests only read it."""
    folder = tmp_path_factory.mktemp("runs") / "toy-events"
    assert train_events(folder, "--stages", "[{epochs: 5}, {epochs: 1, freeze: encoder}]") == 0
    return folder


@pytest.fixture
def save(tmp_path):
    """Writes text to a file with its newlines as they are."""

    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def read(save):
    return lambda name, text: read_documents(save(name, text))


@pytest.fixture
def mentions():
    return lambda document: [[document.text[a:b] for a, b in spans] for spans in document.clusters]
