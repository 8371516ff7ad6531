"""Tells apart the characters that share a token, so that a mention may start or end at any of them."""

import torch
from torch import Tensor, nn

from ..layers.blocks import rows
from ..layers.windows import Encoder, normalized_embeddings

_PLACES = 4  # counts of a token's characters on each side, the last of which stands for any more
_CHARACTER_SIZE = 64
_PLACE_GAIN = 8  # so that a place soon counts beside a token's vector


class TokenPartReader(nn.Module):
    """To a token's state it adds a character's place in it and that character's own embedding. Both start at zero."""

    def __init__(self, embedding_size: int, hidden_size: int) -> None:
        super().__init__()
        self.places_from_start = nn.Parameter(torch.zeros(_PLACES, hidden_size))
        self.places_from_end = nn.Parameter(torch.zeros(_PLACES, hidden_size))
        self.narrowing = nn.Linear(embedding_size, _CHARACTER_SIZE)
        self.widening = nn.Parameter(torch.zeros(_CHARACTER_SIZE, hidden_size))

    def forward(self, tokens: Tensor, parts: Tensor, encoder: Encoder) -> Tensor:
        """[parts, hidden], from `tokens` [tokens, hidden] and a batch's `token_parts`."""
        holders, before, after, ids = parts.unbind(1)
        places = rows(self.places_from_start, before.clamp(max=_PLACES - 1))
        places = places + rows(self.places_from_end, after.clamp(max=_PLACES - 1))
        characters = self.narrowing(normalized_embeddings(encoder, ids)) @ self.widening
        return rows(tokens, holders) + (_PLACE_GAIN * places + characters).to(tokens.dtype)
