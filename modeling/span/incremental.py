"""Compares each mention with one vector for each entity in memory (Xia et al. 2020)."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ..layers.links import Links
from ..layers.pair_features import pair_features
from .linker import Linker
from .mention_table import MentionTable


@dataclass
class Entity:
    vector: Tensor  # [size]
    latest: int  # its last mention, which stands for it among the candidates
    last_word: int
    size: int = 1


class IncrementalLinker(Linker):
    """The memory follows the model's own choices, in training too."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        size, self.config = config.head_size, config
        self.gate = nn.Sequential(nn.Linear(2 * size, size), nn.ReLU(), nn.Linear(size, 1))

    def _link(self, mentions: MentionTable, settled: int) -> Links:
        facts = mentions.facts
        # Segments count from each document's first mention, so that a batch changes nothing.
        origins = facts.starts[torch.searchsorted(facts.documents, facts.documents)]
        places = torch.stack([facts.documents, (facts.starts - origins) // self.config.segment_words], dim=1)
        sizes = places.unique_consecutive(dim=0, return_counts=True)[1].tolist()
        entities: list[Entity] = []
        found: list[tuple[Tensor, Tensor]] = []
        for segment in torch.arange(len(mentions), device=places.device).split(sizes):
            entities = [each for each in entities if facts.documents[each.latest] == facts.documents[segment[0]]]
            entities = self.survivors(entities, int(facts.starts[segment[0]]))
            found += self._read(mentions, segment, entities)
        candidates, scores = map(list, zip(*found, strict=True))
        return Links(pad_sequence(candidates, True), pad_sequence(scores, True, padding_value=-torch.inf))

    def survivors(self, entities: list[Entity], word: int) -> list[Entity]:
        """Those that stay in memory at a word. No gradient goes back past it."""
        lifetimes = self.config.singleton_lifetime, self.config.entity_lifetime
        return [
            Entity(each.vector.detach(), each.latest, each.last_word, each.size)
            for each in entities
            if word - each.last_word <= lifetimes[each.size > 1]
        ]

    def _read(self, mentions: MentionTable, segment: Tensor, entities: list[Entity]) -> list[tuple[Tensor, Tensor]]:
        """Each mention's candidates and their scores. It updates `entities`."""
        known = torch.cat([segment.new_tensor([each.latest for each in entities]), segment])
        columns = {mention: column for column, mention in enumerate(known.tolist())}
        pairs = torch.cartesian_prod(segment, known).T
        table = pair_features(mentions.facts, *pairs).view(len(segment), len(known), -1)
        own = mentions[int(segment[0]) : int(segment[-1]) + 1]
        found = []
        for mention, vector, prior, end, features in zip(
            segment.tolist(), own.vectors, own.priors, own.facts.ends.tolist(), table, strict=True
        ):
            places = segment.new_tensor([columns[each.latest] for each in entities])
            memory = torch.stack([each.vector for each in entities]) if entities else own.vectors[:0]
            scores = prior + self.pair_scorer.compare(vector, memory, features[places])  # [entities]
            found.append((known[places], scores))
            if entities and scores.max() > 0:
                entity = entities[int(scores.argmax())]
                entity.vector = updated(entity.vector, vector, self.gate(torch.cat([entity.vector, vector])).sigmoid())
                entity.latest, entity.last_word, entity.size = mention, end, entity.size + 1
            else:
                entities.append(Entity(vector, mention, end))
        return found


def updated(entity: Tensor, mention: Tensor, kept: Tensor) -> Tensor:
    """`kept` is one number for the whole vector."""
    return kept * entity + (1 - kept) * mention
