"""Chooses the earlier mentions that are worth a full score."""

import torch
from torch import Tensor, nn

from ..layers.blocks import DISTANCE_BUCKETS, bucket, rows
from ..layers.pair_features import MentionFacts


class NearestPruner(nn.Module):
    """The nearest mentions (Lee et al. 2017)."""

    def __init__(self, size: int, count: int, max_distance: int) -> None:
        super().__init__()
        self.count, self.max_distance = min(count, max_distance), max_distance

    def forward(self, vectors: Tensor, priors: Tensor, facts: MentionFacts, anaphors: Tensor) -> tuple[Tensor, Tensor]:
        """Candidates [anaphors, count] and their scores so far, -inf in unused slots."""
        candidates = anaphors[:, None] - torch.arange(1, min(self.count, len(vectors)) + 1, device=anaphors.device)
        usable = candidates >= 0
        candidates = candidates.clamp(min=0)
        usable &= facts.documents[candidates] == facts.documents[anaphors, None]
        scores = rows(priors, anaphors)[:, None] + rows(priors, candidates)
        return candidates, scores.masked_fill(~usable, -torch.inf)


class BilinearPruner(NearestPruner):
    """The best mentions by a bilinear score (Lee et al. 2018; Kirstain et al. 2021)."""

    def __init__(self, size: int, count: int, max_distance: int) -> None:
        super().__init__(size, count, max_distance)
        self.bilinear = nn.Linear(size, size, bias=False)

    def forward(self, vectors: Tensor, priors: Tensor, facts: MentionFacts, anaphors: Tensor) -> tuple[Tensor, Tensor]:
        """The scores stay part of the final ones: top-k passes no gradient, so nothing else trains them."""
        document_start = int(torch.searchsorted(facts.documents, facts.documents[anaphors[0]]))
        first, last = max(document_start, int(anaphors[0]) - self.max_distance), int(anaphors[-1]) + 1
        distances = anaphors[:, None] - torch.arange(first, last, device=anaphors.device)  # [anaphors, pool]
        usable = (distances > 0) & (distances <= self.max_distance)
        usable &= facts.documents[anaphors, None] == facts.documents[first:last]
        own = rows(vectors, anaphors)
        same_head = facts.head_forms[anaphors, None] == facts.head_forms[first:last]
        scores = self._score(own, vectors[first:last], distances, same_head)
        scores = scores.float() + rows(priors, anaphors)[:, None] + priors[first:last]
        best = scores.masked_fill(~usable, -torch.inf).topk(min(self.count, last - first), dim=1)
        unused = (0, min(self.count, len(vectors)) - best.indices.shape[1])
        return (
            nn.functional.pad(best.indices + first, unused),
            nn.functional.pad(best.values, unused, value=-torch.inf),
        )

    def _score(self, own: Tensor, pool: Tensor, distances: Tensor, same_head: Tensor) -> Tensor:
        """[anaphors, pool]"""
        return (self.bilinear(own) * own.shape[1] ** -0.5) @ pool.T


class CoarseToFinePruner(BilinearPruner):
    """The same, with terms for distance and a shared head."""

    def __init__(self, size: int, count: int, max_distance: int) -> None:
        super().__init__(size, count, max_distance)
        # How much these count depends on the anaphor: a name looks far back, a pronoun does not.
        self.distance_scores = nn.Linear(size, DISTANCE_BUCKETS)
        self.same_head_score = nn.Linear(size, 1)

    def _score(self, own: Tensor, pool: Tensor, distances: Tensor, same_head: Tensor) -> Tensor:
        scores = super()._score(own, pool, distances, same_head)
        return scores + self.distance_scores(own).gather(1, bucket(distances)) + self.same_head_score(own) * same_head


ANTECEDENT_PRUNERS = {"nearest": NearestPruner, "bilinear": BilinearPruner, "coarse_to_fine": CoarseToFinePruner}
