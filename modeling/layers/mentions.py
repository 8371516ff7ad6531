"""Finds mentions. Spans are held as a band: row `start`, column `width - 1`."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batch import DocumentBatch, GoldMentions
from .blocks import BoundaryScorer, projection, rows

_WORDS_PER_BLOCK = 256


@dataclass(frozen=True)
class Mentions:
    """Spans in text order."""

    starts: Tensor  # [mentions] first word
    ends: Tensor  # [mentions] last word
    probabilities: Tensor  # [mentions]
    priors: Tensor  # [mentions] what each adds to the score of its links

    @classmethod
    def given(cls, spans: Tensor) -> "Mentions":
        """Spans [mentions, 2] that the caller vouches for."""
        certain = torch.ones(len(spans), device=spans.device)
        return cls(spans[:, 0].contiguous(), spans[:, 1], certain, torch.zeros_like(certain))

    def with_given(self, spans: Tensor) -> tuple["Mentions", Tensor]:
        """These and some given spans, and which [mentions] those are."""
        own = torch.stack([self.starts, self.ends], dim=1)
        merged, places = torch.cat([own, spans]).unique(dim=0, return_inverse=True)
        is_given = torch.zeros_like(merged[:, 0], dtype=torch.bool).index_fill(0, places[len(own) :], True)
        result, found = self.given(merged), places[: len(own)]
        result.probabilities[found] = self.probabilities.masked_fill(is_given[found], 1)
        result.priors[found] = self.priors.masked_fill(is_given[found], 0)
        return result, is_given


class StartEndDetector(nn.Module):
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
        blocks = []
        for first in range(0, len(queries), _WORDS_PER_BLOCK):
            block = queries[first : first + _WORDS_PER_BLOCK]
            products = block @ ends[first : first + len(block) + max_width].T  # [block, block + max_width]
            blocks.append(products.gather(1, torch.arange(len(block), device=tokens.device)[:, None] + widths))
        return (torch.cat(blocks) + self.start_score(starts) + self.width_scores).float() + _base_rate(widths)


class FeedForwardDetector(BoundaryScorer):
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


def _base_rate(widths: Tensor) -> Tensor:
    """Few spans are mentions, and fewer the wider they are: starting there spares the first steps."""
    return -2 - 1.5 * torch.log1p(widths)


def within_sentences(batch: DocumentBatch, max_width: int) -> Tensor:
    """Which spans [words, max_width] end in the sentence where they start."""
    padded = functional.pad(batch.sentences, (0, max_width - 1), value=-1)
    return padded.unfold(0, max_width, 1) == batch.sentences[:, None]


def propose(logits: Tensor, batch: DocumentBatch, threshold: float, mentions_per_word: float) -> Tensor:
    """Which spans [words, max_width] pass the threshold, and are among the best of their document."""
    chosen = logits.sigmoid() > threshold
    lengths = batch.documents.unique_consecutive(return_counts=True)[1].tolist()
    for document_logits, document_chosen in zip(logits.split(lengths), chosen.split(lengths), strict=True):
        # A few words can all be mentions ("I love you"), whatever the share in a long text.
        limit = max(int(mentions_per_word * len(document_logits)), 4)
        if document_chosen.sum() > limit:
            best = document_logits.flatten().topk(limit).indices
            document_chosen.zero_().view(-1)[best] = True
    return chosen


def gold_band(gold: GoldMentions, words: int, max_width: int) -> Tensor:
    """The gold cluster of each span [words, max_width], or 0."""
    starts, widths = gold.spans[:, 0], gold.spans[:, 1] - gold.spans[:, 0]
    fits = widths < max_width
    band = gold.clusters.new_zeros(words, max_width)
    band[starts[fits], widths[fits]] = gold.clusters[fits]
    return band


MENTION_DETECTORS = {"start_end": StartEndDetector, "feed_forward": FeedForwardDetector}
MENTION_PRIORS = {
    # Only doubt counts, and the detector stays calibrated, as links send it no gradient.
    "log_probability": lambda logits: functional.logsigmoid(logits.detach()),
    "logit": lambda logits: logits,
}
