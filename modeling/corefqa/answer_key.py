"""Turns the tags that spans give their documents' words into losses."""

import torch
from torch import Tensor

from ..layers.mentions import Mentions
from ..layers.taggers import BEGIN, INSIDE, OUTSIDE, tagging_loss

# A partly labelled text has two or three judgements, where a fully labelled one has dozens.
_PARTIAL_WEIGHT = 3.0


class AnswerKey:
    """`clusters` [spans] is 0 for a non-mention. Where `complete` [spans] is false, some mentions are unmarked."""

    def __init__(self, spans: Mentions, clusters: Tensor, documents: Tensor, complete: Tensor) -> None:
        self.spans = spans
        self.clusters = clusters
        self.documents = documents
        self.complete = complete
        self.bounds = torch.stack([spans.starts, spans.ends], dim=1)
        self.losses: list[Tensor] = []

    def check(self, span: int, words: Tensor, tags: Tensor) -> None:
        others = (self.documents == self.documents[span]) & (self.clusters > 0)
        others[span] = False
        answers = others & (self.clusters == self.clusters[span])
        if self.complete[span]:
            self.losses.append(tagging_loss(tags, words, self.bounds[answers].tolist()))
            return
        # Only the marked words are known, and their mentions may begin earlier, as with a title.
        right = self._words_of(answers, words)
        wrong = self._words_of(others & ~answers, words)
        first = torch.isin(words, self.spans.starts[answers])
        known = [tags[first, BEGIN:].logsumexp(1), tags[right & ~first, INSIDE], tags[wrong & ~right, OUTSIDE]]
        self.losses.append(-_PARTIAL_WEIGHT * torch.cat(known).sum())

    def take_loss(self) -> Tensor:
        """The sum of what was checked since the last call."""
        losses = self.losses
        self.losses = []
        return torch.stack(losses).sum() if losses else self.spans.priors.new_zeros(())

    def _words_of(self, spans: Tensor, words: Tensor) -> Tensor:
        return ((words >= self.spans.starts[spans, None]) & (words <= self.spans.ends[spans, None])).any(0)
