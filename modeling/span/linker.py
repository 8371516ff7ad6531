"""Gives each mention its candidate antecedents, with scores."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..layers.blocks import block_size
from ..layers.links import Links
from ..layers.pair_features import MentionFacts
from .higher_order import HIGHER_ORDER
from .mention_encoders import MENTION_ENCODERS
from .mention_table import MentionTable
from .pair_scorers import PAIR_SCORERS
from .pruners import ANTECEDENT_PRUNERS


class Linker(nn.Module, ABC):
    """Turns a `MentionTable`, with the vectors of its `mention_encoder`, into `Links`."""

    def __init__(self, config: Any) -> None:
        super().__init__()
        sizes = config.encoder_config.hidden_size, config.head_size, config.head_dropout
        self.mention_encoder = MENTION_ENCODERS[config.mention_encoder](*sizes)
        self.pair_scorer: Any = PAIR_SCORERS[config.pair_scorer](config.head_size)

    def forward(self, mentions: MentionTable, settled: int = 0) -> Links:
        """The first so many mentions have their clusters already, so their own links may be left out."""
        if not len(mentions):
            return Links(mentions.facts.starts[:, None], mentions.priors[:, None])
        return self._link(mentions, settled)

    @abstractmethod
    def _link(self, mentions: MentionTable, settled: int) -> Links:
        """For one mention or more."""


class AntecedentLinker(Linker):
    """Ranks antecedents: a pruner picks candidates, a pair scorer adds to their scores, and refiners go again."""

    def __init__(self, config: Any) -> None:
        super().__init__(config)
        limits = config.max_antecedents, config.max_antecedent_distance
        self.pruner = ANTECEDENT_PRUNERS[config.antecedent_pruner](config.head_size, *limits)
        self.refiner: Any = HIGHER_ORDER[config.higher_order](config.head_size) if config.refinements else None
        self.refinements = config.refinements
        self.needs_all_links = self.refinements > 0 or config.cluster_decoder == "greedy_grouping"

    def _link(self, mentions: MentionTable, settled: int) -> Links:
        vectors, facts = mentions.vectors, mentions.facts
        first = 0 if self.needs_all_links else min(settled, len(vectors) - 1)
        blocks = torch.arange(first, len(vectors), device=vectors.device).split(block_size(vectors.device))
        pruned = [Links(*self.pruner(vectors, mentions.priors, facts, anaphors)) for anaphors in blocks]
        links = self._score(vectors, facts, blocks, pruned)
        for _ in range(self.refinements):  # candidates and their first scores stay
            vectors = self.refiner(vectors, links)
            links = self._score(vectors, facts, blocks, pruned)
        above = (0, 0, first, 0)
        return Links(functional.pad(links.candidates, above), functional.pad(links.scores, above, value=-torch.inf))

    def _score(self, vectors: Tensor, facts: MentionFacts, blocks: Sequence[Tensor], pruned: list[Links]) -> Links:
        scores = []
        for anaphors, block in zip(blocks, pruned, strict=True):
            used = owners, _ = block.used.nonzero(as_tuple=True)
            pair_scores = self.pair_scorer(vectors, facts, anaphors[owners], block.candidates[used])
            scores.append(block.scores + torch.zeros_like(block.scores).index_put(used, pair_scores))
        return Links(torch.cat([block.candidates for block in pruned]), torch.cat(scores))
