"""All that a scorer knows of some triggers, or of some entity mentions."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional

from ...configuration.events import ROLES
from ..batch import WORD_CLASSES
from ..layers.blocks import rows
from .batch import NO_PARTNER

VIEWS = 11 + len(ROLES)
DOCUMENT_VIEW = 10
SKETCHED_VIEWS = (0, 2, 4)  # to find neighbours by: a mention in context, its words alone, and its sentence
KEYS = 5
TRAITS = WORD_CLASSES + 4


@dataclass(frozen=True)
class TopicTable:
    """In text order. A partner is an entity that fills a trigger's role, or a trigger whose role an entity fills."""

    vectors: Tensor  # [mentions, size] learned
    contexts: Tensor  # [mentions, hidden] the mean of its words
    views: list[Tensor]  # VIEWS of [mentions, any], of unit length or zero: two mentions are compared in each
    keys: Tensor  # [mentions, KEYS] that two mentions may share
    traits: Tensor  # [mentions, TRAITS]
    partners: Tensor  # [mentions, roles, partners] indices, then NO_PARTNER
    surroundings: Tensor  # [mentions, ...] what the scorer keeps of the words beside it
    attributes: list[Tensor]  # logits [mentions, values] for each; none for entities
    slots: Tensor | None = None  # [mentions, roles * size] the mean vector of each role's clusters
    partner_clusters: Tensor | None = None  # as `partners`

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, part: slice) -> "TopicTable":
        return TopicTable(
            vectors=self.vectors[part],
            contexts=self.contexts[part],
            views=[view[part] for view in self.views],
            keys=self.keys[part],
            traits=self.traits[part],
            partners=self.partners[part],
            surroundings=self.surroundings[part],
            attributes=[logits[part] for logits in self.attributes],
            slots=None if self.slots is None else self.slots[part],
            partner_clusters=None if self.partner_clusters is None else self.partner_clusters[part],
        )


def partner_sums(vectors: Tensor, partners: Tensor) -> Tensor:
    """[mentions, roles, size], from the other side's [mentions, size]."""
    after_zeros = functional.pad(vectors, (0, 0, 1, 0))  # the first row stands for NO_PARTNER
    return rows(after_zeros, partners - NO_PARTNER).sum(2)
