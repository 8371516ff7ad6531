"""Lowers the score of a link that other tasks' predictions speak against (Lu and Ng, NAACL 2021)."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import EventCorefConfig
from .batch import NO_PARTNER
from .table import TopicTable

_LABEL_WEIGHTS = {"type": 1.0, "realis": 0.5}
_ARGUMENT_WEIGHT = 0.05
_ANAPHORICITY_WEIGHT = 0.05


class Consistency(nn.Module):
    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__()
        self.weights = [_LABEL_WEIGHTS.get(name, 0.0) for name in config.trigger_labels]
        self.anaphoricity = nn.Linear(config.head_size, 1)

    def forward(self, events: TopicTable, entity_scores: Tensor) -> Tensor:
        """[events, events], to add to the scores. `entity_scores` is [entities, entities], symmetric."""
        labels = zip(self.weights, events.attributes, strict=True)
        penalty = sum(weight * label_penalty(logits) for weight, logits in labels if weight)
        penalty = penalty + _ARGUMENT_WEIGHT * argument_penalty(events.partners, entity_scores)
        # Against a score of 0 for no antecedent, this is the same as lowering that score.
        return _ANAPHORICITY_WEIGHT * self.anaphoricity(events.vectors).float() - penalty

    def loss(self, events: TopicTable, clusters: Tensor) -> Tensor:
        is_anaphoric = (clusters[:, None] == clusters).tril(-1).any(1)
        signs = 2 * is_anaphoric - 1
        margins = signs * self.anaphoricity(events.vectors).float()[:, 0]
        return ((1 - margins).relu() * (clusters > 0)).sum()


def label_penalty(logits: Tensor) -> Tensor:
    """[later, earlier], from [mentions, labels] whose first label is that of no event."""
    best, labels = logits.max(1)
    regret = best[:, None] - logits[:, labels]  # what each would lose by taking the other's label
    either_way = regret + regret.T
    lead_of_no_event = (logits[:, 0] - logits[:, 1:].amax(1)).relu()
    return either_way + lead_of_no_event[:, None]


def argument_penalty(partners: Tensor, entity_scores: Tensor) -> Tensor:
    """[events, events] how far, on average, one role's earlier filler is from the later one's best antecedent."""
    is_earlier = torch.ones_like(entity_scores, dtype=torch.bool).tril(-1)
    best = functional.pad(entity_scores * is_earlier, (1, 0)).amax(1)  # no antecedent scores 0
    gaps = (best[:, None] - entity_scores).where(is_earlier, 0)
    gaps = functional.pad(gaps + gaps.T, (1, 0, 1, 0))  # the first row and column stand for NO_PARTNER
    totals = gaps.new_zeros(len(partners), len(partners))
    counts = torch.zeros_like(totals)
    for role in partners.unbind(1):
        fills = functional.one_hot(role - NO_PARTNER, len(gaps)).sum(1).float()  # [events, 1 + entities]
        fillers = fills[:, 1:].sum(1)  # [events]
        totals = totals + (fills @ gaps @ fills.T).float()
        counts = counts + fillers[:, None] * fillers
    return totals / counts.clamp(min=1)
