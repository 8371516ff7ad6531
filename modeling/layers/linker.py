"""Gives each mention its candidate antecedents, with scores."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..batch import WORD_CLASSES, DocumentBatch
from .blocks import DISTANCE_BUCKETS, bucket, projection, rows
from .mention_table import MentionTable
from .pair_features import MentionFacts

_ANAPHORS_PER_BLOCK = 256  # bounds the memory that pairs take


@dataclass(frozen=True)
class Links:
    candidates: Tensor  # [mentions, candidates] indices of earlier mentions
    scores: Tensor  # [mentions, candidates] against 0 for having no antecedent; -inf in unused slots


class MentionEncoder(nn.Module):
    """A mention's vector, from its first, last and head words, its width and its kind of pronoun."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.widths = nn.Embedding(DISTANCE_BUCKETS, input_size)
        self.pronouns = nn.Embedding(WORD_CLASSES, input_size)
        self.projection = projection(4 * input_size, size, dropout)

    def forward(self, tokens: Tensor, facts: MentionFacts, batch: DocumentBatch, scheme: Tensor) -> Tensor:
        """[mentions, size]"""
        words = [
            batch.first_tokens[facts.starts],
            batch.last_tokens[facts.ends],
            batch.first_tokens[facts.heads],
        ]
        kind = self.widths(bucket(facts.ends - facts.starts)) + self.pronouns(facts.pronouns) + scheme
        # Embeddings start far smaller than token vectors.
        return self.projection(torch.cat([*(rows(tokens, indices) for indices in words), 8 * kind], dim=1))


class AntecedentLinker(nn.Module):
    """Ranks antecedents: a pruner picks candidates, and a pair scorer adds to their scores."""

    def __init__(self, mention_encoder: nn.Module, pruner: nn.Module, pair_scorer: nn.Module) -> None:
        super().__init__()
        self.mention_encoder, self.pruner, self.pair_scorer = mention_encoder, pruner, pair_scorer

    def forward(self, mentions: MentionTable) -> Links:
        vectors, facts = mentions.vectors, mentions.facts
        if not len(mentions):
            return Links(facts.starts[:, None], mentions.priors[:, None])
        blocks = []
        for anaphors in torch.arange(len(vectors), device=vectors.device).split(_ANAPHORS_PER_BLOCK):
            candidates, scores = self.pruner(vectors, mentions.priors, facts, anaphors)
            used = scores > -torch.inf
            later = anaphors[:, None].expand_as(candidates)[used]
            pair_scores = self.pair_scorer(vectors, facts, later, candidates[used])
            blocks.append((candidates, scores + torch.zeros_like(scores).masked_scatter(used, pair_scores)))
        return Links(*(torch.cat(parts) for parts in zip(*blocks, strict=True)))
