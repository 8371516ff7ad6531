"""The steps of `SpanCorefModel`: find the mentions, then score their links."""

from dataclasses import dataclass

import numpy as np

from ....modeling.batch import DocumentBatch
from ..interface import Step
from .links import LinkScores

# All that the linker knows of some mentions, as named arrays [mentions, ...]. It outlives the text that they came from.
MentionColumns = dict[str, np.ndarray]


@dataclass(frozen=True)
class FoundMentions:
    """In text order."""

    spans: np.ndarray  # [mentions, 2] first and last word in the batch
    probabilities: np.ndarray  # [mentions]
    columns: MentionColumns
    word_tags: np.ndarray  # [words, tags] probabilities; no column unless they were asked for, of a model with a tagger
    # From a model with an entity tagger.
    types: np.ndarray | None = None  # [mentions, types] probabilities
    leanings: np.ndarray | None = None  # [mentions] log odds that its first word, as a first name, is feminine


@dataclass(frozen=True)
class FindMentions(Step[FoundMentions]):
    method = "find_mentions"
    gives = FoundMentions
    takes_encoder = True

    batch: DocumentBatch[np.ndarray]
    scheme: str
    given: np.ndarray | None = None  # [mentions, 2] in text order, in the place of the detector's
    with_word_tags: bool = False
    # Where the batch is a part of a longer text, so that distances to the mentions of earlier parts are right.
    words_before: int = 0
    sentences_before: int = 0


@dataclass(frozen=True)
class ScoreLinks(Step[LinkScores]):
    method = "score_links"
    gives = LinkScores

    columns: MentionColumns
    settled: int = 0  # the first so many mentions have their clusters already, so their own links may be left out
