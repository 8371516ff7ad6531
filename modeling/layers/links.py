"""What a linker gives."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class Links:
    candidates: Tensor  # [mentions, candidates] indices of earlier mentions
    scores: Tensor  # [mentions, candidates] against 0 for having no antecedent; -inf in unused slots

    @property
    def used(self) -> Tensor:
        return self.scores > -torch.inf

    def probabilities(self, bias: float = 0.0) -> Tensor:
        """[mentions, 1 + candidates], with that of having no antecedent first."""
        return functional.pad(self.scores + bias, (1, 0)).softmax(1)

    def chains(self, bias: float = 0.0) -> list[int]:
        """For each mention, the first of the chain that its best links make. A tie goes to having none."""
        best_slots = self.probabilities(bias).detach().cpu().numpy().argmax(axis=1).tolist()
        firsts: list[int] = []
        for mention, (slot, candidates) in enumerate(zip(best_slots, self.candidates.tolist(), strict=True)):
            firsts.append(firsts[candidates[slot - 1]] if slot else mention)
        return firsts
