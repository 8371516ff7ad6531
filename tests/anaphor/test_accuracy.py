"""A floor under the default model's accuracy, in each runtime, on texts that it never saw."""

import re
from functools import cache
from pathlib import Path

import pytest
from transformers import pipeline

from anaphor import checkpoint
from anaphor.training.metrics import score_clusters

# CoNLL F1, a little under the 0.96 that both score. ONNX Runtime has more room, as its rounding differs between CPUs.
FLOORS = {"torch": 0.94, "onnx": 0.93}


def parse(marked):
    """The text without its marks, and its clusters."""
    text = ""
    open_starts = []
    clusters = {}
    for piece in re.split(r"(\[|\|\d+\])", marked):
        if piece == "[":
            open_starts.append(len(text))
        elif piece.startswith("|"):
            clusters.setdefault(piece, []).append((open_starts.pop(), len(text)))
        else:
            text += piece
    assert not open_starts, marked
    return text, list(clusters.values())


_, *MARKED = Path(__file__).with_name("labelled_texts.txt").read_text(encoding="utf-8").strip().split("\n\n")
TEXTS, KEYS = zip(*map(parse, MARKED), strict=True)


@cache
def predicted(runtime):
    coref = pipeline("coreference", model=checkpoint("span-small-en"), device="cpu", runtime=runtime)
    return [
        [[(mention["start"], mention["end"]) for mention in cluster["mentions"]] for cluster in result["clusters"]]
        for result in coref(TEXTS)
    ]


def test_the_labels_are_read_rightly():
    assert parse("[Ana|1] hid [[her|1] key|2].") == ("Ana hid her key.", [[(0, 3), (8, 11)], [(8, 15)]])
    assert min(len(cluster) for key in KEYS for cluster in key) == 2


@pytest.mark.parametrize("runtime", FLOORS)
def test_the_default_model_keeps_its_accuracy(runtime):
    assert score_clusters(KEYS, predicted(runtime))["conll"] >= FLOORS[runtime]


def test_the_runtimes_agree():
    assert score_clusters(predicted("torch"), predicted("onnx"))["conll"] >= 0.97
