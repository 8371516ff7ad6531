import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from transformers import pipeline

from anaphor import AnaphorError, SpanCorefModel
from anaphor.cli import main
from anaphor.pipelines.entities.results import spans_of
from anaphor.pipelines.runtimes.onnx_encoder import OnnxEncoder
from anaphor.pipelines.runtimes.onnx_runtime import OnnxRuntime
from anaphor.pipelines.runtimes.sessions import Session
from anaphor.training.trainable import add_lora
from tests import toy

TEXTS = [toy.story(seed)["text"] for seed in range(300, 306)]


@pytest.fixture
def coref(toy_model):
    return pipeline("coreference", model=str(toy_model), device="cpu")


@pytest.fixture
def passes(monkeypatch):
    """Grows with each pass through ONNX Runtime."""
    run, calls = Session.run, []
    monkeypatch.setattr(Session, "run", lambda *args: calls.append(1) or run(*args))
    return calls


def states(encoder, ids, mask, segments=None):
    with torch.no_grad():
        embeddings = encoder.get_input_embeddings()(ids)
        return encoder(inputs_embeds=embeddings, attention_mask=mask, token_type_ids=segments).last_hidden_state


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_the_graph_gives_the_encoders_vectors_but_for_rounding(tiny_encoder, architecture):
    torch.manual_seed(0)
    encoder = SpanCorefModel.from_encoder(tiny_encoder(architecture), window_size=32).encoder.eval()
    for parameter in encoder.encoder.parameters():  # fresh layers are too near the identity to show a fault
        parameter.data += 0.15 * torch.randn_like(parameter)
    ids, mask = torch.randint(5, 30, (3, 20)), (torch.arange(20) < torch.tensor([[20], [7], [1]])).long()
    segments = torch.randint(encoder.config.type_vocab_size, ids.shape)
    exact, rounded = (states(each, ids, mask, segments)[mask > 0] for each in (encoder, OnnxEncoder(encoder)))
    assert 0 < (exact - rounded).norm() / exact.norm() < 0.05


@pytest.mark.parametrize("model", ["toy_model", "toy_corefqa"])
def test_it_is_the_default_and_finds_the_clusters_that_torch_does(request, model, passes):
    coref = pipeline("coreference", model=str(request.getfixturevalue(model)), device="cpu")
    exact = list(map(spans_of, coref(TEXTS, runtime="torch")))
    assert all(exact) and not passes
    assert list(map(spans_of, coref(TEXTS))) == exact and passes


def test_a_windows_vectors_do_not_depend_on_its_company(coref, two_threads):
    encoder, ids = OnnxEncoder(coref.model.encoder), torch.arange(5, 29).view(2, 12)
    together = states(encoder, ids, (torch.arange(12) < torch.tensor([[12], [5]])).long())
    assert torch.equal(together[1, :5], states(encoder, ids[1:, :5], torch.ones(1, 5, dtype=torch.long))[0])


def test_the_graph_follows_the_weights(coref):
    runtime = OnnxRuntime(coref.model)
    first = runtime.encoder()
    assert runtime.encoder() is first
    weight = coref.model.encoder.encoder.layer[0].output.dense.weight
    weight.grad = torch.ones_like(weight)
    torch.optim.AdamW([weight], fused=True).step()
    assert runtime.encoder() is not first


def test_a_used_pipeline_is_saved_and_pickled_whole(coref, tmp_path):
    results = coref(TEXTS)
    coref.save_pretrained(tmp_path)
    assert pipeline("coreference", model=str(tmp_path), device="cpu")(TEXTS) == results
    assert pickle.loads(pickle.dumps(coref))(TEXTS) == results


@pytest.mark.parametrize("part", ["model", "encoder"])
def test_a_compiled_model_runs_in_onnx_runtime_and_is_saved_whole(coref, part, passes, tmp_path):
    expected = coref(TEXTS)
    model = coref.model
    if part == "model":
        model = torch.compile(model)
    else:
        model.encoder = torch.compile(model.encoder)
    compiled = pipeline("coreference", model=model, tokenizer=coref.tokenizer, device="cpu")
    passes.clear()
    assert compiled(TEXTS) == expected and passes
    compiled.save_pretrained(tmp_path)
    assert pipeline("coreference", model=str(tmp_path), device="cpu")(TEXTS) == expected


def test_threads_may_make_the_first_call_together(coref, two_threads):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(coref, TEXTS)) == list(map(coref, TEXTS))


def test_where_it_is_absent_torch_runs_and_asking_for_onnx_says_what_to_install(coref, monkeypatch, passes):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert coref(TEXTS[0])["clusters"] and not passes
    with pytest.raises(AnaphorError, match=r"pip install onnx onnxruntime$"):
        coref(TEXTS, runtime="onnx")


def test_models_that_it_cannot_run_are_told_why(coref, tiny_encoder):
    assert "BERT or RoBERTa" in OnnxRuntime.obstacle(
        SpanCorefModel.from_encoder(tiny_encoder("modernbert"), window_size=32)
    )
    add_lora(coref.model, 2)
    assert "adapter" in OnnxRuntime.obstacle(coref.model)
    assert "bfloat16" in OnnxRuntime.obstacle(coref.model.bfloat16())


@pytest.mark.parametrize(
    ("options", "device"), [({}, "cpu"), ({"runtime": "torch"}, "mps"), ({"device": "mps"}, "mps")]
)
def test_a_mac_gets_it_unless_torch_or_a_device_is_asked_for(coref, monkeypatch, options, device):
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr("transformers.pipelines.base.is_torch_cuda_available", lambda: False)
    monkeypatch.setattr("transformers.pipelines.base.is_torch_mps_available", lambda: True)
    monkeypatch.setattr(SpanCorefModel, "to", lambda model, device: model)
    assert type(coref)(coref.model, coref.tokenizer, **options).device.type == device


def test_an_unknown_runtime_is_refused(coref):
    with pytest.raises(AnaphorError, match="runtime 'onyx'"):
        coref(TEXTS, runtime="onyx")


def test_the_command_line_chooses(toy_model, toy_events, passes):
    for runtime in ("torch", "onnx"):
        assert main(["predict", "--model", str(toy_model), "--runtime", runtime, "--text", TEXTS[0]]) == 0
        assert bool(passes) == (runtime == "onnx")
    assert main(["predict", "--model", str(toy_events), "--runtime", "onnx", "--text", TEXTS[0]]) == 1
