"""Tells a word's part of speech, as far as putting a name in the place of a pronoun needs it."""

import torch
from torch import Tensor, nn

from ..batch import DocumentBatch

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


def surroundings_of_words(tokens: Tensor, batch: DocumentBatch) -> Tensor:
    """[words, 3 * hidden]: each word's first token, its last, which has the ending, and the next word's first."""
    firsts = tokens[batch.first_tokens]
    goes_on = batch.sentences.roll(-1) == batch.sentences
    goes_on[-1] = False
    following = firsts.roll(-1, 0) * goes_on[:, None]
    return torch.cat([firsts, tokens[batch.last_tokens], following], dim=1)
