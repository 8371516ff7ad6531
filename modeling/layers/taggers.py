"""Detectors that label words. They give the same band of logits as those that score spans."""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batch import DocumentBatch
from .blocks import log_odds, projection, rows
from .detection import MentionDetector
from .losses import detection_loss

OUTSIDE, BEGIN, INSIDE = range(3)
_NEVER = -1e4  # finite, so that no gradient is NaN


class BioTagger(MentionDetector):
    """Its mentions cannot nest. An I that follows no B or I opens one."""

    def __init__(self, input_size: int, size: int, max_width: int, dropout: float) -> None:
        super().__init__()
        self.max_width = max_width
        self.layers = nn.Sequential(projection(input_size, size, dropout), nn.Linear(size, 3))

    def forward(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        return tagged_spans(self._tags(tokens, batch), batch.sentences, self.max_width)

    def loss(self, tokens: Tensor, batch: DocumentBatch, logits: Tensor, is_mention: Tensor) -> Tensor:
        labelled_words = (logits[:, 0] > -torch.inf).nonzero()[:, 0]
        mentions = [(start, start + width) for start, width in is_mention.nonzero().tolist()]
        tags = rows(self._tags(tokens, batch), labelled_words)
        return functional.nll_loss(tags, self._gold(labelled_words, mentions), reduction="sum")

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


class StartLengthTagger(MentionDetector):
    """Says whether any mention starts at a word, and which lengths do (Kriman and Ji 2021)."""

    def __init__(self, input_size: int, size: int, max_width: int, dropout: float) -> None:
        super().__init__()
        self.layers = nn.Sequential(projection(input_size, size, dropout), nn.Linear(size, 1 + max_width))

    def forward(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """A span passes a threshold if both its start and its length do."""
        starts, lengths = self._logits(tokens, batch)
        return torch.minimum(starts, lengths)

    def loss(self, tokens: Tensor, batch: DocumentBatch, logits: Tensor, is_mention: Tensor) -> Tensor:
        """Lengths learn only where a mention starts."""
        starts, lengths = self._logits(tokens, batch)
        ignored = logits == -torch.inf
        is_start = is_mention.any(1, keepdim=True)
        start_loss = detection_loss(starts.masked_fill(ignored[:, :1], -torch.inf), is_start)
        length_loss = detection_loss(lengths.masked_fill(ignored | ~is_start, -torch.inf), is_mention)
        return start_loss + length_loss

    def _logits(self, tokens: Tensor, batch: DocumentBatch) -> tuple[Tensor, Tensor]:
        """[words, 1] and [words, max_width]"""
        logits = self.layers(rows(tokens, batch.first_tokens)).float()
        return logits[:, :1], logits[:, 1:]


def tagged_spans(tags: Tensor, sentences: Tensor, max_width: int) -> Tensor:
    """Log-odds [words, max_width] that tags drawn from `tags` [words, 3] mark just that span."""
    goes_on = sentences[1:] == sentences[:-1]  # [words - 1] whether the next word is in the same sentence
    # All below are log-probabilities. A span opens at a B, or at an I that follows an O or starts a sentence.
    after_outside = functional.pad(tags[:-1, OUTSIDE] * goes_on, (1, 0))
    opens = tags[:, BEGIN].logaddexp(tags[:, INSIDE] + after_outside)  # [words]
    # It closes before an O or a B, or with its sentence.
    next_not_inside = tags[1:, OUTSIDE].logaddexp(tags[1:, BEGIN])
    closes = functional.pad(next_not_inside * goes_on, (0, max_width))
    # Each word after its first is an I.
    next_inside = tags[1:, INSIDE].masked_fill(~goes_on, _NEVER)
    next_inside = functional.pad(next_inside, (0, max_width), value=_NEVER)
    continues = functional.pad(next_inside.unfold(0, max_width, 1).cumsum(1), (1, -1))  # [words, max_width]
    marked = opens[:, None] + continues + closes.unfold(0, max_width, 1)
    return log_odds(marked.clamp(max=-1e-6))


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
