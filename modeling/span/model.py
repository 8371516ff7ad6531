"""Span-based entity coreference: detect mentions, rank each one's antecedents, follow the links."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from ...configuration.span import SpanCorefConfig
from ..batch import DocumentBatch, GoldMentions
from ..entities import Cluster, EntityCorefModel, SchemeHead
from ..layers.decoders import CLUSTER_DECODERS, decode
from ..layers.links import Links
from ..layers.losses import LINK_LOSSES
from ..layers.mentions import Mentions, gold_band
from ..layers.pair_features import describe
from .evidence import Evidence
from .grouping import group_greedily
from .incremental import IncrementalLinker
from .linker import AntecedentLinker
from .mention_table import MentionTable
from .word_tagger import WordTagger, surroundings_of_words

_LINKERS = {"antecedents": AntecedentLinker, "entities": IncrementalLinker}


@dataclass
class SpanCorefOutput(ModelOutput):
    """With labels, only `loss` is set."""

    loss: Tensor | None = None
    mention_spans: Tensor | None = None  # [mentions, 2] first and last word
    mention_probabilities: Tensor | None = None  # [mentions]
    antecedents: Tensor | None = None  # [mentions, candidates] indices of earlier mentions
    antecedent_scores: Tensor | None = None  # [mentions, candidates] against 0 for none; -inf if unused


class SpanCorefModel(EntityCorefModel):
    config_class = SpanCorefConfig

    def __init__(self, config: SpanCorefConfig) -> None:
        super().__init__(config)
        self.linker = _LINKERS[config.linker](config)
        hidden_size = config.encoder_config.hidden_size
        self.word_tagger = WordTagger(hidden_size, len(config.word_tags)) if config.word_tags else None
        self.post_init()

    def forward(
        self,
        batch: DocumentBatch,
        scheme: str | None = None,
        mentions: Tensor | None = None,
        labels: Mapping[str, GoldMentions] | None = None,
    ) -> SpanCorefOutput:
        """`mentions` [mentions, 2], in text order, replace the detector's. `labels` are keyed by scheme."""
        tokens = self.read(batch)
        if labels is not None:
            losses = [self._loss(tokens, batch, self._head(name), gold) for name, gold in labels.items()]
            return SpanCorefOutput(loss=torch.stack(losses).sum() / len(batch.documents))
        return self._link(tokens, batch, scheme, mentions)

    def _link(
        self, tokens: Tensor, batch: DocumentBatch, scheme: str | None, mentions: Tensor | None
    ) -> SpanCorefOutput:
        found, table = self.find_mentions(tokens, batch, scheme, mentions)
        links = self.linker(table)
        return SpanCorefOutput(
            mention_spans=torch.stack([found.starts, found.ends], dim=1),
            mention_probabilities=found.probabilities,
            antecedents=links.candidates,
            antecedent_scores=links.scores,
        )

    @torch.no_grad()
    def predict(
        self, batch: DocumentBatch, scheme: str, singletons: bool, mentions: Tensor | None = None
    ) -> list[Cluster]:
        output = self(batch, scheme, mentions)
        decoded = self.decode(Links(output.antecedents, output.antecedent_scores), scheme)
        return self._clusters(output, decoded, scheme, singletons)

    @torch.no_grad()
    def predict_with_evidence(
        self, batch: DocumentBatch, scheme: str, singletons: bool, mentions: Tensor | None = None
    ) -> tuple[list[Cluster], Evidence]:
        tokens = self.read(batch)
        output: Any = self._link(tokens, batch, scheme, mentions)
        links = Links(output.antecedents, output.antecedent_scores)
        clusters = self._clusters(output, self.decode(links, scheme), scheme, singletons)
        link_bias = self.config.link_biases.get(scheme, 0.0)
        return clusters, Evidence.of(links, link_bias, output.mention_spans, self.tag_words(tokens, batch))

    def read(self, batch: DocumentBatch) -> Tensor:
        """[tokens, hidden]"""
        return self.reader(self.encoder, batch)

    def tag_words(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """Probabilities [words, tags]."""
        if self.word_tagger is None:
            return torch.zeros(len(batch.documents), 0)
        return self.word_tagger(surroundings_of_words(tokens, batch)).softmax(1)

    def set_word_tagger(self, tagger: WordTagger | None, tags: Sequence[str] = ()) -> None:
        self.word_tagger = tagger
        self.config.word_tags = list(tags)

    def find_mentions(
        self, tokens: Tensor, batch: DocumentBatch, scheme: str | None, given: Tensor | None = None
    ) -> tuple[Mentions, MentionTable]:
        head = self._head(scheme)
        if given is None:
            logits = self._detect(tokens, batch, head)  # [words, max_width]
            found = self._mentions(logits, self._propose(logits, batch))
        else:
            found = Mentions.given(given)
        return found, self._table(tokens, found, batch, head)

    def decode(self, links: Links, scheme: str, settled: Sequence[int] = ()) -> tuple[list[int], list[float]]:
        config, link_bias = self.config, self.config.link_biases.get(scheme, 0.0)
        if decoder := CLUSTER_DECODERS.get(config.cluster_decoder):
            return decode(links, decoder, link_bias, settled)
        return group_greedily(links, link_bias, settled, reward=config.agreement_reward, penalty=config.dispute_penalty)

    def _table(self, tokens: Tensor, mentions: Mentions, batch: DocumentBatch, head: SchemeHead) -> MentionTable:
        facts = describe(mentions, batch)
        return MentionTable(self.linker.mention_encoder(tokens, facts, batch, head.embedding), mentions.priors, facts)

    def _loss(self, tokens: Tensor, batch: DocumentBatch, head: SchemeHead, gold: GoldMentions) -> Tensor:
        logits, clusters, detector_loss = self._detect_labelled(tokens, batch, head, gold)
        # Gold mentions teach the linker from the first step; the detector's false ones, to leave those alone.
        taught = not self.config.end_to_end
        chosen = self._propose(logits, batch) | ((clusters > 0) & taught)
        # Where a document marks only some mentions, the linker gets those as given, and no others.
        given = gold_band(gold, *logits.shape) * ~gold.labelled[batch.documents, None]
        chosen |= given > 0
        mentions = self._mentions(logits, chosen)
        mentions = replace(mentions, priors=mentions.priors.masked_fill(given[chosen] > 0, 0))
        links = self.linker(self._table(tokens, mentions, batch, head))
        return taught * detector_loss + LINK_LOSSES[self.config.link_loss](links, (clusters + given)[chosen])
