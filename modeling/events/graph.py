"""A graph over a document's words, entities and triggers (Tran et al. 2021)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .encoders import PooledEncoder, Structure
from .table import span_means

_CHANNELS = 5
_SIMILAR_WORDS = 3
_MAX_WORDS = 1500  # in one graph; a longer document has several


class GraphEncoder(PooledEncoder):
    def __init__(self, config: Any) -> None:
        super().__init__(config)
        self.is_dense = config.event_encoder == "dense_graph"
        self.channel_weights = nn.Parameter(torch.zeros(_CHANNELS))
        self.layers = nn.ModuleList(nn.Linear(config.head_size, config.head_size, bias=False) for _ in range(2))

    def forward(self, found: Structure) -> Tensor:
        states = self.projection(found.words).float()
        documents = found.batch.documents
        indices = torch.arange(len(states), device=states.device)
        parts = (indices - torch.searchsorted(documents, documents)) // _MAX_WORDS + documents * len(states)
        lengths = parts.unique_consecutive(return_counts=True)[1].tolist()
        return torch.cat([self._read(states, words, found) for words in indices.split(lengths)])

    def _read(self, states: Tensor, words: Tensor, found: Structure) -> Tensor:
        entities, triggers = (
            (each.starts >= words[0]) & (each.starts <= words[-1]) for each in (found.entities, found.triggers)
        )
        starts = torch.cat([words, found.entities.starts[entities], found.triggers.starts[triggers]])  # [nodes]
        ends = torch.cat([words, found.entities.ends[entities], found.triggers.ends[triggers]])
        channels = edges(found, words, starts, ends, found.entity_clusters[entities])
        weights, own = edge_weights(channels, self.channel_weights, self.is_dense), span_means(states, starts, ends)
        nodes = own
        for layer in self.layers:
            nodes = layer(weights @ nodes).relu()
        # Without its own vector, a trigger would be lost among its neighbours.
        return (own + nodes)[len(starts) - int(triggers.sum()) :].float()


def edges(found: Structure, words: Tensor, starts: Tensor, ends: Tensor, entity_clusters: Tensor) -> Tensor:
    """[nodes, nodes, _CHANNELS], symmetric. The nodes are the words, then the entities, then the triggers."""
    nodes = torch.arange(len(starts), device=starts.device)
    is_word, mentions = nodes < len(words), len(starts) - len(words)
    sentences = found.batch.sentences[starts]
    clusters = functional.pad(entity_clusters, (len(words), mentions - len(entity_clusters)), value=-1)
    units = functional.normalize(found.words[words].detach(), dim=1)
    cosines = (units @ units.T).float().fill_diagonal_(0)
    best = cosines.topk(min(_SIMILAR_WORDS, len(words)))
    channels = [
        ~is_word[:, None] & ~is_word & (sentences[:, None] == sentences),
        (clusters[:, None] == clusters) & (clusters >= 0),
        is_word[:, None] & ~is_word & (starts[:, None] >= starts) & (starts[:, None] <= ends),
        is_word[:, None] & is_word & (found.batch.parents[starts, None] == starts),
        functional.pad(torch.zeros_like(cosines).scatter(1, best.indices, best.values), (0, mentions, 0, mentions)),
    ]
    stacked = torch.stack([each.float() for each in channels], dim=2) * (nodes[:, None] != nodes)[:, :, None]
    return torch.maximum(stacked, stacked.transpose(0, 1))


def edge_weights(channels: Tensor, channel_weights: Tensor, is_dense: bool) -> Tensor:
    """[nodes, nodes]. Where pairs without an edge count too, every node of a long text nears the mean of all."""
    logits = (channels @ channel_weights).float()
    is_edge = channels.any(2) | torch.eye(len(logits), dtype=torch.bool, device=logits.device)
    return logits.masked_fill(~(is_edge | is_dense), -torch.inf).softmax(1)
