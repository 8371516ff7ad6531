"""Detectors that label words. They give the same band of logits as those that score spans."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batch import DocumentBatch
from .blocks import log_odds, projection, rows
from .losses import detection_loss

OUTSIDE, BEGIN, INSIDE = range(3)
_NEVER = -1e4  # finite, so that no gradient is NaN


class BioTagger(nn.Module):
    """Its mentions cannot nest. An I that follows no B or I opens one."""

    def __init__(self, input_size: int, size: int, max_width: int, dropout: float) -> None:
        super().__init__()
        self.max_width = max_width
        self.layers = nn.Sequential(projection(input_size, size, dropout), nn.Linear(size, 3))

    def forward(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        return tagged_spans(self._tags(tokens, batch), batch.sentences, self.max_width)

    def loss(self, tokens: Tensor, batch: DocumentBatch, logits: Tensor, is_mention: Tensor) -> Tensor:
        words = (logits[:, 0] > -torch.inf).nonzero()[:, 0]
        mentions = [(start, start + width) for start, width in is_mention.nonzero().tolist()]
        return functional.nll_loss(rows(self._tags(tokens, batch), words), self._gold(words, mentions), reduction="sum")

    def _tags(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """Log-probabilities [words, 3]."""
        return self.layers(rows(tokens, batch.first_tokens)).float().log_softmax(1)

    def _gold(self, words: Tensor, mentions: list[tuple[int, int]]) -> Tensor:
        return gold_tags(words, mentions)


class IoTagger(BioTagger):
    """Without B, mentions that touch become one."""

    def _tags(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        tags = super()._tags(tokens, batch)
        return (tags + tags.new_tensor([0, _NEVER, 0])).log_softmax(1)

    def _gold(self, words: Tensor, mentions: list[tuple[int, int]]) -> Tensor:
        tags = gold_tags(words, mentions)
        return tags.masked_fill(tags == BEGIN, INSIDE)


class StartLengthTagger(nn.Module):
    """Says whether any mention starts at a word, and which lengths do (Kriman and Ji 2021)."""

    def __init__(self, input_size: int, size: int, max_width: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(projection(input_size, size, dropout), nn.Linear(size, 1 + max_width))

    def forward(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """A span passes a threshold if both its start and its length do."""
        return torch.minimum(*self._logits(tokens, batch))

    def loss(self, tokens: Tensor, batch: DocumentBatch, logits: Tensor, is_mention: Tensor) -> Tensor:
        """Lengths learn only where a mention starts."""
        starts, lengths = self._logits(tokens, batch)
        ignored, is_start = logits == -torch.inf, is_mention.any(1, keepdim=True)
        start_loss = detection_loss(starts.masked_fill(ignored[:, :1], -torch.inf), is_start)
        return start_loss + detection_loss(lengths.masked_fill(ignored | ~is_start, -torch.inf), is_mention)

    def _logits(self, tokens: Tensor, batch: DocumentBatch) -> tuple[Tensor, Tensor]:
        """[words, 1] and [words, max_width]"""
        logits = self.layers(rows(tokens, batch.first_tokens)).float()
        return logits[:, :1], logits[:, 1:]


def tagged_spans(tags: Tensor, sentences: Tensor, max_width: int) -> Tensor:
    """Log-odds [words, max_width] that tags drawn from `tags` [words, 3] mark just that span."""
    goes_on = sentences[1:] == sentences[:-1]
    after_outside = functional.pad(tags[:-1, OUTSIDE] * goes_on, (1, 0))
    opens = tags[:, BEGIN].logaddexp(tags[:, INSIDE] + after_outside)  # [words]
    closes = functional.pad(tags[1:, OUTSIDE].logaddexp(tags[1:, BEGIN]) * goes_on, (0, max_width))
    next_inside = functional.pad(tags[1:, INSIDE].masked_fill(~goes_on, _NEVER), (0, max_width), value=_NEVER)
    inside_sums = functional.pad(next_inside.unfold(0, max_width, 1).cumsum(1), (1, -1))  # [words, max_width]
    marked = (opens[:, None] + inside_sums + closes.unfold(0, max_width, 1)).clamp(max=-1e-6)
    return log_odds(marked)


def gold_tags(words: Tensor, spans: Iterable[Sequence[int]]) -> Tensor:
    """[words], for spans given as first and last word. Of two that overlap, the outer or earlier is tagged."""
    tags = torch.full_like(words, OUTSIDE)
    tagged_until = -1
    for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start > tagged_until:
            tags[(words > start) & (words <= end)] = INSIDE
            tags[words == start] = BEGIN
            tagged_until = end
    return tags


def tagging_loss(tags: Tensor, words: Tensor, spans: Iterable[Sequence[int]]) -> Tensor:
    return functional.nll_loss(tags, gold_tags(words, spans), reduction="sum")
