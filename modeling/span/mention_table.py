"""All that a linker knows of mentions. It outlives the text that they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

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

    def as_columns(self) -> dict[str, Tensor]:
        """Each is [mentions, ...], so that a caller can cut and join tables without knowing what they hold."""
        return {"vectors": self.vectors, "priors": self.priors, **vars(self.facts)}

    @classmethod
    def from_columns(cls, columns: Mapping[str, Tensor], dtype: torch.dtype) -> Self:
        """`dtype` is that of the linker's weights."""
        facts = MentionFacts(**{field.name: columns[field.name] for field in fields(MentionFacts)})
        return cls(columns["vectors"].to(dtype), columns["priors"], facts)
