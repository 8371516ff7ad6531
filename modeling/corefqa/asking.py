"""Asks about the doubts of a first pass, and turns the answers into changes of its scores."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.corefqa import CorefQAConfig
from ..batch import DocumentBatch
from ..layers.blocks import block_size, rows
from ..layers.links import Links
from ..layers.losses import marginal_likelihood
from ..layers.pair_features import MentionFacts, pair_features
from ..span.linker import AntecedentLinker
from ..span.mention_table import MentionTable
from ..span.pair_scorers import FeedForwardPairScorer
from ..span.pruners import BilinearPruner
from .answers import BioOddsScorer, Tagger
from .batch import QueryBatch
from .doubts import Doubt, find_doubts, gravest, gravest_by_document
from .excerpts import ExcerptPacker, on_host

_LEAST_QUERIES = 4  # that a document may have, however short
_TRUST_GAIN = 4  # so that the tags count within a few hundred steps
_TAGS_LOSS_WEIGHT = 0.5


class RivalScorer(nn.Module):
    """What the tags add to the linker's second look. It starts at nothing, so an untrained head does no harm."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.odds = BioOddsScorer(input_size, size, dropout)
        self.trust = nn.Parameter(torch.zeros(1))

    def forward(self, states: Tensor, tags: Tensor, starts: Tensor, ends: Tensor) -> tuple[Tensor, Tensor]:
        """The log-odds [spans] that each span is an answer, and what those add to its link."""
        odds = self.odds(states, tags, starts, ends)
        return odds, _TRUST_GAIN * self.trust * odds


@dataclass(frozen=True)
class AskingParts:
    """What answers a query, in the order of use."""

    read: Callable[[DocumentBatch], Tensor]  # gives [tokens, hidden]
    scheme: Tensor  # [hidden] tells whose rules hold
    linker: AntecedentLinker
    tagger: Tagger
    scorer: RivalScorer


class Replies(NamedTuple):
    asked: Tensor  # [queries] mentions
    changes: Tensor  # [queries, candidates] from the first pass's scores to those of the answers
    tagged: Links  # [queries, rivals] by the tags alone


class Asker:
    """For the `links` of one first pass. The first `settled` mentions come from before the batch."""

    def __init__(
        self,
        parts: AskingParts,
        config: CorefQAConfig,
        batch: QueryBatch,
        mentions: MentionTable,
        links: Links,
        settled: int = 0,
        words_before: int = 0,
    ) -> None:
        self.parts = parts
        self.config = config
        self.mentions = mentions
        self.links = Links(links.candidates, links.scores.detach())
        self.packer = ExcerptPacker(batch, config)
        facts = mentions.facts
        anchors = torch.stack([facts.starts, facts.heads, facts.ends], dim=1) - words_before
        queries = anchors[:0, :2] if batch.queries is None else batch.queries
        on_device = [anchors, facts.documents, links.candidates, queries]
        self.anchors, self.documents, self.candidates, self.queries = on_host(on_device)
        probabilities = mentions.priors.detach().clamp(max=0).exp()[:, None]
        shares = torch.cat([probabilities, self.links.probabilities()], dim=1).float().cpu().numpy()
        self.doubts = list(find_doubts(self.candidates, shares[:, 1:], shares[:, 0], config.max_rivals, settled))

    def worth_asking(self) -> list[Doubt]:
        """Each document's gravest doubts, as many as its length pays for, and the caller's queries."""
        config = self.config
        words = np.bincount(self.packer.text.documents)
        counts = np.maximum(_LEAST_QUERIES, config.queries_per_word * words).astype(np.int64)
        grave = [doubt for doubt in self.doubts if doubt.size >= config.least_doubt]
        chosen = {doubt.mention for doubt in gravest_by_document(grave, self.documents, counts)}
        is_query = (self.anchors[:, None, ::2] == self.queries).all(2).any(1)
        return [doubt for doubt in self.doubts if doubt.mention in chosen or is_query[doubt.mention]]

    def changes(self, doubts: Sequence[Doubt]) -> Tensor:
        """[mentions, candidates], 0 where nothing was asked."""
        changes = torch.zeros_like(self.links.scores)
        size = block_size(changes.device)  # bounds the memory that vectors take
        for first in range(0, len(doubts), size):
            replies = self.ask(doubts[first : first + size])
            changes = changes.index_put((replies.asked,), replies.changes)
        return changes

    def loss(self, clusters: Tensor, count: int | None) -> Tensor:
        """Over the `count` gravest doubts, however slight: a first pass is surer of its training texts than of others.

        The answers must choose alone, or they would learn to follow a first pass that knows these texts.
        """
        doubts = gravest(self.doubts, count)
        if not doubts:
            return self.links.scores.new_zeros(())
        asked, changes, tagged = self.ask(doubts)
        answered = Links(self.links.candidates[asked], self.links.scores[asked] + changes)
        tags_loss = marginal_likelihood(tagged, clusters, asked)
        return marginal_likelihood(answered, clusters, asked) + _TAGS_LOSS_WEIGHT * tags_loss

    def ask(self, doubts: Sequence[Doubt]) -> Replies:
        """Each rival's best mention gets a new score, and its other mentions move with it."""
        width = self.config.max_rivals
        slots = np.zeros((len(doubts), width), np.int64)
        is_used = np.zeros(slots.shape, bool)
        rival_of_slot = np.full((len(doubts), self.candidates.shape[1]), width)  # `width` stands for none
        for query, doubt in enumerate(doubts):
            slots[query] = doubt.rivals[0][0]
            for place, own_slots in enumerate(doubt.rivals):
                slots[query, place] = own_slots[0]
                is_used[query, place] = True
                rival_of_slot[query, own_slots] = place
        asked = np.array([doubt.mention for doubt in doubts])[:, None]
        members = np.hstack([asked, self.candidates[asked, slots]])  # [queries, 1 + rivals]
        excerpts, anchors = self.packer.pack(self.anchors[members])
        return self._replies(excerpts, anchors, *map(self._on_device, (members, slots, is_used, rival_of_slot)))

    def _replies(
        self, excerpts: QueryBatch, anchors: Tensor, members: Tensor, slots: Tensor, used: Tensor, rival_of_slot: Tensor
    ) -> Replies:
        parts = self.parts
        tokens = parts.read(excerpts)
        starts, heads, ends = anchors.flatten(0, 1).unbind(1)  # [queries * (1 + rivals)] among the excerpts' words
        facts = MentionFacts(**{name: column[members.flatten()] for name, column in vars(self.mentions.facts).items()})
        moved = replace(facts, starts=starts, heads=heads, ends=ends)
        vectors = parts.linker.mention_encoder(tokens, moved, excerpts, parts.scheme).unflatten(0, members.shape)

        states = rows(tokens, excerpts.first_tokens) + parts.scheme  # [words, hidden]
        odds, added = (
            each.view(members.shape)[:, 1:] for each in parts.scorer(states, parts.tagger(states), starts, ends)
        )
        asked = members[:, 0]
        changes = self._link_again(vectors, members) + added - self.links.scores[asked].gather(1, slots)
        tagged = Links(members[:, 1:], odds.masked_fill(~used, -math.inf))
        return Replies(asked, functional.pad(changes, (0, 1)).gather(1, rival_of_slot), tagged)

    def _link_again(self, vectors: Tensor, members: Tensor) -> Tensor:
        """[queries, rivals], as the first pass scores a pair, but from the vectors [queries, 1 + rivals, size]."""
        facts = self.mentions.facts
        asked = members[:, 0]
        rivals = members[:, 1:].flatten()  # [pairs]
        owners = torch.arange(len(members), device=members.device)[:, None].expand_as(members[:, 1:]).flatten()
        own = vectors[:, 0]
        theirs = vectors[:, 1:].flatten(0, 1)
        same_head = facts.head_forms[asked, None] == facts.head_forms[rivals]
        pruner = cast(BilinearPruner, self.parts.linker.pruner)
        coarse = pruner._score(own, theirs, asked[:, None] - rivals, same_head).gather(0, owners[None])[0]
        pair_scorer = cast(FeedForwardPairScorer, self.parts.linker.pair_scorer)
        fine = pair_scorer.compare(rows(own, owners), theirs, pair_features(facts, asked[owners], rivals))
        priors = rows(self.mentions.priors, members)
        return (coarse.float() + fine).view(len(members), -1) + priors[:, :1] + priors[:, 1:]

    def _on_device(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.links.scores.device)
