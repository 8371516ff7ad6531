from anaphor.training.tasks.cached_outputs import cached_outputs
from tests import toy


def test_each_batch_is_encoded_once_and_a_new_threshold_still_counts(toy_pipeline, monkeypatch):
    model, passes = toy_pipeline.model, []
    plain = [toy_pipeline(text) for text in toy.TEXTS]
    with model.encoder.register_forward_hook(lambda *_: passes.append(1)), cached_outputs(model):
        assert [toy_pipeline(text) for text in toy.TEXTS * 2] == plain * 2
        monkeypatch.setattr(model.config, "link_biases", {"custom": -99.0})
        assert toy_pipeline(toy.TEXTS[0])["clusters"] == [] != plain[0]["clusters"]
    assert len(passes) == len(toy.TEXTS)
