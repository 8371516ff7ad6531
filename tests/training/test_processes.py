import socket
import subprocess
import sys

import pytest
import torch
import yaml
from transformers import pipeline

from anaphor.training.evaluation import read_labelled
from tests import toy
from tests.training import gathered_run, recorded_run, runs

EPOCHS = 3  # two in the first stage, one in the second


def launch_two(driver, folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = f"launch --multi_gpu --num_processes 2 --main_process_ip 127.0.0.1 --main_process_port {port}"
    command = [sys.executable, "-m", "accelerate.commands.accelerate_cli", *launch.split(), driver.__file__]
    command += [folder, "--recipe", folder / "recipe.yaml", "--output-dir", folder / "out"]
    subprocess.run(command, env=runs.DRIVER_ENVIRONMENT | {"ACCELERATE_USE_CPU": "1"}, check=True, timeout=600)


@pytest.fixture(scope="module")
def two_ranks(tmp_path_factory, toy_model):
    """Eleven documents in batches of two: four have no mention, and only one has the second scheme."""
    folder = tmp_path_factory.mktemp("ranks")
    quiet = [{"text": "The rain went on." + " on" * count, "clusters": []} for count in range(4)]
    # The model is wrong about these in different degrees, so that counting any document twice would show.
    dev = [toy.story(seed) for seed in range(100, 103)]
    dev += [{**story, "clusters": story["clusters"][:1]} for story in map(toy.story, range(103, 105))]
    recipe = {
        "model": str(toy_model),
        "train": [
            str(toy.write_records(folder / "train.jsonl", [*map(toy.story, range(6)), *quiet])),
            {"corpus": str(toy.write_records(folder / "rare.jsonl", [toy.story(50)])), "scheme": "rare"},
        ],
        "dev": str(toy.write_records(folder / "dev.jsonl", dev)),
        "batch_size": 2,
        "save_steps": 2,
        "stages": [
            {"epochs": 2, "gradient_accumulation_steps": 2},
            {"epochs": 1, "batch_size": 1, "freeze": "encoder", "piece_tokens": None},
        ],
    }
    (folder / "recipe.yaml").write_text(yaml.safe_dump(recipe), encoding="utf-8")
    launch_two(recorded_run, folder)
    return folder


def record(folder, rank, number):
    return torch.load(folder / f"rank-{rank}-{number}.pt")


def test_ranks_hold_the_same_weights_after_each_epoch(two_ranks):
    earlier = None
    for epoch in range(EPOCHS):
        first, second = (record(two_ranks, rank, epoch)["weights"] for rank in (0, 1))
        assert not runs.differing(first, second)
        assert earlier is None or "scheme_heads.1.embedding" in runs.differing(first, earlier)
        earlier = first


def test_ranks_share_the_batches(two_ranks):
    assert [epoch["steps"] for epoch in runs.progress(two_ranks / "out")["history"]] == [2, 4, 10]


def test_ranks_report_the_score_of_one_process(two_ranks):
    coref = pipeline("coreference", model=str(two_ranks / "out"), device="cpu", runtime="torch")
    dev = read_labelled(str(two_ranks / "dev.jsonl"), "dev", None, "utf-8")
    assert not runs.differing(coref.model.state_dict(), record(two_ranks, 1, EPOCHS)["weights"])
    alone = dev.score(dev.predict(coref, dev.documents))["conll"]
    assert 0.5 < alone < 1
    assert [record(two_ranks, rank, EPOCHS)["scores"][0] for rank in (0, 1)] == [alone, alone]


def test_pre_training_gathers_the_other_ranks_pairs(tiny_encoder, erica_data, tmp_path):
    limits = {"tokens": [1, 60], "facts": [1, 5]}
    recipe = {"task": "erica-pretraining", "encoder": str(tiny_encoder()), "epochs": 1, "max_examples": 7}
    recipe |= {"train": str(erica_data["erica-pretraining"]), "batch_size": 2}
    recipe["pretraining"] = {"entity_documents": limits, "relation_documents": limits}
    (tmp_path / "recipe.yaml").write_text(yaml.safe_dump(recipe), encoding="utf-8")
    launch_two(gathered_run, tmp_path)
    first, second = ((tmp_path / f"rank-{rank}").read_text().splitlines() for rank in (0, 1))
    assert len(first) == 2 and first != second
    assert [line.split() for line in first] == [line.split()[::-1] for line in second]
