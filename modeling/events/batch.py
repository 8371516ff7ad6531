"""What goes into an event model. Any two mentions of a batch may be linked.

Features use this module too, so it does not import torch.
"""

from dataclasses import dataclass
from typing import Generic, Literal

from ..batch import Array, DocumentBatch, GoldMentions, TensorGroup

UNKNOWN = -100  # a label that the data does not give
NO_PARTNER = -1
MentionKind = Literal["trigger", "entity"]


@dataclass(frozen=True)
class EventBatch(DocumentBatch[Array]):
    """Each sentence is a window of its own, and a document may lack some of its sentences."""

    stems: Array  # [words] a hash of the stem
    weights: Array  # [words] how much the word says of its topic; 0 for a function word
    trigrams: Array  # [words, trigrams] hashes of its letters, then 0
    parents: Array  # [words] the head in a parse; itself for a root, or without a parse
    document_bags: Array  # [documents, any] short vectors with the same products as their unit bags of words


@dataclass(frozen=True)
class Guidance(TensorGroup, Generic[Array]):
    """What is known of some mentions beside their scores."""

    start: Array  # [mentions] the clusters so far, named by their first mention
    bias: Array | None = None  # [mentions, mentions] is added to the logits
    votes: Array | None = None  # [questions, mentions, mentions] 1 where two agree, -1 where they conflict, else 0


@dataclass(frozen=True)
class EventLabels(TensorGroup, Generic[Array]):
    """Mentions are in text order. Their clusters count from 1 over the training data; 0 is unknown."""

    triggers: GoldMentions[Array]
    entities: GoldMentions[Array]
    attributes: Array  # [triggers, attributes] each value's index, or UNKNOWN
    arguments: Array  # [arguments, 3] trigger, entity and role
    has_arguments: Array  # [documents]
    pairs: Array | None = None  # [triggers, triggers] 1, 0 or UNKNOWN, to learn in place of the clusters
