import numpy as np
import pytest
import torch
from datasets.fingerprint import Hasher
from transformers import pipeline

from anaphor import AnaphorError, Document
from anaphor.pipelines.runtimes.interface import Runtime
from anaphor.pipelines.runtimes.steps.links import LinkScores
from anaphor.pipelines.runtimes.steps.span import FindMentions, FoundMentions, ScoreLinks
from anaphor.pipelines.runtimes.table import RUNTIMES
from anaphor.pipelines.runtimes.torch_runtime import TorchRuntime
from tests.results import phrases

TEXT = "Marta lost her key."


class FirstAndLastWord(Runtime):
    """Uses no model: it links the word before the full stop to the first."""

    title = "a third runtime"

    def __init__(self, model):
        pass

    @staticmethod
    def obstacle(model):
        return None if model.dtype == torch.float32 else "it takes float32"

    def run(self, step):
        if isinstance(step, ScoreLinks):
            return LinkScores(np.zeros((2, 1), int), np.array([[-np.inf], [9.0]]))
        words = len(step.batch.sentences)
        return FoundMentions(np.array([[0, 0], [words - 2, words - 2]]), np.ones(2), {}, np.zeros((words, 0)))


@pytest.fixture
def coref():
    return pipeline("coreference", device="cpu")


def test_a_third_runtime_is_a_class_and_a_line_in_the_table(coref, monkeypatch):
    monkeypatch.setitem(RUNTIMES, "third", FirstAndLastWord)
    assert phrases(coref(TEXT, runtime="third")) == [["Marta", "key"]]
    assert phrases(coref(TEXT)) == [["Marta", "her"]]
    coref.model.bfloat16()
    with pytest.raises(AnaphorError, match="cannot use a third runtime, as it takes float32"):
        coref(TEXT, runtime="third")


def test_runtimes_follow_a_model_that_is_put_in_the_place_of_the_first(coref):
    assert coref(TEXT)["clusters"]
    coref.model = type(coref.model)(coref.model.config).eval()
    assert phrases(coref(TEXT)) != [["Marta", "her"]]


def test_using_a_runtime_does_not_change_a_pipelines_hash(coref):
    coref(TEXT, runtime="torch")
    before = Hasher.hash(coref)
    coref(TEXT, runtime="onnx")
    assert Hasher.hash(coref) == before


def test_scores_are_float32_arrays_whatever_the_models_precision(coref):
    runtime = TorchRuntime(coref.model.bfloat16())
    batch = coref.featurizer.collate([coref.featurizer.encode(Document.from_text(TEXT))])
    found = runtime.run(FindMentions(batch, "ontonotes", given=np.array([[0, 0], [2, 2]]), with_word_tags=True))
    links = runtime.run(ScoreLinks(found.columns))
    scores = [found.probabilities, found.columns["vectors"], found.word_tags, links.scores]
    assert [each.dtype for each in scores] == [np.float32] * 4
    assert links.probabilities()[1, 1:].sum() > 0.9
