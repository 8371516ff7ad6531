from threading import Barrier

import pytest
from transformers import pipeline

from anaphor.pipelines.overlap import overlapped
from tests import toy
from tests.conftest import threads


def test_two_pieces_are_worked_on_at_once_and_come_in_order():
    together = Barrier(2, timeout=60)

    def work(piece):
        together.wait()
        return -piece

    assert list(overlapped(work, range(6))) == [0, -1, -2, -3, -4, -5]


def test_it_reads_little_ahead_and_an_error_comes_in_its_place():
    pieces = iter([1, 2, 0, *range(3, 100)])
    outcomes = overlapped(lambda piece: 2 // piece, pieces)
    assert [next(outcomes), next(outcomes)] == [2, 1]
    with pytest.raises(ZeroDivisionError):
        next(outcomes)
    assert len(list(pieces)) > 90


@pytest.mark.parametrize("shape", ["texts", "book"])
def test_results_are_those_of_one_thread(toy_model, monkeypatch, shape):
    stories = [toy.story(seed)["text"] for seed in range(300, 360)]
    inputs = {"texts": [*stories, "", {"id": 7, "text": stories[0]}], "book": "\n\n".join(stories)}[shape]
    coref = pipeline("coreference", model=str(toy_model), device="cpu", model_kwargs={"words_per_part": 512})
    monkeypatch.setattr("anaphor.pipelines.batching._CHARACTERS_PER_SHARE", 300)
    uses = []
    for module in ("flows.documents", "entities.books"):
        monkeypatch.setattr(f"anaphor.pipelines.{module}.overlapped", lambda *args: uses.append(1) or overlapped(*args))
    with threads(1):
        alone = coref(inputs, resolve=True)
    assert not uses
    with threads(2):
        assert coref(inputs, resolve=True) == alone
    assert uses
