"""The step of `EventCorefModel`."""

from dataclasses import dataclass

import numpy as np

from ....modeling.batch import GoldMentions
from ....modeling.events.batch import EventBatch
from ..interface import Step


@dataclass(frozen=True)
class TopicScores:
    """A cluster is named by its first mention's index."""

    trigger_spans: np.ndarray  # [triggers, 2] first and last word
    trigger_attributes: np.ndarray  # [triggers, attributes] each value's index; the type comes first
    trigger_clusters: np.ndarray  # [triggers]
    trigger_scores: np.ndarray  # [triggers]
    arguments: np.ndarray  # [arguments, 3] trigger, entity and role
    entity_spans: np.ndarray  # [entities, 2]
    entity_clusters: np.ndarray  # [entities]
    entity_scores: np.ndarray  # [entities]


@dataclass(frozen=True)
class LinkTopic(Step[TopicScores]):
    """Given mentions replace the detector's, in the documents that they label."""

    method = "__call__"
    gives = TopicScores

    batch: EventBatch[np.ndarray]
    triggers: GoldMentions[np.ndarray] | None = None
    entities: GoldMentions[np.ndarray] | None = None
