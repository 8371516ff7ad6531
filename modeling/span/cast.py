"""Recalls the entities of a book by name, after an absence of any length."""

from collections import Counter
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ..batch import CAPITALISED, DocumentBatch
from ..layers.mentions import Mentions


@dataclass
class _Bearer:
    entity: int
    lead: int  # its uses of the name, less those of other entities


class Cast:
    """Who bears each name. It keeps `size` names: half the latest, and half the most used."""

    def __init__(self, size: int) -> None:
        self.size = size
        self.bearers: dict[int, _Bearer] = {}  # the latest last

    def recall(self, names: list[int]) -> int | None:
        """The entity that bears at least half of a cluster's `names`, so that one wrong link does not decide."""
        votes = Counter(self.bearers[name].entity for name in names if name in self.bearers)
        return next((entity for entity, count in votes.most_common(1) if 2 * count >= len(names)), None)

    def add(self, entity: int, names: list[int]) -> None:
        for name in names:
            bearer = self.bearers.pop(name, _Bearer(entity, 0))
            bearer.lead += 1 if bearer.entity == entity else -1
            self.bearers[name] = bearer if bearer.lead >= 0 else _Bearer(entity, 1)

    def trim(self) -> None:
        older = sorted(list(self.bearers)[: -self.size // 2], key=lambda name: -self.bearers[name].lead)
        for name in older[self.size // 2 :]:
            del self.bearers[name]


def names_of(mentions: Mentions, batch: DocumentBatch) -> Tensor:
    """[mentions] a hash of the content words if all are capitalised, else 0. So "Marta's" is "Marta"."""

    def total(values: Tensor) -> Tensor:
        sums = functional.pad(values.long().cumsum(0), (1, 0))
        return sums[mentions.ends + 1] - sums[mentions.starts]

    lower = ~batch.token_marks[batch.first_tokens, CAPITALISED].bool()  # [words]
    opens_sentence = batch.sentences.diff(prepend=batch.sentences[:1] - 1) > 0
    # A capital that opens a sentence says nothing, if the word also comes without one.
    common = opens_sentence & torch.isin(batch.forms, batch.forms[lower])
    is_name = (total(lower & (batch.content_forms > 0)) == 0) & (total(~common & (batch.content_forms > 0)) > 0)
    return total(batch.content_forms) * is_name
