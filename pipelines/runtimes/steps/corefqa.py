"""The steps of `CorefQAModel`: one for the paper's form, and one that follows a span model's steps."""

from dataclasses import dataclass

import numpy as np

from ....modeling.corefqa.batch import QueryBatch
from ..interface import Step
from .span import MentionColumns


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


@dataclass(frozen=True)
class ScoreChanges:
    changes: np.ndarray  # [mentions, candidates] from the first pass's scores to the answers'; 0 where none was asked


@dataclass(frozen=True)
class AskAboutDoubts(Step[ScoreChanges]):
    method = "ask_about_doubts"
    gives = ScoreChanges
    takes_encoder = True

    batch: QueryBatch[np.ndarray]
    scheme: str
    columns: MentionColumns
    candidates: np.ndarray  # [mentions, candidates] as `ScoreLinks` gave them
    scores: np.ndarray
    settled: int = 0  # the first so many mentions come from before the batch
    words_before: int = 0
