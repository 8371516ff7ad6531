"""Centres and scales an encoder's vectors. Most of roberta-large's is one constant, over which heads learn slowly."""

import torch
from torch import Tensor, nn


class Standardizer(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.centre = nn.Parameter(torch.zeros(size))
        self.log_spread = nn.Parameter(torch.zeros(size))

    def forward(self, tokens: Tensor) -> Tensor:
        return (tokens - self.centre) * (-self.log_spread).exp()

    @torch.no_grad()
    def fit(self, tokens: Tensor) -> None:
        """To a sample [tokens, size]."""
        self.centre.copy_(tokens.mean(0))
        self.log_spread.copy_(tokens.std(0, correction=0).clamp(min=1e-3).log())
