"""Gives each trigger a vector [triggers, size], from its sentence or its document."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ...configuration.events import ROLES
from ..layers.blocks import block_size, projection, rows
from ..layers.mentions import Mentions
from .batch import EventBatch
from .table import span_means

NO_ROLE, TRIGGER, FIRST_ROLE = range(3)
_REACH = 24  # words on each side of a trigger


@dataclass(frozen=True)
class Structure:
    """What has been found in a batch so far."""

    words: Tensor  # [words, hidden]
    triggers: Mentions
    entities: Mentions
    arguments: Tensor  # [arguments, 3] trigger, entity and role
    entity_clusters: Tensor  # [entities]
    batch: EventBatch


class PooledEncoder(nn.Module):
    """From the mean of its words."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.projection = projection(config.encoder_config.hidden_size, config.head_size, config.head_dropout)

    def forward(self, found: Structure) -> Tensor:
        return self.pool(found.words, found.triggers)

    def pool(self, words: Tensor, mentions: Mentions) -> Tensor:
        return self.projection(span_means(words, mentions.starts, mentions.ends)).float()


class RoleEncoder(PooledEncoder):
    """Marks each word with its role for one trigger, and reads them once more (Zeng et al. 2020)."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        size = config.head_size
        self.roles = nn.Embedding(FIRST_ROLE + len(ROLES), size)
        self.joined = nn.Linear(2 * size, size)
        self.layer = nn.TransformerEncoderLayer(size, 4 if size % 4 == 0 else 1, 2 * size, 0.0, batch_first=True)

    def forward(self, found: Structure) -> Tensor:
        triggers, sentences = found.triggers, found.batch.sentences
        words = self.projection(found.words)
        places = triggers.starts[:, None] + torch.arange(-_REACH, _REACH + 1, device=words.device)  # [triggers, window]
        inside = places.clamp(0, len(words) - 1)
        hidden = (places != inside) | (sentences[inside] != sentences[triggers.starts, None])
        roles, vectors = word_roles(found, places), [words.new_zeros(0, words.shape[1])]
        for first in range(0, len(places), size := block_size(words.device)):
            part = slice(first, first + size)
            marked = torch.cat([rows(words, inside[part]), 16 * self.roles(roles[part])], dim=2)
            states = self.layer(self.joined(marked), src_key_padding_mask=hidden[part])
            own = (roles[part] == TRIGGER)[:, :, None]
            vectors.append((states * own).sum(1) / own.sum(1))
        return torch.cat(vectors).float()


def word_roles(found: Structure, places: Tensor) -> Tensor:
    """As `places` [triggers, window], which are indices of words."""
    trigger, entity, role = found.arguments.T
    filled = (places[trigger] >= found.entities.starts[entity, None]) & (
        places[trigger] <= found.entities.ends[entity, None]
    )
    roles = torch.full_like(places, NO_ROLE)
    for number in range(len(ROLES)):  # a word in two roles gets the later one
        in_role = (filled & (role[:, None] == number)).float()  # [arguments, window]
        counts = in_role.new_zeros(places.shape).index_add(0, trigger, in_role)
        roles = roles.masked_fill(counts > 0, FIRST_ROLE + number)
    is_own = (places >= found.triggers.starts[:, None]) & (places <= found.triggers.ends[:, None])
    return roles.masked_fill(is_own, TRIGGER)
