"""What a span model knows beyond its clusters, for those who replace pronouns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..runtimes.steps.links import LinkScores
from ..text.spans import WordRange

_LEAST_PROBABILITY = 0.002  # weaker links add too little to any path


@dataclass(frozen=True)
class Evidence:
    links: np.ndarray  # [links, 4] the first and last word of a mention, then of its antecedent
    link_probabilities: np.ndarray  # [links]
    word_tags: np.ndarray  # [words, tags] probabilities; without a tagger there is no column

    @classmethod
    def of(cls, links: LinkScores, spans: np.ndarray, word_tags: np.ndarray, settled: int = 0) -> Self:
        """`spans` is [mentions, 2]. The links of the first so many, which are `settled`, are left out."""
        probabilities = links.probabilities()[settled:, 1:]
        mentions, slots = np.nonzero(probabilities > _LEAST_PROBABILITY)
        antecedents = links.candidates[settled:][mentions, slots]
        pairs = np.concatenate([spans[settled:][mentions], spans[antecedents]], axis=1)
        return cls(pairs, probabilities[mentions, slots], word_tags)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Of one text's parts, whose links count words from the start of the text."""
        return cls(
            np.concatenate([part.links for part in parts]),
            np.concatenate([part.link_probabilities for part in parts]),
            np.concatenate([part.word_tags for part in parts]),
        )

    def relinked(self, mentions: Sequence[WordRange], antecedent: WordRange, probability: float) -> "Evidence":
        """With one link for each of the `mentions`, in the place of the model's."""
        bounds = np.array([(*mention, *antecedent) for mention in mentions]).reshape(-1, 4) - [0, 1, 0, 1]
        kept = ~np.isin(_mention_keys(self.links), _mention_keys(bounds))
        links = np.concatenate([self.links[kept], bounds]).astype(self.links.dtype)
        probabilities = np.concatenate([self.link_probabilities[kept], np.full(len(bounds), probability)])
        order = np.argsort(links[:, 0], kind="stable")
        return Evidence(links[order], probabilities[order], self.word_tags)

    def within(self, first: int, end: int) -> "Evidence":
        """That of one document in a batch, with words counted from its `first`."""
        low, high = np.searchsorted(self.links[:, 0], [first, end])
        return Evidence(self.links[low:high] - first, self.link_probabilities[low:high], self.word_tags[first:end])


def _mention_keys(links: np.ndarray) -> np.ndarray:
    """One number for the first and last word of each link's mention."""
    return (links[:, 0].astype(np.int64) << 32) + links[:, 1]
