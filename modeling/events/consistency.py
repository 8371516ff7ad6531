"""Lowers the score of a link that other tasks' predictions speak against (Lu and Ng, NAACL 2021)."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .table import NO_PARTNER, Table

_LABEL_WEIGHTS = {"type": 1.0, "realis": 0.5}
_ARGUMENT_WEIGHT = _ANAPHORICITY_WEIGHT = 0.05


class Consistency(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        self.weights = [_LABEL_WEIGHTS.get(name, 0.0) for name in config.trigger_labels]
        self.anaphoricity = nn.Linear(config.head_size, 1)

    def forward(self, events: Table, entity_scores: Tensor) -> Tensor:
        """[events, events], to add to the scores. `entity_scores` is [entities, entities], symmetric."""
        labels = zip(self.weights, events.attributes, strict=True)
        penalty = sum(weight * label_penalty(logits) for weight, logits in labels if weight)
        penalty = penalty + _ARGUMENT_WEIGHT * argument_penalty(events.partners, entity_scores)
        # Against a score of 0 for no antecedent, this is the same as lowering that score.
        return _ANAPHORICITY_WEIGHT * self.anaphoricity(events.vectors).float() - penalty

    def loss(self, events: Table, clusters: Tensor) -> Tensor:
        is_anaphoric = (clusters[:, None] == clusters).tril(-1).any(1)
        margins = (2 * is_anaphoric - 1) * self.anaphoricity(events.vectors).float()[:, 0]
        return ((1 - margins).relu() * (clusters > 0)).sum()


def label_penalty(logits: Tensor) -> Tensor:
    """[later, earlier], from [mentions, labels] whose first label is that of no event."""
    best, labels = logits.max(1)
    regret = best[:, None] - logits[:, labels]  # what each would lose by taking the other's label
    return regret + regret.T + (logits[:, 0] - logits[:, 1:].amax(1)).relu()[:, None]


def argument_penalty(partners: Tensor, entity_scores: Tensor) -> Tensor:
    """[events, events] how far, on average, one role's earlier filler is from the later one's best antecedent."""
    is_earlier = torch.ones_like(entity_scores, dtype=torch.bool).tril(-1)
    best = functional.pad(entity_scores * is_earlier, (1, 0)).amax(1)  # no antecedent scores 0
    gaps = (best[:, None] - entity_scores).where(is_earlier, 0)
    gaps = functional.pad(gaps + gaps.T, (1, 0, 1, 0))
    totals = counts = gaps.new_zeros(len(partners), len(partners))
    for role in partners.unbind(1):
        fills = functional.one_hot(role - NO_PARTNER, len(gaps)).sum(1).float()  # [events, 1 + entities]
        filled = fills[:, 1:].sum(1)
        totals, counts = totals + (fills @ gaps @ fills.T).float(), counts + filled[:, None] * filled
    return totals / counts.clamp(min=1)
