"""Gives each trigger a vector [triggers, size], from its sentence or its document."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ...configuration.events import ROLES, EventCorefConfig
from ..layers.blocks import block_size, projection, rows
from ..layers.mentions import Mentions
from ..layers.pooling import span_means
from .batch import EventBatch

NO_ROLE, TRIGGER, FIRST_ROLE = range(3)
_WINDOW_REACH = 24  # words on each side of a trigger
_ROLE_GAIN = 16  # embeddings start far smaller than vectors


@dataclass(frozen=True)
class EventStructure:
    """What has been found in a batch so far."""

    words: Tensor  # [words, hidden]
    triggers: Mentions
    entities: Mentions
    arguments: Tensor  # [arguments, 3] trigger, entity and role
    entity_clusters: Tensor  # [entities]
    batch: EventBatch


class PooledEncoder(nn.Module):
    """From the mean of its words."""

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__()
        self.projection = projection(config.encoder_config.hidden_size, config.head_size, config.head_dropout)

    def forward(self, found: EventStructure) -> Tensor:
        return self.pool(found.words, found.triggers)

    def pool(self, words: Tensor, mentions: Mentions) -> Tensor:
        return self.projection(span_means(words, mentions.starts, mentions.ends)).float()


class RoleEncoder(PooledEncoder):
    """Marks each word with its role for one trigger, and reads them once more (Zeng et al. 2020)."""

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        size = config.head_size
        self.roles = nn.Embedding(FIRST_ROLE + len(ROLES), size)
        self.joined = nn.Linear(2 * size, size)
        heads = 4 if size % 4 == 0 else 1
        self.layer = nn.TransformerEncoderLayer(size, heads, dim_feedforward=2 * size, dropout=0.0, batch_first=True)

    def forward(self, found: EventStructure) -> Tensor:
        starts = found.triggers.starts
        sentences = found.batch.sentences
        words = self.projection(found.words)
        steps = torch.arange(-_WINDOW_REACH, _WINDOW_REACH + 1, device=words.device)
        places = starts[:, None] + steps  # [triggers, window]
        in_batch = places.clamp(0, len(words) - 1)
        is_padding = (places != in_batch) | (sentences[in_batch] != sentences[starts, None])
        roles = word_roles(found, places)

        size = block_size(words.device)
        vectors = [words.new_zeros(0, words.shape[1])]  # there may be no trigger
        for first in range(0, len(places), size):
            block = slice(first, first + size)
            marked = torch.cat([rows(words, in_batch[block]), _ROLE_GAIN * self.roles(roles[block])], dim=2)
            states = self.layer(self.joined(marked), src_key_padding_mask=is_padding[block])  # [block, window, size]
            is_trigger = (roles[block] == TRIGGER)[:, :, None]
            vectors.append((states * is_trigger).sum(1) / is_trigger.sum(1))
        return torch.cat(vectors).float()


def word_roles(found: EventStructure, places: Tensor) -> Tensor:
    """As `places` [triggers, window], which are indices of words."""
    trigger, entity, role = found.arguments.T
    windows = places[trigger]  # [arguments, window]
    filled = (windows >= found.entities.starts[entity, None]) & (windows <= found.entities.ends[entity, None])
    roles = torch.full_like(places, NO_ROLE)
    for number in range(len(ROLES)):  # a word in two roles gets the later one
        in_role = (filled & (role[:, None] == number)).float()  # [arguments, window]
        counts = in_role.new_zeros(places.shape).index_add(0, trigger, in_role)
        roles = roles.masked_fill(counts > 0, FIRST_ROLE + number)
    is_own = (places >= found.triggers.starts[:, None]) & (places <= found.triggers.ends[:, None])
    return roles.masked_fill(is_own, TRIGGER)
