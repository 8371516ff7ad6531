"""The steps of `EventCorefModel`: it reads a collection bit by bit, and then links blocks of like mentions."""

from dataclasses import dataclass

import numpy as np

from ....modeling.batch import GoldMentions
from ....modeling.events.batch import EventBatch, Guidance, MentionKind
from ..interface import Step

PackedMentions = dict[str, np.ndarray]  # [mentions, ...] each, named as in `modeling/events/packing.py`


@dataclass(frozen=True)
class MentionsRead:
    triggers: PackedMentions
    entities: PackedMentions
    arguments: np.ndarray  # [arguments, 3] trigger, entity and role


@dataclass(frozen=True)
class ReadMentions(Step[MentionsRead]):
    """Given mentions replace the detector's, in the documents that they label."""

    method = "read"
    gives = MentionsRead

    batch: EventBatch[np.ndarray]
    triggers: GoldMentions[np.ndarray] | None = None
    entities: GoldMentions[np.ndarray] | None = None


@dataclass(frozen=True)
class BlockLinks:
    clusters: np.ndarray  # [mentions] each is named by its first mention's index
    scores: np.ndarray  # [mentions]


@dataclass(frozen=True)
class LinkBlock(Step[BlockLinks]):
    """Clusters the mentions of one `kind`. Those of the other are their partners."""

    method = "link"
    gives = BlockLinks

    kind: MentionKind
    triggers: PackedMentions
    entities: PackedMentions
    guidance: Guidance[np.ndarray]
