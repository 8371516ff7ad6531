import pytest
import torch
from torch.nn import functional

from anaphor import SpanCorefConfig
from anaphor.modeling.layers.mentions import Mentions
from anaphor.modeling.layers.pair_features import describe
from anaphor.modeling.span.linker import AntecedentLinker
from anaphor.modeling.span.mention_table import MentionTable
from anaphor.modeling.span.pruners import ANTECEDENT_PRUNERS, CoarseToFinePruner, NearestPruner

SIZE = 8


def link(pruner, batch, **settings):
    """Every word is a mention. All but the pruner is the same in each call."""
    torch.manual_seed(1)
    words = torch.arange(len(batch.documents))
    mentions = Mentions(words, words, torch.ones(len(words)), -torch.rand(len(words)))
    encoder = {"model_type": "bert", "hidden_size": SIZE, "num_attention_heads": 1}
    linker = AntecedentLinker(SpanCorefConfig(encoder_config=encoder, head_size=SIZE, head_dropout=0.0, **settings))
    linker.pruner = pruner
    facts = describe(mentions, batch)
    vectors = linker.mention_encoder(torch.randn(len(batch.input_ids), SIZE), facts, batch, torch.zeros(SIZE))
    return linker(MentionTable(vectors, mentions.priors, facts))


def scores_by_pair(links):
    return {
        (mention, candidate): score
        for mention, (candidates, scores) in enumerate(zip(links.candidates, links.scores, strict=True))
        for candidate, score in zip(candidates.tolist(), scores.tolist(), strict=True)
        if score > -torch.inf
    }


@pytest.mark.parametrize("pruner", ANTECEDENT_PRUNERS.values())
def test_the_first_span_of_each_document_has_no_antecedent(pruner, featurize):
    links = link(pruner(SIZE, 5, 100), featurize("a b c", "d e"))
    unlinked = functional.pad(links.scores, (1, 0)).softmax(1)[:, 0]
    assert (unlinked == 1).tolist() == [True, False, False, True, False]
    assert set(scores_by_pair(links)) == {(1, 0), (2, 0), (2, 1), (4, 3)}


@pytest.mark.parametrize("pruner", ANTECEDENT_PRUNERS.values())
def test_links_reach_as_far_as_the_limit_also_across_blocks(pruner, featurize):
    pairs = scores_by_pair(link(pruner(SIZE, 5, 3), featurize("a " * 300)))
    assert set(pairs) == {(later, later - back) for later in range(300) for back in (1, 2, 3) if later >= back}


def test_coarse_to_fine_with_no_coarse_score_and_no_pruning_is_the_plain_ranker(featurize):
    batch = featurize("Marta lost her key. She met Ravi.")
    coarse = CoarseToFinePruner(SIZE, 50, 100)
    for parameter in coarse.parameters():
        parameter.data.zero_()
    plain = scores_by_pair(link(NearestPruner(SIZE, 50, 100), batch))
    assert len(plain) == 9 * 8 / 2
    assert scores_by_pair(link(coarse, batch)) == pytest.approx(plain, abs=1e-5)


def test_the_coarse_score_picks_the_best_and_learns(featurize):
    batch = featurize("Marta lost her key. She met Ravi.")
    pruner = CoarseToFinePruner(SIZE, 2, 100)
    links = link(pruner, batch)
    assert (links.scores > -torch.inf).sum(1).tolist() == [0, 1, *[2] * 7]
    links.scores[2:].sum().backward()
    assert pruner.bilinear.weight.grad.abs().sum() > 0


def test_higher_order_of_depth_one_is_coarse_to_fine(featurize):
    batch, pruner = featurize("Marta lost her key."), CoarseToFinePruner(SIZE, 3, 100)
    scores = [link(pruner, batch, higher_order="attended_antecedent", higher_order_depth=n).scores for n in (1, 2)]
    assert torch.equal(scores[0], link(pruner, batch).scores)
    assert not torch.equal(*scores)


def test_the_start_to_end_score_is_the_sum_of_four_blocks(featurize):
    batch, pruner = featurize("Marta met Ravi"), ANTECEDENT_PRUNERS["bilinear"](SIZE, 9, 9)
    facts = describe(Mentions.given(torch.tensor([[0, 0], [1, 2]])), batch)
    vectors = torch.randn(2, SIZE)
    halves = slice(SIZE // 2), slice(SIZE // 2, None)
    blocks = [vectors[0, one] @ pruner.bilinear.weight[one, two] @ vectors[1, two] for one in halves for two in halves]
    scores = pruner(vectors, torch.zeros(2), facts, torch.tensor([1])).scores
    assert scores[0, 0].item() == pytest.approx(sum(blocks).item() * SIZE**-0.5, abs=1e-5)


def test_a_mention_s_head_is_its_last_content_word_before_a_preposition(featurize):
    batch = featurize("the old mayor of Lyon saw her")
    facts = describe(Mentions.given(torch.tensor([[0, 4], [4, 4], [6, 6]])), batch)
    assert facts.heads.tolist() == [2, 4, 6]
    assert (facts.pronouns > 0).tolist() == [False, False, True]
