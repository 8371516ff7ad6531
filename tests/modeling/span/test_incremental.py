import pytest
import torch

from anaphor import SpanCorefConfig
from anaphor.modeling.layers.links import Links
from anaphor.modeling.layers.losses import latest_entity
from anaphor.modeling.layers.mentions import Mentions
from anaphor.modeling.layers.pair_features import describe
from anaphor.modeling.span.incremental import Entity, IncrementalLinker, updated
from anaphor.modeling.span.mention_table import MentionTable


def test_a_gate_that_counts_gives_the_running_mean():
    mentions = torch.randn(5, 3)
    entity = mentions[0]
    for count, mention in enumerate(mentions[1:], 1):
        entity = updated(entity, mention, torch.tensor(count / (count + 1)))
    torch.testing.assert_close(entity, mentions.mean(0))


@pytest.mark.parametrize(("word", "sizes"), [(600, [1, 2]), (601, [2]), (1200, [2]), (1201, [])])
def test_a_singleton_retires_before_a_pair(word, sizes):
    entities = [Entity(torch.ones(4, requires_grad=True), 0, 0, size) for size in (1, 2)]
    kept = IncrementalLinker(SpanCorefConfig(head_size=4)).survivors(entities, word)
    assert [each.size for each in kept] == sizes
    assert not any(each.vector.requires_grad for each in kept)


@pytest.mark.parametrize(("prior", "counts"), [(-99.0, [0, 1, 2, 3, 2, 3, 0, 1]), (99.0, [0, 1, 1, 1, 1, 1, 0, 1])])
def test_the_memory_is_bounded_and_ends_with_its_document(featurize, prior, counts):
    linker = IncrementalLinker(SpanCorefConfig(head_size=4, segment_words=2, singleton_lifetime=2))
    facts = describe(Mentions.given(torch.arange(8)[:, None].repeat(1, 2)), featurize("a b c d e f", "g h"))
    assert linker(MentionTable(torch.randn(8, 4), torch.full((8,), prior), facts)).used.sum(1).tolist() == counts


def test_the_target_is_the_entity_that_holds_the_last_gold_antecedent():
    # The model wrongly opened an entity for mention 1, so mention 2 should join that one and not mention 0.
    scores = torch.tensor([[-torch.inf, -torch.inf], [-1, -torch.inf], [2, 1]])
    loss = latest_entity(Links(torch.tensor([[0, 1]] * 3), scores), torch.tensor([1, 1, 1]))
    expected = -torch.tensor([0.0, -1]).log_softmax(0)[1] - torch.tensor([0.0, 2, 1]).log_softmax(0)[2]
    assert loss.item() == pytest.approx(expected.item())
