"""All that a linker knows of mentions. It outlives the text that they came from."""

from dataclasses import dataclass

import torch
from torch import Tensor

from ..layers.pair_features import MentionFacts


@dataclass(frozen=True)
class MentionTable:
    """In text order."""

    vectors: Tensor  # [mentions, size]
    priors: Tensor  # [mentions] what each adds to the score of its links
    facts: MentionFacts

    def __len__(self) -> int:
        return len(self.priors)

    def __getitem__(self, part: slice) -> "MentionTable":
        facts = {name: column[part] for name, column in vars(self.facts).items()}
        return MentionTable(self.vectors[part], self.priors[part], MentionFacts(**facts))

    def followed_by(self, later: "MentionTable") -> "MentionTable":
        facts = {name: torch.cat([column, getattr(later.facts, name)]) for name, column in vars(self.facts).items()}
        vectors = torch.cat([self.vectors, later.vectors])
        priors = torch.cat([self.priors, later.priors])
        return MentionTable(vectors, priors, MentionFacts(**facts))
