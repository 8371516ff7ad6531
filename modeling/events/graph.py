"""A graph over a document's words, entities and triggers (Tran et al. 2021)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import EventCorefConfig
from ..layers.pooling import span_means
from .encoders import EventStructure, PooledEncoder

_CHANNELS = 5
_SIMILAR_WORDS = 3
_MAX_WORDS = 1500  # in one graph; a longer document has several


class GraphEncoder(PooledEncoder):
    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        self.is_dense = config.event_encoder == "dense_graph"
        self.channel_weights = nn.Parameter(torch.zeros(_CHANNELS))
        self.layers = nn.ModuleList(nn.Linear(config.head_size, config.head_size, bias=False) for _ in range(2))

    def forward(self, found: EventStructure) -> Tensor:
        states = self.projection(found.words).float()
        documents = found.batch.documents
        indices = torch.arange(len(states), device=states.device)
        places_in_document = indices - torch.searchsorted(documents, documents)
        graphs = places_in_document // _MAX_WORDS + documents * len(states)  # [words] a number for each graph
        _, lengths = graphs.unique_consecutive(return_counts=True)
        return torch.cat([self._read(states, words, found) for words in indices.split(lengths.tolist())])

    def _read(self, states: Tensor, words: Tensor, found: EventStructure) -> Tensor:
        """The vectors of the triggers in one graph, whose `words` are a run of indices."""
        has_entity = (found.entities.starts >= words[0]) & (found.entities.starts <= words[-1])
        has_trigger = (found.triggers.starts >= words[0]) & (found.triggers.starts <= words[-1])
        entities = found.entities.select(has_entity)
        triggers = found.triggers.select(has_trigger)
        starts = torch.cat([words, entities.starts, triggers.starts])  # [nodes]
        ends = torch.cat([words, entities.ends, triggers.ends])
        channels = edges(found, words, starts, ends, found.entity_clusters[has_entity])
        weights = edge_weights(channels, self.channel_weights, self.is_dense)

        own = span_means(states, starts, ends)  # [nodes, size]
        nodes = own
        for layer in self.layers:
            nodes = layer(weights @ nodes).relu()
        first_trigger = len(words) + len(entities.starts)
        # Without its own vector, a trigger would be lost among its neighbours.
        return (own + nodes)[first_trigger:].float()


def edges(found: EventStructure, words: Tensor, starts: Tensor, ends: Tensor, entity_clusters: Tensor) -> Tensor:
    """[nodes, nodes, _CHANNELS], symmetric. The nodes are the words, then the entities, then the triggers."""
    nodes = torch.arange(len(starts), device=starts.device)
    is_word = nodes < len(words)
    is_mention = ~is_word
    mention_count = len(starts) - len(words)
    trigger_count = mention_count - len(entity_clusters)
    sentences = found.batch.sentences[starts]
    clusters = functional.pad(entity_clusters, (len(words), trigger_count), value=-1)

    share_sentence = is_mention[:, None] & is_mention & (sentences[:, None] == sentences)
    corefer = (clusters[:, None] == clusters) & (clusters >= 0)
    lies_in = is_word[:, None] & is_mention & (starts[:, None] >= starts) & (starts[:, None] <= ends)
    depends_on = is_word[:, None] & is_word & (found.batch.parents[starts, None] == starts)
    resembles = functional.pad(_nearest_cosines(found.words[words]), (0, mention_count, 0, mention_count))

    channels = [share_sentence, corefer, lies_in, depends_on, resembles]
    is_other_node = (nodes[:, None] != nodes)[:, :, None]
    stacked = torch.stack([each.float() for each in channels], dim=2) * is_other_node
    return torch.maximum(stacked, stacked.transpose(0, 1))


def _nearest_cosines(words: Tensor) -> Tensor:
    """[words, words] each word's cosines with the few that are most like it, and 0 for the others."""
    units = functional.normalize(words.detach(), dim=1)
    cosines = (units @ units.T).float().fill_diagonal_(0)
    best = cosines.topk(min(_SIMILAR_WORDS, len(words)))
    return torch.zeros_like(cosines).scatter(1, best.indices, best.values)


def edge_weights(channels: Tensor, channel_weights: Tensor, is_dense: bool) -> Tensor:
    """[nodes, nodes]. Where pairs without an edge count too, every node of a long text nears the mean of all."""
    logits = (channels @ channel_weights).float()
    is_edge = channels.any(2) | torch.eye(len(logits), dtype=torch.bool, device=logits.device)
    return logits.masked_fill(~(is_edge | is_dense), -torch.inf).softmax(1)
