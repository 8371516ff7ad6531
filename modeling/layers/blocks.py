"""Small building blocks of the heads."""

import torch
from torch import Tensor, nn
from torch.overrides import wrap_torch_function

DISTANCE_BUCKETS = 14


def projection(input_size: int, output_size: int, dropout: float) -> nn.Sequential:
    return nn.Sequential(nn.Linear(input_size, output_size), nn.GELU(), nn.LayerNorm(output_size), nn.Dropout(dropout))


class BoundaryScorer(nn.Module):
    """A network over a span's first and last vector. Its first layer is in halves, which run once a word."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.start = projection(input_size, size, dropout)
        self.end = projection(input_size, size, dropout)
        self.output = nn.Linear(size, 1)

    def score(self, starts: Tensor, ends: Tensor) -> Tensor:
        return self.output((starts + ends).relu()).squeeze(-1).float()


def bucket(distances: Tensor) -> Tensor:
    """0, 1, 2, 3, 4, 5-7, 8-15, 16-31 and so on, up to 1024 and more."""
    edges = torch.tensor([1, 2, 3, 4, 5, 8, 16, 32, 64, 128, 256, 512, 1024], device=distances.device)
    return torch.bucketize(distances, edges, right=True)


@wrap_torch_function(lambda table, indices: (table, indices))  # to a tracer it is then one operation
def rows(table: Tensor, indices: Tensor) -> Tensor:
    """`table[indices]`, with a gradient that is the same in every run on several CPU threads."""
    return table.index_select(0, indices.flatten()).unflatten(0, indices.shape)


def indices_of(vector: Tensor) -> Tensor:
    """`arange(len(vector))`, in a form that can be traced: a length would be fixed in the graph."""
    return torch.ones_like(vector, dtype=torch.long).cumsum(0) - 1


def ranges(firsts: Tensor, counts: Tensor) -> tuple[Tensor, Tensor]:
    """Ranges of indices in a row, as two [sum of counts]: which range each belongs to, and the index."""
    owners = torch.repeat_interleave(counts)
    shifts = firsts + counts - counts.cumsum(0)  # [ranges] from a place in the result to the index that it holds
    return owners, torch.arange(len(owners), device=owners.device) + shifts[owners]


def unique_pairs(pairs: Tensor) -> tuple[Tensor, Tensor]:
    """`pairs.unique(dim=0, return_inverse=True)`, which MPS lacks, for [pairs, 2] of indices."""
    stride = int(pairs.max()) + 1 if len(pairs) else 1
    keys = pairs[:, 0] * stride + pairs[:, 1]
    distinct_keys, places = keys.unique(return_inverse=True)
    distinct = pairs.new_zeros(len(distinct_keys), 2)
    distinct[places] = pairs
    return distinct, places


def log_odds(log_probabilities: Tensor) -> Tensor:
    return log_probabilities - (-log_probabilities.expm1()).log()


def block_size(device: torch.device) -> int:
    """Rows to work on at once. Small blocks stay in a CPU's cache; an accelerator wants large ones."""
    return 256 if device.type == "cpu" else 2048
