"""Scores each link again, by the cluster that its antecedent is in so far (Xu and Choi 2020)."""

import torch
from torch import Tensor, nn

from ..layers.blocks import DISTANCE_BUCKETS, bucket
from ..layers.links import Links

_SIZE_EMBEDDING = 20


class ClusterMerger(nn.Module):
    """Goes from left to right, and each mention joins the cluster of its best antecedent."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.sizes = nn.Embedding(DISTANCE_BUCKETS, _SIZE_EMBEDDING)
        self.scorer = nn.Sequential(nn.Linear(3 * size + _SIZE_EMBEDDING, size), nn.ReLU(), nn.Linear(size, 1))

    def forward(self, vectors: Tensor, links: Links) -> Links:
        # A cluster is named by its first mention, which indexes `sums` and `counts`.
        sums = list(vectors.unbind())
        counts = [1] * len(vectors)
        clusters = list(range(len(vectors)))
        rescored = []
        for mention, (candidates, scores) in enumerate(zip(links.candidates.tolist(), links.scores, strict=True)):
            offered = [clusters[each] for each in candidates]
            sizes = links.candidates.new_tensor([counts[each] for each in offered])  # [candidates]
            means = torch.stack([sums[each] for each in offered]) / sizes[:, None]
            added = self._score(sums[mention], means, sizes) * (sizes > 1)  # a lone mention is in no cluster yet
            rescored.append(scores + added)
            best = int(rescored[-1].argmax())
            if rescored[-1][best] > 0:
                joined = offered[best]
                clusters[mention] = joined
                sums[joined] = sums[joined] + sums[mention]
                counts[joined] += 1
        return Links(links.candidates, torch.stack(rescored))

    def _score(self, vector: Tensor, means: Tensor, sizes: Tensor) -> Tensor:
        """[candidates]"""
        inputs = [vector.expand_as(means), means, vector * means, self.sizes(bucket(sizes))]
        return self.scorer(torch.cat(inputs, dim=1))[:, 0].float()
