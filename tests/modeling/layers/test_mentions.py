import pytest
import torch

from anaphor.modeling.batch import GoldMentions
from anaphor.modeling.layers.detectors import EnumeratingDetector, StartEndDetector
from anaphor.modeling.layers.mentions import gold_band, propose, within_sentences


def test_the_band_equals_a_loop_over_spans(featurize):
    batch = featurize("Marta met zebras. " * 70)  # more words than one block
    tokens = torch.randn(len(batch.input_ids), 8)
    detector = StartEndDetector(8, 4, max_width=3, dropout=0).requires_grad_(False)
    detector.width_scores.normal_()
    band = detector(tokens, batch)
    words = len(batch.first_tokens)
    assert band.shape == (words, 3)
    for first in range(words):
        for width in range(min(3, words - first)):
            start = detector.start(tokens[batch.first_tokens[first]])
            end = detector.end(tokens[batch.last_tokens[first + width]])
            bilinear = (end @ detector.bilinear.weight @ start + detector.bilinear.bias @ end) / 2
            by_width = detector.width_scores[width] - 2 - 1.5 * torch.tensor(1.0 + width).log()
            expected = detector.start_score(start) + bilinear + by_width
            assert band[first, width].item() == pytest.approx(expected.item(), abs=1e-4)


@pytest.mark.parametrize(("max_width", "count"), [(3, 12), (9, 15)])
def test_enumeration_equals_a_loop_over_spans(featurize, max_width, count):
    batch, detector = featurize("Marta met Ravi and Lena"), EnumeratingDetector(8, 4, max_width, dropout=0)
    tokens = torch.randn(len(batch.input_ids), 8)
    words, band = tokens[batch.first_tokens], detector(tokens, batch)
    spans = within_sentences(batch, max_width).nonzero().tolist()
    assert len(spans) == count
    for first, width in spans:
        inside = words[first : first + width + 1]
        pooled = detector.attention(inside).softmax(0).T @ inside
        parts = detector.parts(torch.cat([inside[[0, -1]], pooled])).view(3, 3, 4)
        expected = detector.output(parts.diagonal().sum(1).relu()) - 2 - 1.5 * torch.tensor(1.0 + width).log()
        assert band[first, width].item() == pytest.approx(expected.item(), abs=1e-5)


def test_proposals_that_may_not_cross_may_still_nest(featurize):
    logits = torch.full((6, 4), -9.0)
    ranked = [(1, 2), (2, 2), (0, 1), (2, 1), (0, 3), (1, 0), (5, 0)]  # start, and width - 1
    for rank, place in enumerate(ranked):
        logits[place] = 9 - rank
    chosen = propose(logits, featurize("a b c d e f"), threshold=0.5, mentions_per_word=0.1, may_cross=False)
    assert chosen.nonzero().tolist() == [[0, 3], [1, 0], [1, 2], [2, 1]]


def test_no_span_crosses_a_sentence_or_a_document(featurize):
    allowed = within_sentences(featurize("Go. Run on", "Stop"), max_width=3)
    assert allowed.sum(1).tolist() == [2, 1, 2, 1, 1]


def test_each_document_keeps_its_own_best_proposals(featurize):
    batch = featurize("a b c d e f g h i j", "a b c")
    logits = torch.tensor([*range(10, 20), -5, 1, 2]).float()[:, None]
    chosen = propose(logits, batch, threshold=0.5, mentions_per_word=0.5)
    assert chosen[:, 0].nonzero()[:, 0].tolist() == [5, 6, 7, 8, 9, 11, 12]


def test_a_gold_mention_wider_than_the_band_is_left_out():
    gold = GoldMentions(torch.tensor([[0, 1], [0, 2], [2, 2]]), torch.tensor([1, 2, 3]), torch.tensor([True]))
    assert gold_band(gold, words=3, max_width=2).tolist() == [[0, 1], [0, 0], [3, 0]]
