"""Gives each mention a vector [mentions, size]."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import torch
from torch import Tensor, nn

from ..batch import WORD_CLASSES, DocumentBatch
from ..layers.blocks import DISTANCE_BUCKETS, bucket, projection, ranges, rows
from ..layers.pair_features import MentionFacts

_EMBEDDING_GAIN = 8  # embeddings start far smaller than token vectors


class MentionEncoder(nn.Module, ABC):
    @abstractmethod
    def forward(self, tokens: Tensor, facts: MentionFacts, batch: DocumentBatch, scheme: Tensor) -> Tensor:
        """[mentions, size], from `tokens` [tokens, hidden]. `scheme` [hidden] tells whose rules hold."""


class HeadWordEncoder(MentionEncoder):
    """From its first, last and head words, its width and its kind of pronoun."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.widths = nn.Embedding(DISTANCE_BUCKETS, input_size)
        self.pronouns = nn.Embedding(WORD_CLASSES, input_size)
        self.projection = projection(4 * input_size, size, dropout)

    def forward(self, tokens: Tensor, facts: MentionFacts, batch: DocumentBatch, scheme: Tensor) -> Tensor:
        kind = self.widths(bucket(facts.ends - facts.starts)) + self.pronouns(facts.pronouns) + scheme
        first, last = _ends(tokens, facts, batch)
        head = self._head(tokens, facts, batch)
        return self.projection(torch.cat([first, last, head, _EMBEDDING_GAIN * kind], dim=1))

    def _head(self, tokens: Tensor, facts: MentionFacts, batch: DocumentBatch) -> Tensor:
        return rows(tokens, batch.first_tokens[facts.heads])


class AttentionEncoder(HeadWordEncoder):
    """The same, but attention over its words finds the head (Lee et al. 2017)."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__(input_size, size, dropout)
        self.attention = nn.Linear(input_size, 1)

    def _head(self, tokens: Tensor, facts: MentionFacts, batch: DocumentBatch) -> Tensor:
        widths = facts.ends - facts.starts + 1
        owners, places = ranges(facts.starts, widths)  # [words in mentions]
        words = rows(tokens, batch.first_tokens[places])
        logits = self.attention(words).float()[:, 0]
        # A softmax within each mention. Its highest logit is taken off first, so that none overflows.
        widest = max(widths.tolist(), default=1)
        band = logits.new_full((len(widths), widest), -torch.inf)  # [mentions, widest]
        band[owners, places - facts.starts[owners]] = logits.detach()
        highest = band.amax(1)
        weights = (logits - highest[owners]).exp()[:, None]
        totals = weights.new_zeros(len(widths), 1).index_add(0, owners, weights)
        sums = weights.new_zeros(len(widths), words.shape[1]).index_add(0, owners, weights * words)
        return (sums / totals).to(tokens.dtype)


class StartEndEncoder(MentionEncoder):
    """A projection of its first token, followed by one of its last (Kirstain et al. 2021)."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.start = projection(input_size, size // 2, dropout)
        self.end = projection(input_size, size - size // 2, dropout)

    def forward(self, tokens: Tensor, facts: MentionFacts, batch: DocumentBatch, scheme: Tensor) -> Tensor:
        first, last = _ends(tokens, facts, batch)
        return torch.cat([self.start(first + _EMBEDDING_GAIN * scheme), self.end(last)], dim=1)


def _ends(tokens: Tensor, facts: MentionFacts, batch: DocumentBatch) -> tuple[Tensor, Tensor]:
    return rows(tokens, batch.first_tokens[facts.starts]), rows(tokens, batch.last_tokens[facts.ends])


# Each takes the size of a token's vector, its own size and the dropout.
MENTION_ENCODERS: dict[str, Callable[[int, int, float], MentionEncoder]] = {
    "head_word": HeadWordEncoder,
    "attention": AttentionEncoder,
    "start_end": StartEndEncoder,
}
