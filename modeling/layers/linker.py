"""Gives each mention its candidate antecedents, with scores."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from torch import Tensor, nn

from .blocks import block_size
from .higher_order import HIGHER_ORDER
from .links import Links
from .mention_encoders import MENTION_ENCODERS
from .mention_table import MentionTable
from .pair_features import MentionFacts
from .pair_scorers import PAIR_SCORERS
from .pruners import ANTECEDENT_PRUNERS


class Linker(nn.Module, ABC):
    """Turns a `MentionTable`, with the vectors of its `mention_encoder`, into `Links`."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        sizes = config.encoder_config.hidden_size, config.head_size, config.head_dropout
        self.mention_encoder = MENTION_ENCODERS[config.mention_encoder](*sizes)
        self.pair_scorer: Any = PAIR_SCORERS[config.pair_scorer](config.head_size)

    def forward(self, mentions: MentionTable) -> Links:
        return (
            self._link(mentions) if len(mentions) else Links(mentions.facts.starts[:, None], mentions.priors[:, None])
        )

    @abstractmethod
    def _link(self, mentions: MentionTable) -> Links:
        """For one mention or more."""


class AntecedentLinker(Linker):
    """Ranks antecedents: a pruner picks candidates, a pair scorer adds to their scores, and refiners go again."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        limits = config.max_antecedents, config.max_antecedent_distance
        self.pruner = ANTECEDENT_PRUNERS[config.antecedent_pruner](config.head_size, *limits)
        self.refiner: Any = HIGHER_ORDER[config.higher_order](config.head_size) if config.refinements else None
        self.refinements = config.refinements

    def _link(self, mentions: MentionTable) -> Links:
        vectors, facts = mentions.vectors, mentions.facts
        blocks = torch.arange(len(vectors), device=vectors.device).split(block_size(vectors.device))
        pruned = [Links(*self.pruner(vectors, mentions.priors, facts, anaphors)) for anaphors in blocks]
        links = self._score(vectors, facts, pruned)
        for _ in range(self.refinements):  # candidates and their first scores stay
            vectors = self.refiner(vectors, links)
            links = self._score(vectors, facts, pruned)
        return links

    def _score(self, vectors: Tensor, facts: MentionFacts, blocks: list[Links]) -> Links:
        scores = []
        for number, block in enumerate(blocks):
            used = owners, _ = block.used.nonzero(as_tuple=True)
            later = owners + number * block_size(vectors.device)
            pair_scores = self.pair_scorer(vectors, facts, later, block.candidates[used])
            scores.append(block.scores + torch.zeros_like(block.scores).index_put(used, pair_scores))
        return Links(torch.cat([block.candidates for block in blocks]), torch.cat(scores))
