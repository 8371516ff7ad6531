"""The step of `EricaForDocumentRelationExtraction`."""

from dataclasses import dataclass

import numpy as np

from ..interface import Step


@dataclass(frozen=True)
class RelationScores:
    logits: np.ndarray  # [pairs, relations]


@dataclass(frozen=True)
class ScoreRelations(Step[RelationScores]):
    method = "__call__"
    gives = RelationScores

    input_ids: np.ndarray  # [windows, length]
    attention_mask: np.ndarray  # [windows, length]
    token_type_ids: np.ndarray  # [windows, length]
    mentions: np.ndarray  # [mentions, 4] window, first token, last token and entity
    pairs: np.ndarray  # [pairs, 2] head and tail entity
    distances: np.ndarray  # [pairs] in tokens
