from itertools import cycle

import pytest
import torch
from transformers import AutoModel

from anaphor import AnaphorError, SpanCorefModel
from anaphor.modeling.batch import GoldMentions
from anaphor.modeling.layers.detectors import MENTION_DETECTORS
from anaphor.training.recipe import load_recipe
from tests import toy
from tests.modeling.clusters import span_clusters, without_singletons

TEXT = "Marta met Ravi. She thanked him."
CLUSTERS = [[(0, 0), (4, 4)], [(2, 2), (6, 6)]]
GOLD = GoldMentions(torch.tensor([[0, 0], [2, 2], [4, 4], [6, 6]]), torch.tensor([1, 2, 1, 2]), torch.tensor([True]))
PAPERS = ["lee-2017", "lee-2018", "joshi-2020", "kantor-2019", "xu-2020", "xia-2020", "kirstain-2021", "ors-2020"]
LINKERS = [{"linker": "entities"}, {"link_loss": "pair_classification", "cluster_decoder": "greedy_grouping"}, {}]
METHODS = [
    # In so short a text, the papers' share of the words would leave no room to explore.
    *(pytest.param(load_recipe(name).config | {"mentions_per_word": 3.0}, id=name) for name in PAPERS),
    pytest.param({"higher_order": "cluster_merging"}, id="cluster_merging"),
    *(
        pytest.param({"mention_detector": name, **linker}, id=name)
        for name, linker in zip(MENTION_DETECTORS, cycle(LINKERS))
    ),
]


@pytest.fixture
def untrained(tiny_encoder):
    def build(architecture="bert", **settings):
        return SpanCorefModel.from_encoder(tiny_encoder(architecture), **settings | {"head_size": 32}).eval()

    return build


def spans(model, batch):
    return without_singletons(span_clusters(model, batch))


@pytest.mark.parametrize("architecture", toy.ARCHITECTURES[1:])
def test_it_learns_over_other_encoders(architecture, untrained, featurize, tmp_path):
    test_it_learns_saves_and_reloads({}, untrained, featurize, tmp_path, architecture)


@pytest.mark.parametrize("methods", METHODS)
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
def test_each_method_takes_no_mention_and_half_precision(methods, dtype, untrained, featurize):
    model, batch = untrained(**methods), featurize(TEXT, "Hi")
    gold = GoldMentions(GOLD.spans, GOLD.clusters, torch.tensor([True, False]))
    with torch.autocast("cpu", enabled=dtype == torch.bfloat16):
        model(batch, labels={"ontonotes": gold}).loss.backward()
    assert all(each.grad is None or each.grad.isfinite().all() for each in model.parameters())
    for given in (GOLD.spans[:0], GOLD.spans[:1], GOLD.spans):
        assert sum(map(len, span_clusters(model.to(dtype), batch, given))) == len(given)


@pytest.mark.parametrize("methods", METHODS)
def test_it_learns_saves_and_reloads(methods, untrained, featurize, tmp_path, architecture="bert"):
    model, batch = untrained(architecture, **methods), featurize(TEXT, architecture=architecture)
    assert spans(model, batch) != CLUSTERS
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(60):
        model(batch, labels={"ontonotes": GOLD}).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    assert spans(model, batch) == CLUSTERS
    model.save_pretrained(tmp_path)
    reloaded = AutoModel.from_pretrained(tmp_path)
    assert type(reloaded) is SpanCorefModel
    torch.testing.assert_close(reloaded.state_dict(), model.state_dict(), rtol=0, atol=0)
    # Not bit for bit: kernels round by where the weights lie in memory.
    torch.testing.assert_close(reloaded(batch).antecedent_scores, model(batch).antecedent_scores)


@pytest.mark.parametrize("architecture", toy.ARCHITECTURES)
def test_a_document_scores_the_same_alone_as_in_a_batch(architecture, untrained, featurize):
    model = untrained(architecture, proposal_threshold=0.0, max_antecedents=200)
    text = toy.story(0)["text"] * 3  # several windows
    alone = model(featurize(text, architecture=architecture))
    together = model(featurize(TEXT, text, "Hi", architecture=architecture))
    offset = 8  # the words of TEXT
    own = (together.mention_spans[:, 0] >= offset).nonzero()[: len(alone.mention_spans), 0]
    assert len(own) > 20
    assert torch.equal(together.mention_spans[own] - offset, alone.mention_spans)
    best = together.antecedent_scores[own].topk(alone.antecedent_scores.shape[1]).values
    torch.testing.assert_close(best, alone.antecedent_scores.sort(descending=True).values)


@pytest.mark.parametrize("architecture", toy.ARCHITECTURES)
def test_the_encoder_starts_as_it_was_pretrained(architecture, untrained, tiny_encoder, featurize):
    model, batch = untrained(architecture), featurize(TEXT, architecture=architecture)
    bare = AutoModel.from_pretrained(tiny_encoder(architecture))
    torch.testing.assert_close(model.reader(model.encoder, batch), bare(batch.input_ids[None]).last_hidden_state[0])


def test_a_document_that_a_scheme_does_not_label_adds_no_loss(untrained, featurize):
    model = untrained()
    alone = model(featurize(TEXT), labels={"ontonotes": GOLD}).loss
    partly = GoldMentions(GOLD.spans, GOLD.clusters, torch.tensor([True, False]))
    together = model(featurize(TEXT, TEXT), labels={"ontonotes": partly}).loss
    assert 2 * together.item() == pytest.approx(alone.item(), rel=1e-4)  # the loss is per word


def test_a_new_scheme_starts_as_a_copy_of_the_default(untrained, featurize):
    model, batch = untrained(schemes=["first", "second"]), featurize(TEXT)
    before = {scheme: model(batch, scheme).mention_probabilities.tolist() for scheme in ("first", "second")}
    assert before["first"] != before["second"]
    model.set_schemes(["new", "second"])
    assert model(batch).mention_probabilities.tolist() == before["first"]
    assert model(batch, "second").mention_probabilities.tolist() == before["second"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"antecedent_pruner": "best"}, "the valid ones are: coarse_to_fine, bilinear, nearest"),
        ({"end_to_end": True}, "with end_to_end True, mention_prior must be logit: links reach"),
        ({"linker": "entities", "higher_order": "span_clustering"}, "higher_order must be none"),
        ({"words_per_part": 100}, "at least 512"),
        ({"max_antecedent": 5}, "did you mean 'max_antecedents'"),
        ({"max_mention_width": 0}, "above 0"),
        ({"window_size": 600}, "this encoder's 520 tokens"),
    ],
)
def test_a_setting_that_cannot_work_is_refused(settings, message, untrained):
    with pytest.raises(AnaphorError, match=message):
        untrained(**settings)


def test_where_singletons_are_omitted_only_they_escape_the_detectors_loss(untrained, featurize):
    batch = featurize("Marta met the man. It rained on him.")
    model = untrained()
    logits = torch.full((len(batch.documents), model.config.max_mention_width), -9.0)
    # Unmarked: a name, a pronoun, and another extent of a marked mention.
    starts, widths = [0, 5, 3], [0, 0, 0]
    logits[starts, widths] = 2.0
    logits.requires_grad_()
    model._head(None).detector.forward = lambda *_: logits
    for omits, pushed_down in [(False, [True, True, True]), (True, [False, True, True])]:
        gold = GoldMentions(*map(torch.tensor, ([[2, 3], [8, 8]], [1, 1], [True], [omits])))
        (gradient,) = torch.autograd.grad(model(batch, labels={"ontonotes": gold}).loss, logits)
        assert (gradient[starts, widths] > 0).tolist() == pushed_down
        assert gradient[2, 1] < 0
