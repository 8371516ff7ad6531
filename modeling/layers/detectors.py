"""Gives each span the logit that it is a mention, as a band: row `start`, column `width - 1`."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batch import DocumentBatch
from .blocks import BoundaryScorer, indices_of, projection, rows
from .detection import MentionDetector
from .taggers import BioTagger, IoTagger, StartLengthTagger

_BLOCK = 64  # words whose spans one matrix product scores


class StartEndDetector(MentionDetector):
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
        queries = self.bilinear(starts) * self.bilinear.in_features**-0.5
        widths = torch.arange(len(self.width_scores), device=tokens.device)
        words = indices_of(batch.first_tokens)
        reach = _BLOCK + len(widths)
        reached = words[::_BLOCK, None] + torch.arange(reach, device=tokens.device)  # [blocks, reach]
        past_the_end = (0, 0, 0, reach)
        queries = rows(functional.pad(queries, past_the_end), reached[:, :_BLOCK])  # [blocks, block, size]
        ends = rows(functional.pad(ends, past_the_end), reached)  # [blocks, reach, size]
        products = (queries @ ends.transpose(1, 2)).flatten()  # a row of `reach` for each word
        own_columns = words * reach + words % _BLOCK
        logits = rows(products, own_columns[:, None] + widths) + self.start_score(starts) + self.width_scores
        return logits.float() + _base_rate(widths)


class FeedForwardDetector(BoundaryScorer, MentionDetector):
    """Scores a span by a network over its two ends (Wu et al. 2020)."""

    def __init__(self, input_size: int, size: int, max_width: int, dropout: float) -> None:
        super().__init__(input_size, size, dropout)
        self.max_width = max_width

    def forward(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """Logits [words, max_width]."""
        starts = self.start(rows(tokens, batch.first_tokens))  # [words, size]
        ends = self.end(rows(tokens, batch.last_tokens))
        ends = functional.pad(ends, (0, 0, 0, self.max_width))
        by_width = [self.score(starts, ends[width : width + len(starts)]) for width in range(self.max_width)]
        return torch.stack(by_width, dim=1) + _base_rate(torch.arange(self.max_width, device=tokens.device))


class EnumeratingDetector(MentionDetector):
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
        words = rows(tokens, batch.first_tokens)  # [words, hidden]
        max_width = len(self.widths)
        past_the_end = (0, 0, 0, max_width)
        starts, ends, insides = functional.pad(self.parts(words), past_the_end).chunk(3, dim=1)
        attention_logits = functional.pad(self.attention(words).float(), past_the_end)
        pooled = insides[: len(words)]  # [words, size] of the span that starts at each
        log_totals = attention_logits[: len(words)]
        by_width = []
        for width in range(max_width):
            last = slice(width, width + len(words))
            if width:  # a softmax that takes in one more word
                log_totals = log_totals.logaddexp(attention_logits[last])
                pooled = pooled.lerp(insides[last], (attention_logits[last] - log_totals).exp().to(pooled.dtype))
            hidden = starts[: len(words)] + ends[last] + pooled + self.widths[width]
            by_width.append(self.output(hidden.relu()))
        return torch.cat(by_width, dim=1).float() + _base_rate(torch.arange(max_width, device=tokens.device))


def _base_rate(widths: Tensor) -> Tensor:
    """Few spans are mentions, and fewer the wider they are: starting there spares the first steps."""
    return -2 - 1.5 * torch.log1p(widths)


# Each takes the size of a token's vector, its own size, the widest span and the dropout.
MENTION_DETECTORS: dict[str, Callable[[int, int, int, float], MentionDetector]] = {
    "start_end": StartEndDetector,
    "feed_forward": FeedForwardDetector,
    "enumeration": EnumeratingDetector,
    "bio": BioTagger,
    "io": IoTagger,
    "start_lengths": StartLengthTagger,
}
