"""Tells a word's part of speech, as far as putting a name in the place of a pronoun needs it."""

import torch
from torch import Tensor, nn

from ..batch import DocumentBatch
from ..layers.blocks import indices_of

_SIZE = 96


class WordTagger(nn.Module):
    """It is fitted over a finished encoder, and no loss of coreference reaches it."""

    def __init__(self, hidden_size: int, tag_count: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(3 * hidden_size, _SIZE)
        self.output = nn.Linear(_SIZE, tag_count)

    def forward(self, surroundings: Tensor) -> Tensor:
        """Logits [words, tags]."""
        return self.output(self.hidden(surroundings).relu()).float()


def surroundings_of_words(tokens: Tensor, batch: DocumentBatch, words: Tensor | None = None) -> Tensor:
    """[words, 3 * hidden]: each word's first token, its last, which has the ending, and the next word's first."""
    words = indices_of(batch.sentences) if words is None else words
    goes_on = nn.functional.pad(batch.sentences, (0, 1), value=-1)[words + 1] == batch.sentences[words]
    following = tokens[batch.first_tokens[words + goes_on]] * goes_on[:, None]
    return torch.cat([tokens[batch.first_tokens[words]], tokens[batch.last_tokens[words]], following], dim=1)
