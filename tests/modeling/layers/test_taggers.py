import torch
from torch.nn import functional

from anaphor.modeling.layers.taggers import BEGIN, INSIDE, OUTSIDE, IoTagger, StartLengthTagger, gold_tags, tagged_spans

WORDS = torch.arange(6)


def spans_in(band):
    return [(start, start + width) for start, width in (band > 0).nonzero().tolist()]


def decoded(tags, sentences=(0,) * 6):
    certain = (30.0 * functional.one_hot(torch.as_tensor(tags), 3)).log_softmax(1)
    return spans_in(tagged_spans(certain, torch.tensor(sentences), max_width=4))


def test_bio_gives_back_disjoint_spans_and_io_fuses_those_that_touch():
    spans = [(0, 1), (2, 2), (4, 5)]
    assert decoded(gold_tags(WORDS, spans)) == spans
    assert decoded(IoTagger(2, 2, 4, 0)._gold(WORDS, spans)) == [(0, 2), (4, 5)]


def test_an_inside_tag_opens_a_span_after_outside_or_with_a_sentence():
    tags = [OUTSIDE, INSIDE, INSIDE, INSIDE, BEGIN, OUTSIDE]
    assert decoded(tags, sentences=(0, 0, 0, 1, 1, 1)) == [(1, 2), (3, 3), (4, 4)]


def test_starts_and_lengths_give_back_overlapping_spans(featurize):
    spans = [(0, 0), (0, 2), (1, 3)]
    batch, tagger = featurize("a b c d"), StartLengthTagger(8, 16, max_width=3, dropout=0)
    tokens, gold = torch.randn(len(batch.input_ids), 8), torch.zeros(4, 3, dtype=torch.bool)
    for start, end in spans:
        gold[start, end - start] = True
    optimizer = torch.optim.Adam(tagger.parameters(), lr=0.05)
    for _ in range(30):
        optimizer.zero_grad()
        tagger.loss(tokens, batch, tagger(tokens, batch), gold).backward()
        optimizer.step()
    assert spans_in(tagger(tokens, batch)) == spans
    optimizer.zero_grad()
    tagger.loss(tokens, batch, tagger(tokens, batch), torch.zeros_like(gold)).backward()
    assert tagger.layers[1].bias.grad.ne(0).tolist() == [True, False, False, False]  # no length learns without a start
