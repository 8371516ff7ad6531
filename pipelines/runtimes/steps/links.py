"""The scores that decoders turn into clusters."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LinkScores:
    candidates: np.ndarray  # [mentions, candidates] indices of earlier mentions
    scores: np.ndarray  # [mentions, candidates] against 0 for having no antecedent; -inf in unused slots

    def biased(self, bias: float) -> "LinkScores":
        """A bias above 0 favours every link over having none."""
        return LinkScores(self.candidates, self.scores + bias)

    def probabilities(self) -> np.ndarray:
        """[mentions, 1 + candidates], with that of having no antecedent first."""
        scores = np.pad(self.scores, [(0, 0), (1, 0)])
        weights = np.exp(scores - scores.max(axis=1, keepdims=True))
        return weights / weights.sum(axis=1, keepdims=True)
