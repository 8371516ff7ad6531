"""The tensors that go into an event model. A batch is one topic: any two of its mentions may be linked."""

from dataclasses import dataclass

from torch import Tensor

from ..batch import DocumentBatch, GoldMentions, TensorGroup

UNKNOWN = -100  # a label that the data does not give


@dataclass(frozen=True)
class EventBatch(DocumentBatch):
    """Each sentence is a window of its own, and a document may lack some of its sentences."""

    stems: Tensor  # [words] a hash of the stem
    weights: Tensor  # [words] how much the word says of its topic; 0 for a function word
    trigrams: Tensor  # [words, trigrams] hashes of its letters, then 0
    parents: Tensor  # [words] the head in a parse; itself for a root, or without a parse
    document_bags: Tensor  # [documents, any] short vectors with the same products as their unit bags of words


@dataclass(frozen=True)
class EventLabels(TensorGroup):
    """Mentions are in text order. Their clusters count from 1 over the training data; 0 is unknown."""

    triggers: GoldMentions
    entities: GoldMentions
    attributes: Tensor  # [triggers, attributes] each value's index, or UNKNOWN
    arguments: Tensor  # [arguments, 3] trigger, entity and role
    has_arguments: Tensor  # [documents]
    pairs: Tensor | None = None  # [triggers, triggers] 1, 0 or UNKNOWN, to learn in place of the clusters
