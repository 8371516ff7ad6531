"""Tells a mention's type of entity, and which gender its first word leans to as a first name."""

import torch
from torch import Tensor, nn

from ..batch import DocumentBatch
from ..layers.windows import Encoder, normalized_embeddings
from .word_tagger import WordTagger


class EntityTagger(nn.Module):
    """It is fitted over a finished encoder, and no loss of coreference reaches it."""

    def __init__(self, hidden_size: int, embedding_size: int, type_count: int) -> None:
        super().__init__()
        self.types = WordTagger(hidden_size, type_count)  # it reads the surroundings of a mention's head word
        self.leanings = nn.Linear(2 * embedding_size, 1)  # the log odds of feminine to masculine, from `spellings`


def spellings(encoder: Encoder, batch: DocumentBatch, words: Tensor) -> Tensor:
    """[words, 2 * embedding]: the first and last token of each, out of context.

    In context, a name would take its gender from the very pronoun that is in question.
    """
    ends = torch.stack([batch.first_tokens[words], batch.last_tokens[words]], dim=1)
    ids = batch.input_ids if batch.token_parts is None else torch.cat([batch.input_ids, batch.token_parts[:, -1]])
    return normalized_embeddings(encoder, ids[ends]).flatten(1)
