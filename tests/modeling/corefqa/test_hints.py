import pytest
import torch

from anaphor.modeling.batch import GoldMentions
from anaphor.modeling.corefqa.answer_key import AnswerKey
from anaphor.modeling.corefqa.hints import hint_features
from anaphor.modeling.layers.mentions import Mentions
from anaphor.modeling.layers.pair_features import describe

TEXT = "Marta met Lena. She waved."
SPANS = torch.tensor([[0, 0], [2, 2], [4, 4]])


def features(batch, span):
    facts = describe(Mentions.given(torch.tensor([span])), batch)
    return hint_features(facts, torch.tensor([0]), torch.arange(len(batch.forms)), batch)[0]


def test_a_later_use_of_the_head_word_shows_at_the_start_of_its_phrase(featurize):
    same, other = (features(featurize(f"A boat sank. The old {noun} rose."), [0, 1]) for noun in ("boat", "map"))
    assert (same != other).any(1).nonzero()[:, 0].tolist() == [4, 5, 6, 7]  # but not in the sentence before


def test_features_do_not_reach_into_the_next_document(featurize):
    alone, together = features(featurize("Marta"), [0, 0]), features(featurize("Marta", "Marta"), [0, 0])
    assert torch.equal(alone, together[:1])


@pytest.mark.parametrize(("complete", "trained"), [(True, [0, 1, 2, 3, 4, 5]), (False, [0, 2])])
def test_partial_labels_train_only_the_other_marked_words(complete, trained):
    key = AnswerKey(Mentions.given(SPANS), torch.tensor([1, 2, 1]), torch.zeros(3), torch.full([3], complete))
    logits = torch.zeros(6, 3, requires_grad=True)
    key.check(2, torch.arange(6), logits.log_softmax(1))
    key.take_loss().backward()
    assert logits.grad.any(1).nonzero()[:, 0].tolist() == trained
    assert logits.grad[0, 0] > 0 > logits.grad[2, 0]  # Marta is pushed from O, and Lena to it
    assert key.take_loss() == 0


@pytest.mark.parametrize("sampled_queries", [0, 2])
def test_partial_labels_train_the_answer_head_and_not_the_detector(untrained, featurize, sampled_queries):
    model, gold = untrained(), GoldMentions(SPANS, torch.tensor([1, 2, 1]), torch.tensor([False]))
    model(featurize(TEXT), labels={"ontonotes": gold}, sampled_queries=sampled_queries).loss.backward()
    assert model.hints.feature_weights.grad.any()
    assert not any(weight.grad.any() for weight in model.scheme_heads[0].detector.parameters())
