"""Gives each span the logit that it is a mention, as a band: row `start`, column `width - 1`."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batch import DocumentBatch
from .blocks import BoundaryScorer, block_size, projection, rows
from .losses import detection_loss
from .taggers import BioTagger, IoTagger, StartLengthTagger


class SpanDetector(nn.Module):
    """Scores spans themselves, where a tagger labels words."""

    def loss(self, tokens: Tensor, batch: DocumentBatch, logits: Tensor, is_mention: Tensor) -> Tensor:
        """`logits` and `is_mention` are bands. A logit of -inf marks a span that does not count."""
        return detection_loss(logits, is_mention)


class StartEndDetector(SpanDetector):
    """Scores a span from its two ends alone, without a vector per span (Kirstain et al. 2021)."""

    def __init__(self, input_size: int, size: int, max_width: int, dropout: float) -> None:
        super().__init__()
        self.start = projection(input_size, size, dropout)
        self.end = projection(input_size, size, dropout)
        self.start_score = nn.Linear(size, 1)
        self.bilinear = nn.Linear(size, size)  # its bias scores the end alone
        self.width_scores = nn.Parameter(torch.zeros(max_width))

    def forward(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """Logits [words, max_width]."""
        starts = self.start(rows(tokens, batch.first_tokens))  # [words, size]
        ends = self.end(rows(tokens, batch.last_tokens))
        queries = self.bilinear(starts) * starts.shape[1] ** -0.5
        max_width = len(self.width_scores)
        ends = functional.pad(ends, (0, 0, 0, max_width))
        widths = torch.arange(max_width, device=tokens.device)
        blocks, size = [], block_size(tokens.device)
        for first in range(0, len(queries), size):
            block = queries[first : first + size]
            products = block @ ends[first : first + len(block) + max_width].T  # [block, block + max_width]
            blocks.append(products.gather(1, torch.arange(len(block), device=tokens.device)[:, None] + widths))
        return (torch.cat(blocks) + self.start_score(starts) + self.width_scores).float() + _base_rate(widths)


class FeedForwardDetector(BoundaryScorer, SpanDetector):
    """Scores a span by a network over its two ends (Wu et al. 2020)."""

    def __init__(self, input_size: int, size: int, max_width: int, dropout: float) -> None:
        super().__init__(input_size, size, dropout)
        self.max_width = max_width

    def forward(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """Logits [words, max_width]."""
        starts = self.start(rows(tokens, batch.first_tokens))  # [words, size]
        ends = functional.pad(self.end(rows(tokens, batch.last_tokens)), (0, 0, 0, self.max_width))
        by_width = [self.score(starts, ends[width : width + len(starts)]) for width in range(self.max_width)]
        return torch.stack(by_width, dim=1) + _base_rate(torch.arange(self.max_width, device=tokens.device))


class EnumeratingDetector(SpanDetector):
    """Scores a span by a network over its ends, the attended mean of its words and its width (Lee et al. 2017)."""

    def __init__(self, input_size: int, size: int, max_width: int, dropout: float) -> None:
        super().__init__()
        # The first layer is linear in each part, so it runs once a word, before the pooling.
        self.parts = nn.Sequential(nn.Dropout(dropout), nn.Linear(input_size, 3 * size))
        self.attention = nn.Linear(input_size, 1)
        self.widths = nn.Parameter(torch.zeros(max_width, size))
        self.output = nn.Linear(size, 1)

    def forward(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """Logits [words, max_width]."""
        words, max_width = rows(tokens, batch.first_tokens), len(self.widths)
        starts, ends, insides = functional.pad(self.parts(words), (0, 0, 0, max_width)).chunk(3, dim=1)
        weights = functional.pad(self.attention(words).float(), (0, 0, 0, max_width))  # logits
        pooled, total = insides[: len(words)], weights[: len(words)]
        by_width = []
        for width in range(max_width):
            last = slice(width, width + len(words))
            if width:  # a softmax that takes in one more word
                total = total.logaddexp(weights[last])
                pooled = pooled.lerp(insides[last], (weights[last] - total).exp().to(pooled.dtype))
            by_width.append(self.output((starts[: len(words)] + ends[last] + pooled + self.widths[width]).relu()))
        return torch.cat(by_width, dim=1).float() + _base_rate(torch.arange(max_width, device=tokens.device))


def _base_rate(widths: Tensor) -> Tensor:
    """Few spans are mentions, and fewer the wider they are: starting there spares the first steps."""
    return -2 - 1.5 * torch.log1p(widths)


MENTION_DETECTORS = {
    "start_end": StartEndDetector,
    "feed_forward": FeedForwardDetector,
    "enumeration": EnumeratingDetector,
    "bio": BioTagger,
    "io": IoTagger,
    "start_lengths": StartLengthTagger,
}
