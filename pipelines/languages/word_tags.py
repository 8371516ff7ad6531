"""The parts of speech that replacing a pronoun depends on, as a model's word tagger tells them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np


class Tag(StrEnum):
    OTHER = "other"
    PRONOUN = "pronoun"  # as a subject or an object
    POSSESSIVE = "possessive"
    NOUN = "noun"
    PLURAL_NOUN = "plural noun"
    NAME = "name"
    PLURAL_NAME = "plural name"
    VERB = "verb"


@dataclass(frozen=True)
class WordTags:
    names: Sequence[str]
    probabilities: np.ndarray  # [words, names]

    def chance(self, word: int, *tags: Tag) -> float:
        """That a word has one of the tags."""
        return float(sum(self.probabilities[word, self.names.index(tag)] for tag in tags))
