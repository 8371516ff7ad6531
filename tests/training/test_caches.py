import pytest
import torch

from anaphor.pipelines.entities.results import spans_of
from anaphor.pipelines.runtimes.torch_runtime import TorchRuntime
from anaphor.training.caching_runtime import CachingRuntime
from anaphor.training.encoder_cache import cached_encoder
from tests import toy


@pytest.fixture
def passes(toy_pipeline):
    """The number of windows in each pass of the encoder."""
    sizes = []
    with toy_pipeline.model.encoder.register_forward_hook(lambda _, __, output: sizes.append(len(output[0]))):
        yield sizes


def test_each_batch_is_scored_once_and_a_new_threshold_still_counts(toy_pipeline, passes, monkeypatch):
    plain = [toy_pipeline(text) for text in toy.TEXTS]
    passes.clear()
    runtime = CachingRuntime(TorchRuntime(toy_pipeline.model))
    assert [toy_pipeline(text, runtime=runtime) for text in toy.TEXTS * 2] == plain * 2
    monkeypatch.setattr(toy_pipeline.model.config, "link_biases", {"custom": -99.0})
    assert toy_pipeline(toy.TEXTS[0], runtime=runtime)["clusters"] == [] != plain[0]["clusters"]
    assert len(passes) == len(toy.TEXTS)


@pytest.mark.parametrize(("one_by_one", "expected"), [(True, [1, 1]), (False, [2])])
def test_each_window_is_encoded_once_until_the_cache_is_taken_away(one_by_one, expected, toy_pipeline, passes):
    texts = ["Marta lost her key.", "Ravi lost his key."]
    plain = list(map(spans_of, toy_pipeline(texts)))
    passes.clear()
    with cached_encoder(toy_pipeline.model, one_by_one), torch.inference_mode():
        assert list(map(spans_of, toy_pipeline(texts))) == plain
        assert list(map(spans_of, toy_pipeline(texts[::-1]))) == plain[::-1]
    assert passes == expected
    toy_pipeline(texts)
    assert passes == [*expected, 2]
