"""Picks mentions from a detector's scores. Spans are held as a band: row `start`, column `width - 1`."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ..batch import DocumentBatch, GoldMentions
from .blocks import unique_pairs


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
        merged, places = unique_pairs(torch.cat([own, spans]))
        is_given = torch.zeros_like(merged[:, 0], dtype=torch.bool).index_fill(0, places[len(own) :], True)
        result, found = self.given(merged), places[: len(own)]
        result.probabilities[found] = self.probabilities.masked_fill(is_given[found], 1)
        result.priors[found] = self.priors.masked_fill(is_given[found], 0)
        return result, is_given


def within_sentences(batch: DocumentBatch, max_width: int) -> Tensor:
    """Which spans [words, max_width] end in the sentence where they start."""
    padded = functional.pad(batch.sentences, (0, max_width - 1), value=-1)
    return padded.unfold(0, max_width, 1) == batch.sentences[:, None]


def propose(
    logits: Tensor, batch: DocumentBatch, threshold: float, mentions_per_word: float, may_cross: bool = True
) -> Tensor:
    """Which spans [words, max_width] pass the threshold, and are among the best of their document."""
    chosen = logits.sigmoid() > threshold
    lengths = batch.documents.unique_consecutive(return_counts=True)[1].tolist()
    counts = torch.stack([each.sum() for each in chosen.split(lengths)]).tolist()
    for document_logits, document_chosen, passing in zip(
        logits.split(lengths), chosen.split(lengths), counts, strict=True
    ):
        # A few words can all be mentions ("I love you"), whatever the share in a long text.
        limit = max(int(mentions_per_word * len(document_logits)), 4)
        if passing > limit or not may_cross:
            best = document_logits.flatten().topk(limit if may_cross else passing).indices
            best = best if may_cross else _without_crossing(best, len(document_logits), logits.shape[1], limit)
            document_chosen.zero_().view(-1)[best] = True
    return chosen


def _without_crossing(ranked: Tensor, words: int, max_width: int, limit: int) -> Tensor:
    """The first of `ranked` places in a band that cross no earlier one. Spans may nest (Lee et al. 2017)."""
    last_end, first_start = [-1] * words, [words] * words  # of the kept spans that start, and that end, at each word
    kept: list[int] = []
    for place in ranked.tolist():
        start, end = place // max_width, place // max_width + place % max_width
        if max(last_end[start + 1 : end + 1], default=end) > end or min(first_start[start:end], default=start) < start:
            continue
        last_end[start], first_start[end] = max(last_end[start], end), min(first_start[end], start)
        kept.append(place)
        if len(kept) == limit:
            break
    return ranked.new_tensor(kept)


def gold_band(gold: GoldMentions, words: int, max_width: int) -> Tensor:
    """The gold cluster of each span [words, max_width], or 0."""
    starts, widths = gold.spans[:, 0], gold.spans[:, 1] - gold.spans[:, 0]
    fits = widths < max_width
    band = gold.clusters.new_zeros(words, max_width)
    band[starts[fits], widths[fits]] = gold.clusters[fits]
    return band


MENTION_PRIORS = {
    # Only doubt counts, and the detector stays calibrated, as links send it no gradient.
    "log_probability": lambda logits: functional.logsigmoid(logits.detach()),
    "logit": lambda logits: logits,
}
