"""Gives each mention its candidate antecedents, with scores."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.span import SpanCorefConfig
from ..layers.blocks import block_size
from ..layers.links import Links
from ..layers.pair_features import MentionFacts
from .cluster_merging import ClusterMerger
from .higher_order import HIGHER_ORDER
from .mention_encoders import MENTION_ENCODERS
from .mention_table import MentionTable
from .pair_scorers import PAIR_SCORERS
from .pruners import ANTECEDENT_PRUNERS


class Linker(nn.Module, ABC):
    """Turns a `MentionTable`, with the vectors of its `mention_encoder`, into `Links`."""

    def __init__(self, config: SpanCorefConfig) -> None:
        super().__init__()
        hidden_size = config.encoder_config.hidden_size
        self.mention_encoder = MENTION_ENCODERS[config.mention_encoder](
            hidden_size, config.head_size, config.head_dropout
        )
        self.pair_scorer = PAIR_SCORERS[config.pair_scorer](config.head_size)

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

    def __init__(self, config: SpanCorefConfig) -> None:
        super().__init__(config)
        self.pruner = ANTECEDENT_PRUNERS[config.antecedent_pruner](
            config.head_size, config.max_antecedents, config.max_antecedent_distance
        )
        self.refiner = HIGHER_ORDER[config.higher_order](config.head_size) if config.refinements else None
        self.refinements = config.refinements
        self.merger = ClusterMerger(config.head_size) if config.higher_order == "cluster_merging" else None
        reads_earlier_links = self.refiner is not None or self.merger is not None
        self.needs_all_links = reads_earlier_links or config.cluster_decoder == "greedy_grouping"

    def _link(self, mentions: MentionTable, settled: int) -> Links:
        vectors = mentions.vectors
        facts = mentions.facts
        first = 0 if self.needs_all_links else min(settled, len(vectors) - 1)
        blocks = torch.arange(first, len(vectors), device=vectors.device).split(block_size(vectors.device))
        pruned = [self.pruner(vectors, mentions.priors, facts, anaphors) for anaphors in blocks]
        links = self._score(vectors, facts, blocks, pruned)
        if self.refiner is not None:
            for _ in range(self.refinements):  # candidates and their first scores stay
                vectors = self.refiner(vectors, links)
                links = self._score(vectors, facts, blocks, pruned)
        if self.merger is not None:
            links = self.merger(vectors, links)
        skipped_rows = (0, 0, first, 0)
        candidates = functional.pad(links.candidates, skipped_rows)
        return Links(candidates, functional.pad(links.scores, skipped_rows, value=-torch.inf))

    def link_block(self, mentions: MentionTable, anaphors: Tensor) -> Links:
        """The links of a run of mentions. Unless it `needs_all_links`, they are those that `forward` gives."""
        pruned = self.pruner(mentions.vectors, mentions.priors, mentions.facts, anaphors)
        return self._score(mentions.vectors, mentions.facts, [anaphors], [pruned])

    def _score(self, vectors: Tensor, facts: MentionFacts, blocks: Sequence[Tensor], pruned: list[Links]) -> Links:
        scores = []
        for anaphors, block in zip(blocks, pruned, strict=True):
            owners, slots = block.used.nonzero(as_tuple=True)  # [pairs]
            pair_scores = self.pair_scorer(vectors, facts, anaphors[owners], block.candidates[owners, slots])
            by_slot = torch.zeros_like(block.scores).index_put((owners, slots), pair_scores)
            scores.append(block.scores + by_slot)
        return Links(torch.cat([block.candidates for block in pruned]), torch.cat(scores))
