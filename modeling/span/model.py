"""Span-based entity coreference: detect mentions, rank each one's antecedents, follow the links."""

from collections import defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from transformers.utils import ModelOutput

from ...configuration.errors import unknown_name
from ...configuration.span import SpanCorefConfig
from ..base import AnaphorModel
from ..batch import DocumentBatch, GoldMentions
from ..layers.decoders import CLUSTER_DECODERS, decode
from ..layers.linker import AntecedentLinker, Links, MentionEncoder
from ..layers.losses import LINK_LOSSES, detection_loss
from ..layers.mentions import (
    MENTION_DETECTORS,
    MENTION_PRIORS,
    Mentions,
    gold_band,
    propose,
    within_sentences,
)
from ..layers.pair_scorers import PAIR_SCORERS
from ..layers.pruners import ANTECEDENT_PRUNERS
from ..layers.windows import WindowReader


@dataclass
class SpanCorefOutput(ModelOutput):
    """With labels, only `loss` is set."""

    loss: Tensor | None = None
    mention_spans: Tensor | None = None  # [mentions, 2] first and last word
    mention_probabilities: Tensor | None = None  # [mentions]
    antecedents: Tensor | None = None  # [mentions, candidates] indices of earlier mentions
    antecedent_scores: Tensor | None = None  # [mentions, candidates] against 0 for none; -inf if unused


class SchemeHead(nn.Module):
    """What belongs to one scheme: its detector, and a vector that tells the shared linker whose rules hold."""

    def __init__(self, config: SpanCorefConfig) -> None:
        super().__init__()
        hidden_size = config.encoder_config.hidden_size
        self.detector = MENTION_DETECTORS[config.mention_detector](
            hidden_size, config.head_size, config.max_mention_width, config.head_dropout
        )
        self.embedding = nn.Parameter(torch.zeros(hidden_size))


class SpanCorefModel(AnaphorModel):
    config_class = SpanCorefConfig

    def __init__(self, config: SpanCorefConfig) -> None:
        super().__init__(config)
        size = config.head_size
        self.reader = WindowReader(self.encoder.get_input_embeddings().weight.shape[1])
        self.scheme_heads = nn.ModuleList(SchemeHead(config) for _ in config.schemes)
        self.linker = AntecedentLinker(
            MentionEncoder(config.encoder_config.hidden_size, size, config.head_dropout),
            ANTECEDENT_PRUNERS[config.antecedent_pruner](size, config.max_antecedents, config.max_antecedent_distance),
            PAIR_SCORERS[config.pair_scorer](size),
        )
        self.post_init()

    def forward(
        self,
        batch: DocumentBatch,
        scheme: str | None = None,
        mentions: Tensor | None = None,
        labels: Mapping[str, GoldMentions] | None = None,
    ) -> SpanCorefOutput:
        """`mentions` [mentions, 2], in text order, replace the detector's. `labels` are keyed by scheme."""
        tokens = self.reader(self.encoder, batch)  # [tokens, hidden]
        if labels is not None:
            losses = [self._loss(tokens, batch, self._head(name), gold) for name, gold in labels.items()]
            return SpanCorefOutput(loss=torch.stack(losses).sum() / len(batch.documents))
        head = self._head(scheme)
        if mentions is None:
            logits = self._detect(tokens, batch, head)  # [words, max_width]
            found = self._mentions(logits, self._propose(logits, batch))
        else:
            found = Mentions.given(mentions)
        links = self.linker(tokens, found, batch, head.embedding)
        return SpanCorefOutput(
            mention_spans=torch.stack([found.starts, found.ends], dim=1),
            mention_probabilities=found.probabilities,
            antecedents=links.candidates,
            antecedent_scores=links.scores,
        )

    @torch.no_grad()
    def predict(
        self, batch: DocumentBatch, scheme: str, singletons: bool, mentions: Tensor | None = None
    ) -> list[list[tuple[int, int, float]]]:
        """Clusters of (first word, last word, score), in text order."""
        output = self(batch, scheme, mentions)
        cluster_ids, confidences = decode(
            Links(output.antecedents, output.antecedent_scores),
            CLUSTER_DECODERS[self.config.cluster_decoder],
            self.config.link_biases.get(scheme, 0.0),
        )
        clusters = defaultdict(list)
        spans, probabilities = output.mention_spans.tolist(), output.mention_probabilities.tolist()
        for index, cluster in enumerate(cluster_ids):
            score = probabilities[index] if cluster == index else confidences[index]
            clusters[cluster].append((spans[index][0], spans[index][1], score))
        threshold = self.config.singleton_thresholds.get(scheme, 0.5)
        return [
            cluster for cluster in clusters.values() if len(cluster) > 1 or (singletons and cluster[0][2] >= threshold)
        ]

    def set_schemes(self, schemes: list[str]) -> None:
        """Reorders, adds or drops schemes. A new one starts as a copy of the default."""
        known = self.config.schemes
        heads = [self._head(scheme) if scheme in known else deepcopy(self._head(None)) for scheme in schemes]
        self.scheme_heads, self.config.schemes = nn.ModuleList(heads), list(schemes)

    def _head(self, scheme: str | None) -> SchemeHead:
        if scheme is not None and scheme not in self.config.schemes:
            raise unknown_name("scheme", scheme, self.config.schemes)
        return self.scheme_heads[0 if scheme is None else self.config.schemes.index(scheme)]

    def _detect(self, tokens: Tensor, batch: DocumentBatch, head: SchemeHead) -> Tensor:
        allowed = within_sentences(batch, self.config.max_mention_width)
        return head.detector(tokens, batch).masked_fill(~allowed, -torch.inf)

    def _propose(self, logits: Tensor, batch: DocumentBatch) -> Tensor:
        return propose(logits.detach(), batch, self.config.proposal_threshold, self.config.mentions_per_word)

    def _mentions(self, logits: Tensor, chosen: Tensor) -> Mentions:
        starts, widths = chosen.nonzero(as_tuple=True)
        kept = logits[chosen]
        return Mentions(starts, starts + widths, kept.sigmoid(), MENTION_PRIORS[self.config.mention_prior](kept))

    def _loss(self, tokens: Tensor, batch: DocumentBatch, head: SchemeHead, gold: GoldMentions) -> Tensor:
        logits = self._detect(tokens, batch, head)
        logits = logits.masked_fill(~gold.labelled[batch.documents, None], -torch.inf)
        clusters = gold_band(gold, *logits.shape) * (logits > -torch.inf)  # [words, max_width]
        # Gold mentions teach the linker from the first step; the detector's false ones, to leave those alone.
        chosen = self._propose(logits, batch) | (clusters > 0)
        links = self.linker(tokens, self._mentions(logits, chosen), batch, head.embedding)
        return detection_loss(logits, clusters > 0) + LINK_LOSSES[self.config.link_loss](links, clusters[chosen])
