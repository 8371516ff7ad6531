"""Picks mentions from a detector's scores. Spans are held as a band: row `start`, column `width - 1`."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ..batch import DocumentBatch, GoldMentions
from .blocks import indices_of, unique_pairs

_SMALLEST_LIMIT = 4  # the few words of a short text can all be mentions, whatever their share in a long one
_SLACK = 0.005  # for rounding, by which a whole share of the words may fall just short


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
        certain = torch.ones_like(spans[:, 0], dtype=torch.float32)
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
    last_words = indices_of(batch.sentences)[:, None] + torch.arange(max_width, device=padded.device)
    return padded[last_words] == batch.sentences[:, None]


def propose(
    logits: Tensor, batch: DocumentBatch, threshold: float, mentions_per_word: float, may_cross: bool = True
) -> Tensor:
    """Which spans [words, max_width] pass the threshold, and are among the best of their document."""
    passes = (logits.sigmoid() > threshold) & (logits > -torch.inf)  # a runtime's sigmoid may stop short of 0
    _, documents, word_counts = batch.documents.unique(return_inverse=True, return_counts=True)
    limits = (word_counts * mentions_per_word + _SLACK).to(torch.long).clamp(min=_SMALLEST_LIMIT)
    if not may_cross:
        return _best_without_crossing(logits, passes, word_counts.tolist(), limits.tolist())
    starts, widths = passes.nonzero(as_tuple=True)
    owners = documents[starts]  # [passing] rising
    by_score = logits[passes].argsort(descending=True, stable=True)
    ranked = by_score[owners[by_score].argsort(stable=True)]  # document by document, each with its best first
    _, groups, sizes = owners.unique(return_inverse=True, return_counts=True)
    ranks = indices_of(owners) - (sizes.cumsum(0) - sizes)[groups]
    return passes.index_put((starts[ranked], widths[ranked]), ranks < limits[owners])


def _best_without_crossing(logits: Tensor, passes: Tensor, lengths: list[int], limits: list[int]) -> Tensor:
    chosen = torch.zeros_like(passes)
    for own_logits, own_passes, own_chosen, limit in zip(
        logits.split(lengths), passes.split(lengths), chosen.split(lengths), limits, strict=True
    ):
        words, max_width = own_logits.shape
        ranked = own_logits.flatten().topk(int(own_passes.sum())).indices
        own_chosen.view(-1)[_without_crossing(ranked, words, max_width, limit)] = True  # it writes through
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
