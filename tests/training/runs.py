"""Looks into the folder of a run."""

import json
import os
from pathlib import Path

import torch
from safetensors.torch import load_file
from transformers import pipeline

from tests import toy

# For a driver script: it imports from `tests`, and sums in the same order as this process does on one thread.
DRIVER_ENVIRONMENT = {**os.environ, "PYTHONPATH": str(Path(__file__).parents[2]), "OMP_NUM_THREADS": "1"}
FEW = ["--set", "train.0.documents=4", "--set", "dev.0.documents=1"]  # for a run that need not learn
FROZEN_STAGE = "{freeze: encoder, piece_tokens: null}"


def weights(folder):
    return load_file(folder / "model.safetensors")


def progress(folder):
    latest = max((folder / "training-state").glob("step-*"))
    return json.loads((latest / "progress.json").read_text(encoding="utf-8"))


def differing(first, second):
    """The names of the tensors that are not exactly equal."""
    assert first.keys() == second.keys()
    return {name for name in first if not torch.equal(first[name], second[name])}


def clusters(folder, **options):
    result = pipeline("coreference", model=str(folder), device="cpu")(toy.TEXTS[0], **options)
    return [[mention["text"] for mention in cluster["mentions"]] for cluster in result["clusters"]]


LEARNED = [["Marta", "She", "her"], ["Ravi", "He", "his"]]


def refusal(capsys):
    """The one line that the command printed."""
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("anaphor: error: ")
    return line
