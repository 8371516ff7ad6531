"""The traced heads against the torch code that they come from."""

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from anaphor import Document, SpanCorefModel
from anaphor.pipelines.features.words import Featurizer
from anaphor.pipelines.runtimes.graph_runtime import GraphRuntime
from anaphor.pipelines.runtimes.graphs.graph import Graph, Untraceable
from anaphor.pipelines.runtimes.graphs.span_graphs import SpanGraphs
from anaphor.pipelines.runtimes.graphs.tracer import Tracer
from anaphor.pipelines.runtimes.onnx_runtime import OnnxRuntime
from anaphor.pipelines.runtimes.steps.span import FindMentions, ScoreLinks
from anaphor.pipelines.runtimes.tensors import as_tensors
from anaphor.pipelines.runtimes.torch_runtime import TorchRuntime
from tests import toy

STORIES = [toy.story(seed)["text"] for seed in range(12)]
TEXTS = ["Marta", " ".join(STORIES * 2), 'Ravi said, "I lost the key of the house." 他们走了。', *STORIES[:2]]
TAGGERS = {"word_tags": ["other", "name"], "entity_types": ["person", "place", "time"]}
OTHER_METHODS = {"mention_encoder": "start_end", "antecedent_pruner": "bilinear", "pair_scorer": "none"}
END_TO_END = {"end_to_end": True, "mention_prior": "logit", "proposal_threshold": 0, "mentions_per_word": 5}


def model_and_batch(folder, texts=TEXTS, **settings):
    torch.manual_seed(0)
    defaults = {"window_size": 32, "head_size": 16, "max_mention_width": 4, "schemes": ["a", "b"], "max_antecedents": 5}
    model = SpanCorefModel.from_encoder(folder, **defaults | settings).eval()
    for parameter in model.parameters():  # many start at zero
        parameter.data += 0.15 * torch.randn_like(parameter)
    featurizer = Featurizer.of_model(AutoTokenizer.from_pretrained(folder), model.config)
    return model, featurizer.collate([featurizer.encode(Document.from_text(text)) for text in texts])


def with_exact_encoder(model):
    runtime = GraphRuntime(SpanGraphs(model), lambda: 2)
    runtime.read = lambda batch: model.reader(model.encoder, as_tensors(batch)).detach().numpy()
    return runtime


def assert_same(ours, exact):
    assert ours.keys() == exact.keys()
    for name, expected in exact.items():
        if isinstance(expected, dict):
            assert_same(ours[name], expected)
        elif expected is None:
            assert ours[name] is None
        else:
            assert (ours[name].dtype, ours[name].shape) == (expected.dtype, expected.shape), name
            is_exact = expected.dtype != np.float32
            np.testing.assert_allclose(ours[name], expected, 0, 0 if is_exact else 1e-4, err_msg=name)


def assert_same_steps(model, step):
    graphs, exact = with_exact_encoder(model), TorchRuntime(model)
    found = exact.run(step)
    assert_same(vars(graphs.run(step)), vars(found))
    for settled in (0, 3):
        ours, links = (each.run(ScoreLinks(found.columns, settled)) for each in (graphs, exact))
        np.testing.assert_allclose(ours.scores, links.scores, atol=1e-4)
        used = np.isfinite(links.scores)
        assert np.array_equal(ours.candidates[used], links.candidates[used])
    return found


@pytest.mark.parametrize(
    "settings",
    [TAGGERS | {"standardizes_tokens": True, "reads_running_text": True}, OTHER_METHODS, END_TO_END],
    ids=["taggers", "other-methods", "end-to-end"],
)
def test_the_heads_give_what_they_do_in_torch(tiny_encoder, settings):
    model, batch = model_and_batch(tiny_encoder(), **{"proposal_threshold": 0.01} | settings)
    assert not model.config.reads_running_text or len(batch.token_parts)
    found = assert_same_steps(model, FindMentions(batch, "b", None, True, words_before=7, sentences_before=2))
    assert len(found.spans) > 256  # more than one block


@pytest.mark.parametrize("count", [0, 1, 2])
def test_few_mentions_or_none(tiny_encoder, count):
    model, batch = model_and_batch(tiny_encoder(), ["Marta left"], proposal_threshold=1, **TAGGERS)
    assert not len(assert_same_steps(model, FindMentions(batch, "a")).spans)
    assert_same_steps(model, FindMentions(batch, "a", given=np.array([[0, 0], [1, 1]])[:count]))


@pytest.mark.parametrize("architecture", ["bert", "roberta"])
def test_the_encoder_reads_ids_and_marks_as_in_torch_but_for_rounding(tiny_encoder, architecture):
    model, batch = model_and_batch(tiny_encoder(architecture), STORIES[:2])
    rounded = GraphRuntime(SpanGraphs(model), lambda: 1).read(batch)
    exact = with_exact_encoder(model).read(batch)
    assert 0 < np.linalg.norm(exact - rounded) / np.linalg.norm(exact) < 0.05


@pytest.mark.parametrize("method", [{"mention_detector": "bio"}, {"higher_order": "cluster_merging"}])
def test_a_method_that_cannot_be_traced_runs_in_torch(tiny_encoder, method):
    model, batch = model_and_batch(tiny_encoder(), STORIES[:1], proposal_threshold=0.001, **method)
    graphs = SpanGraphs(model)
    with pytest.raises(Untraceable):
        list(map(graphs.graph, graphs.names))
    runtime = OnnxRuntime(model)
    found = runtime.run(FindMentions(batch, "a"))
    assert np.isfinite(runtime.run(ScoreLinks(found.columns)).scores).any()


@pytest.mark.parametrize("use", [len, bool, torch.Tensor.tolist, lambda x: x.shape, lambda x: torch.ones(2)[: x[0]]])
def test_nothing_of_the_example_gets_into_a_graph(use):
    graph = Graph()
    example = torch.ones(1, dtype=torch.long)
    graph.bind(example, graph.input("example", example.dtype))
    with pytest.raises(Untraceable), Tracer(graph):
        use(example + 1)


def test_the_graphs_follow_the_heads_and_the_settings(tiny_encoder):
    model, batch = model_and_batch(tiny_encoder(), STORIES[:1], proposal_threshold=0.5)
    runtime = OnnxRuntime(model)
    first = runtime.whole()
    model.config.link_biases["a"] = 1.0  # no graph holds it
    assert runtime.whole() is first
    model.scheme_heads[0].detector.width_scores.data += 20
    assert len(runtime.run(FindMentions(batch, "a")).spans)
    model.config.proposal_threshold = 1
    assert not len(runtime.run(FindMentions(batch, "a")).spans)
