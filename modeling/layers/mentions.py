"""Picks mentions from a detector's scores. Spans are held as a band: row `start`, column `width - 1`."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ..batch import DocumentBatch, GoldMentions
from .blocks import unique_pairs

_SMALLEST_LIMIT = 4  # the few words of a short text can all be mentions, whatever their share in a long one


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

    @property
    def spans(self) -> Tensor:
        """[mentions, 2] first and last word."""
        return torch.stack([self.starts, self.ends], dim=1)

    def select(self, which: Tensor) -> "Mentions":
        """By a mask [mentions], or by rising indices."""
        return Mentions(self.starts[which], self.ends[which], self.probabilities[which], self.priors[which])

    def with_given(self, spans: Tensor) -> tuple["Mentions", Tensor]:
        """These and some given spans, and which [mentions] those are."""
        merged, places = unique_pairs(torch.cat([self.spans, spans]))
        own_places = places[: len(self.starts)]
        given_places = places[len(self.starts) :]
        is_given = torch.zeros_like(merged[:, 0], dtype=torch.bool).index_fill(0, given_places, True)
        result = self.given(merged)
        result.probabilities[own_places] = self.probabilities.masked_fill(is_given[own_places], 1)
        result.priors[own_places] = self.priors.masked_fill(is_given[own_places], 0)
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
    _, word_counts = batch.documents.unique_consecutive(return_counts=True)
    lengths = word_counts.tolist()
    chosen_by_document = chosen.split(lengths)  # views, which write through to `chosen`
    counts = torch.stack([each.sum() for each in chosen_by_document]).tolist()
    for document_logits, document_chosen, passing in zip(
        logits.split(lengths), chosen_by_document, counts, strict=True
    ):
        words, max_width = document_logits.shape
        limit = max(int(mentions_per_word * words), _SMALLEST_LIMIT)
        if may_cross and passing <= limit:
            continue
        best = document_logits.flatten().topk(limit if may_cross else passing).indices
        if not may_cross:
            best = _without_crossing(best, words, max_width, limit)
        document_chosen.zero_()
        document_chosen.view(-1)[best] = True
    return chosen


def _without_crossing(ranked: Tensor, words: int, max_width: int, limit: int) -> Tensor:
    """The first of `ranked` places in a band that cross no earlier one. Spans may nest (Lee et al. 2017)."""
    last_end = [-1] * words  # of the kept spans that start at each word
    first_start = [words] * words  # of those that end at each word
    kept: list[int] = []
    for place in ranked.tolist():
        start, column = divmod(place, max_width)
        end = start + column
        crosses_its_end = max(last_end[start + 1 : end + 1], default=end) > end
        if crosses_its_end or min(first_start[start:end], default=start) < start:
            continue
        last_end[start] = max(last_end[start], end)
        first_start[end] = min(first_start[end], start)
        kept.append(place)
        if len(kept) == limit:
            break
    return ranked.new_tensor(kept)


def gold_band(gold: GoldMentions, words: int, max_width: int) -> Tensor:
    """The gold cluster of each span [words, max_width], or 0."""
    starts = gold.spans[:, 0]
    widths = gold.spans[:, 1] - starts
    fits = widths < max_width
    band = gold.clusters.new_zeros(words, max_width)
    band[starts[fits], widths[fits]] = gold.clusters[fits]
    return band


MENTION_PRIORS: dict[str, Callable[[Tensor], Tensor]] = {
    # Only doubt counts, and the detector stays calibrated, as links send it no gradient.
    "log_probability": lambda logits: functional.logsigmoid(logits.detach()),
    "logit": lambda logits: logits,
}
