"""Chooses the earlier mentions that are worth a full score."""

from abc import ABC, abstractmethod
from typing import cast

import torch
from torch import Tensor, nn

from ..layers.blocks import DISTANCE_BUCKETS, bucket, indices_of, rows
from ..layers.links import Links
from ..layers.pair_features import MentionFacts


class Pruner(nn.Module, ABC):
    """Keeps at most `count` candidates for a mention, from at most `max_distance` mentions back."""

    def __init__(self, size: int, count: int, max_distance: int) -> None:
        super().__init__()
        self.count = min(count, max_distance)
        self.max_distance = max_distance

    @abstractmethod
    def forward(self, vectors: Tensor, priors: Tensor, facts: MentionFacts, anaphors: Tensor) -> Links:
        """Candidates [anaphors, count] and their scores so far. `anaphors` are the indices of a run of mentions."""


class NearestPruner(Pruner):
    """The nearest mentions (Lee et al. 2017)."""

    def forward(self, vectors: Tensor, priors: Tensor, facts: MentionFacts, anaphors: Tensor) -> Links:
        count = min(self.count, len(vectors))
        candidates = anaphors[:, None] - torch.arange(1, count + 1, device=anaphors.device)
        usable = candidates >= 0
        candidates = candidates.clamp(min=0)
        usable &= facts.documents[candidates] == facts.documents[anaphors, None]
        scores = rows(priors, anaphors)[:, None] + rows(priors, candidates)
        return Links(candidates, scores.masked_fill(~usable, -torch.inf))


class BilinearPruner(Pruner):
    """The best mentions by a bilinear score (Lee et al. 2018; Kirstain et al. 2021)."""

    def __init__(self, size: int, count: int, max_distance: int) -> None:
        super().__init__(size, count, max_distance)
        self.bilinear = nn.Linear(size, size, bias=False)

    def forward(self, vectors: Tensor, priors: Tensor, facts: MentionFacts, anaphors: Tensor) -> Links:
        """The scores stay part of the final ones: top-k passes no gradient, so nothing else trains them."""
        mentions = indices_of(priors)
        is_in_reach = (mentions >= anaphors[0] - self.max_distance) & (mentions <= anaphors[-1])
        is_in_reach &= facts.documents >= facts.documents[anaphors[:1]]
        is_filler = mentions < self.count  # with these, every run of anaphors has as many slots
        pool = mentions[is_in_reach | is_filler]
        distances = anaphors[:, None] - pool  # [anaphors, pool]
        usable = (distances > 0) & (distances <= self.max_distance)
        usable &= facts.documents[anaphors, None] == facts.documents[pool]

        own = rows(vectors, anaphors)
        same_head = facts.head_forms[anaphors, None] == facts.head_forms[pool]
        scores = self._score(own, rows(vectors, pool), distances, same_head)
        scores = scores.float() + rows(priors, anaphors)[:, None] + rows(priors, pool)
        slots = cast(int, is_filler.sum())  # torch takes a tensor here, and only that can be traced
        best = scores.masked_fill(~usable, -torch.inf).topk(slots, dim=1)
        return Links(pool[best.indices], best.values)

    def _score(self, own: Tensor, pool: Tensor, distances: Tensor, same_head: Tensor) -> Tensor:
        """[anaphors, pool]"""
        return (self.bilinear(own) * self.bilinear.in_features**-0.5) @ pool.transpose(0, 1)


class CoarseToFinePruner(BilinearPruner):
    """The same, with terms for distance and a shared head."""

    def __init__(self, size: int, count: int, max_distance: int) -> None:
        super().__init__(size, count, max_distance)
        # How much these count depends on the anaphor: a name looks far back, a pronoun does not.
        self.distance_scores = nn.Linear(size, DISTANCE_BUCKETS)
        self.same_head_score = nn.Linear(size, 1)

    def _score(self, own: Tensor, pool: Tensor, distances: Tensor, same_head: Tensor) -> Tensor:
        scores = super()._score(own, pool, distances, same_head)
        scores = scores + self.distance_scores(own).gather(1, bucket(distances))
        return scores + self.same_head_score(own) * same_head


ANTECEDENT_PRUNERS: dict[str, type[Pruner]] = {
    "nearest": NearestPruner,
    "bilinear": BilinearPruner,
    "coarse_to_fine": CoarseToFinePruner,
}
