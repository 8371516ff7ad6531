"""Compares each mention with one vector for each entity in memory (Xia et al. 2020)."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...configuration.span import SpanCorefConfig
from ..layers.links import Links
from ..layers.pair_features import pair_features
from .linker import Linker
from .mention_table import MentionTable
from .pair_scorers import FeedForwardPairScorer


@dataclass
class Entity:
    vector: Tensor  # [size]
    latest: int  # its last mention, which stands for it among the candidates
    last_word: int
    size: int = 1  # mentions


class IncrementalLinker(Linker):
    """The memory follows the model's own choices, in training too."""

    pair_scorer: FeedForwardPairScorer  # the config allows no other with this linker

    def __init__(self, config: SpanCorefConfig) -> None:
        super().__init__(config)
        self.config = config
        size = config.head_size
        self.gate = nn.Sequential(nn.Linear(2 * size, size), nn.ReLU(), nn.Linear(size, 1))

    def _link(self, mentions: MentionTable, settled: int) -> Links:
        facts = mentions.facts
        entities: list[Entity] = []
        by_mention: list[Links] = []
        for segment in self._segments(mentions):
            document = facts.documents[segment[0]]
            entities = [each for each in entities if facts.documents[each.latest] == document]
            entities = self.survivors(entities, int(facts.starts[segment[0]]))
            by_mention += self._read(mentions, segment, entities)
        candidates = pad_sequence([each.candidates for each in by_mention], batch_first=True)
        scores = pad_sequence([each.scores for each in by_mention], batch_first=True, padding_value=-torch.inf)
        return Links(candidates, scores)

    def _segments(self, mentions: MentionTable) -> tuple[Tensor, ...]:
        """Runs of mentions' indices. They count from each document's first mention, so that a batch changes nothing."""
        facts = mentions.facts
        origins = facts.starts[torch.searchsorted(facts.documents, facts.documents)]  # [mentions]
        segments = (facts.starts - origins) // self.config.segment_words
        _, sizes = torch.stack([facts.documents, segments], dim=1).unique_consecutive(dim=0, return_counts=True)
        return torch.arange(len(mentions), device=sizes.device).split(sizes.tolist())

    def survivors(self, entities: list[Entity], word: int) -> list[Entity]:
        """Those that stay in memory at a word. No gradient goes back past it."""
        kept = []
        for entity in entities:
            lifetime = self.config.entity_lifetime if entity.size > 1 else self.config.singleton_lifetime
            if word - entity.last_word <= lifetime:
                kept.append(replace(entity, vector=entity.vector.detach()))
        return kept

    def _read(self, mentions: MentionTable, segment: Tensor, entities: list[Entity]) -> list[Links]:
        """For each mention, its row of candidates and their scores. It updates `entities`."""
        reachable = torch.cat([segment.new_tensor([each.latest for each in entities]), segment])  # mentions' indices
        column_of = {mention: column for column, mention in enumerate(reachable.tolist())}
        later, earlier = torch.cartesian_prod(segment, reachable).T
        all_features = pair_features(mentions.facts, later, earlier).view(len(segment), len(reachable), -1)
        own = mentions[int(segment[0]) : int(segment[-1]) + 1]
        by_mention = []
        for mention, vector, prior, last_word, features in zip(
            segment.tolist(), own.vectors, own.priors, own.facts.ends.tolist(), all_features, strict=True
        ):
            columns = segment.new_tensor([column_of[each.latest] for each in entities])
            memory = torch.stack([each.vector for each in entities]) if entities else own.vectors[:0]
            scores = prior + self.pair_scorer.compare(vector, memory, features[columns])  # [entities]
            by_mention.append(Links(reachable[columns], scores))
            if entities and scores.max() > 0:
                entity = entities[int(scores.argmax())]
                kept = self.gate(torch.cat([entity.vector, vector])).sigmoid()
                entity.vector = updated(entity.vector, vector, kept)
                entity.latest = mention
                entity.last_word = last_word
                entity.size += 1
            else:
                entities.append(Entity(vector, mention, last_word))
        return by_mention


def updated(entity: Tensor, mention: Tensor, kept: Tensor) -> Tensor:
    """`kept` is one number for the whole vector."""
    return kept * entity + (1 - kept) * mention
