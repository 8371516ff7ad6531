from dataclasses import replace

import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from anaphor import AnaphorError, Document, EventCorefConfig, EventCorefModel
from anaphor.configuration.events import ROLES
from anaphor.modeling.events.encoders import EventStructure
from anaphor.modeling.layers.mentions import Mentions
from anaphor.pipelines.entities.collection import CollectionLinker
from anaphor.pipelines.features.events import EventFeaturizer
from anaphor.pipelines.runtimes.tensors import as_tensors
from anaphor.pipelines.runtimes.torch_runtime import TorchRuntime
from anaphor.training.corpora.event_records import read_event_record
from anaphor.training.recipe import load_recipe, shipped_recipes
from anaphor.training.tasks.events.arguments import with_arguments
from anaphor.training.tasks.events.examples import cluster_keys, example_of, labels_of, number_clusters
from tests import toy

LABELS = {"types": ["find", "loss"], "attributes": {"tense": ["find", "loss"], "realis": ["actual", "generic"]}}
PAPERS = {
    name: load_recipe(name).config
    for name, path in shipped_recipes().items()
    if "extends: ecbplus-heads" in path.read_text(encoding="utf-8")
} | {"fillers": {"pair_scorer": "fillers", "view_size": 12}}
PARSES = {each.text: each.parse for each in (read_event_record(toy.report(seed)) for seed in (0, 4))}


@pytest.fixture
def start(tiny_encoder):
    """Gives a new model, and a labelled batch of two reports of one story."""

    def build(**settings):
        torch.manual_seed(0)
        sizes = {"head_size": 32, "head_dropout": 0.0, "max_mention_width": 2, "training_clusters": 3}
        sizes["encoder_config"] = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
        model = EventCorefModel.from_encoder(tiny_encoder(), **settings | sizes, **LABELS)
        featurizer = EventFeaturizer(AutoTokenizer.from_pretrained(tiny_encoder()), model.config)
        documents = [with_arguments(read_event_record(toy.report(seed))) for seed in (0, 4)]
        clusters = []
        for keys in (cluster_keys(documents, kind) for kind in ("events", "entities")):
            numbers = number_clusters(key for own in keys for key in own)[0]
            clusters.append([[numbers[key] for key in own] for own in keys])
        examples = [example_of(*each, featurizer) for each in zip(documents, *clusters, strict=True)]
        return (
            model,
            as_tensors(featurizer.collate([each.excerpt for each in examples])),
            labels_of(examples),
            featurizer,
        )

    return build


def linked_from_the_store(model, featurizer):
    """The same reports as the pipeline links them: read one by one, packed, and compared later."""
    model.config.max_topic_words = 20
    documents = [read_event_record(toy.report(seed)).document for seed in (0, 4)]
    linker = CollectionLinker(model.config, featurizer, TorchRuntime(model), ROLES)
    ids = {
        (number, start): shared
        for number, prediction in enumerate(linker.link("trigger", documents, [None, None], True, True))
        for shared, cluster in zip(prediction.ids, prediction.clusters, strict=True)
        for start, *_ in cluster
    }
    in_order = [ids[mention] for mention in sorted(ids)]
    return list(map(in_order.index, in_order))


@pytest.mark.parametrize("settings", [*PAPERS.values(), {"event_encoder": "dense_graph"}], ids=[*PAPERS, "dense_graph"])
def test_each_method_fits_a_small_collection_and_is_saved(start, settings, tmp_path, monkeypatch):
    model, batch, labels, featurizer = start(**settings)
    wanted = labels.triggers.clusters.tolist()
    wanted = [labels.triggers.spans.tolist(), [wanted.index(each) for each in wanted], labels.arguments.tolist()]
    assert len(set(wanted[1])) == 2

    def found(model):
        output = model.eval()(batch)
        return [output.trigger_spans.tolist(), output.trigger_clusters.tolist(), output.arguments.tolist()]

    model.config.event_threshold = 0.9 if model.config.pair_scorer == "cosine" else 0.3
    optimizer = torch.optim.Adam(model.parameters(), 4e-3)
    for step in range(200):
        if step % 10 == 0 and found(model) == wanted:
            break
        model.train()(batch, labels=labels).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    assert step and found(model) == wanted
    monkeypatch.setattr("anaphor.pipelines.features.events.parse", lambda document, *_: PARSES[document.text])
    assert linked_from_the_store(model, featurizer) == wanted[1]
    model.save_pretrained(tmp_path)
    assert found(AutoModel.from_pretrained(tmp_path)) == wanted
    # A training state goes through safetensors, which takes two empty tensors for one.
    assert [name for name, tensor in model.state_dict().items() if not tensor.numel()] == []

    # Without any mention, and in mixed precision.
    featurizer.config = EventCorefConfig()
    nothing = as_tensors(featurizer.collate([featurizer.encode(Document.from_text("."))]))
    model.config.trigger_threshold = 0.99999
    assert model(nothing).trigger_spans.tolist() == []
    with torch.autocast("cpu", torch.bfloat16):
        model.train()(batch, labels=labels).loss.backward()
    assert all(each.grad.isfinite().all() for each in model.parameters() if each.grad is not None)
    assert model.eval().bfloat16()(batch, labels.triggers).trigger_spans.tolist() == wanted[0]


def reaches(loss, module):
    gradients = torch.autograd.grad(loss, list(module.parameters()), retain_graph=True, allow_unused=True)
    return any(each is not None and each.any() for each in gradients)


def test_in_a_pipeline_links_do_not_train_the_detector(start):
    model, batch, labels, _ = start(joint=False, consistency=True)
    loss = model(batch, labels=labels).losses["event_links"]
    assert reaches(loss, model.event_linker) and not reaches(loss, model.finder) and not reaches(loss, model.encoder)


def test_in_a_joint_model_each_loss_reaches_the_encoder(start):
    model, batch, labels, _ = start(loss_weights={"triggers": 0, "event_links": 3})
    output = model(batch, labels=labels)
    assert len(output.losses) == 6 and all(reaches(loss, model.encoder) for loss in output.losses.values())
    total = sum(output.losses.values()) - output.losses["triggers"] + 2 * output.losses["event_links"]
    assert output.loss.item() == pytest.approx(total.item() / 8)


@torch.no_grad()
def test_a_span_whose_type_is_none_is_never_output(start):
    model, batch, _, _ = start(trigger_threshold=0.001)
    bias = model.finder.attributes[1].bias
    bias[0] = -50
    assert len(model.eval()(batch).trigger_spans)
    bias[0] = 50
    assert not len(model(batch).trigger_spans)


def test_changing_one_role_changes_only_that_events_vector(start):
    model, batch, labels, _ = start(event_encoder="roles")
    sides = Mentions.given(labels.triggers.spans), Mentions.given(labels.entities.spans)
    found = EventStructure(torch.randn(len(batch.forms), 32), *sides, labels.arguments, labels.entities.clusters, batch)
    changed = labels.arguments.clone()
    changed[0, 2] = 3
    before, after = (model.eval().event_encoder(each) for each in (found, replace(found, arguments=changed)))
    assert (before != after).any(1).nonzero().tolist() == [[0]]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"link_loss": "cosent"}, "pair_scorer must be cosine"),
        ({"cluster_decoder": "ward"}, "Euclidean"),
        ({"loss_weights": {"trigger": 1}}, "did you mean 'triggers'"),
        ({"event_threshold": 1.0}, "between 0 and 1"),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, cause):
    with pytest.raises(AnaphorError, match=cause):
        EventCorefConfig(**settings)
