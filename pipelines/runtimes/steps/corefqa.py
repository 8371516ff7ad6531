"""The step of `CorefQAModel`."""

from dataclasses import dataclass

import numpy as np

from ....modeling.corefqa.batch import QueryBatch
from ..interface import Step


@dataclass(frozen=True)
class AnswerScores:
    mention_spans: np.ndarray  # [mentions, 2] first and last word of all that could be an answer
    mention_probabilities: np.ndarray  # [mentions]
    queries: np.ndarray  # [queries] indices of the mentions that were asked about
    answers: np.ndarray  # [queries, candidates] indices of mentions
    answer_scores: np.ndarray  # [queries, candidates] against 0 for none; -inf if unused


@dataclass(frozen=True)
class AnswerQueries(Step[AnswerScores]):
    method = "answer_queries"
    gives = AnswerScores
    takes_encoder = True

    batch: QueryBatch[np.ndarray]
    scheme: str
    mentions: np.ndarray | None = None  # [mentions, 2] in text order, in the place of the detector's
    queries: np.ndarray | None = None  # [queries, 2] the only mentions to ask about
