"""What the models of entity coreference share: a mention detector for each scheme."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from copy import deepcopy
from typing import Any, ClassVar

import torch
from torch import Tensor, nn

from ..configuration.entities import EntityCorefConfig
from ..configuration.errors import unknown_name
from .base import AnaphorModel
from .batch import GoldMentions
from .layers.detectors import MENTION_DETECTORS
from .layers.mentions import MENTION_PRIORS, Mentions, gold_band, propose, within_sentences
from .layers.windows import WindowReader

Cluster = list[tuple[int, int, float]]  # first word, last word and score, in text order


class SchemeHead(nn.Module):
    """What belongs to one scheme: its detector, and a vector that tells the shared linker whose rules hold."""

    def __init__(self, config: EntityCorefConfig) -> None:
        super().__init__()
        hidden_size = config.encoder_config.hidden_size
        self.detector: Any = MENTION_DETECTORS[config.mention_detector](
            hidden_size, config.head_size, config.max_mention_width, config.head_dropout
        )
        self.embedding = nn.Parameter(torch.zeros(hidden_size))


class EntityCorefModel(AnaphorModel, ABC):
    config_class = EntityCorefConfig
    reader_class: ClassVar[type[WindowReader]] = WindowReader

    def __init__(self, config: EntityCorefConfig) -> None:
        super().__init__(config)
        self.reader: Any = self.reader_class(self.encoder.get_input_embeddings().weight.shape[1])
        self.scheme_heads = nn.ModuleList(SchemeHead(config) for _ in config.schemes)

    @abstractmethod
    def predict(self, batch: Any, scheme: str, singletons: bool, mentions: Tensor | None = None) -> list[Cluster]:
        """`mentions` [mentions, 2], in text order, replace the detector's."""

    def predict_queries(
        self, batch: Any, scheme: str, queries: Tensor, mentions: Tensor | None = None
    ) -> list[Cluster]:
        """The cluster of each of `queries` [queries, 2], which holds at least that span."""
        return clusters_of(queries, self.predict(batch, scheme, singletons=False, mentions=mentions))

    def worth_keeping(self, clusters: Iterable[Cluster], scheme: str, singletons: bool) -> list[Cluster]:
        """With `singletons`, those that are likely enough to be a mention stay."""
        threshold = self.config.singleton_thresholds.get(scheme, 0.5)
        return [cluster for cluster in clusters if len(cluster) > 1 or (singletons and cluster[0][2] >= threshold)]

    def set_schemes(self, schemes: list[str]) -> None:
        """Reorders, adds or drops schemes. A new one starts as a copy of the default."""
        known = self.config.schemes
        heads = [self._head(scheme) if scheme in known else deepcopy(self._head(None)) for scheme in schemes]
        self.scheme_heads, self.config.schemes = nn.ModuleList(heads), list(schemes)

    def _head(self, scheme: str | None) -> SchemeHead:
        if scheme is not None and scheme not in self.config.schemes:
            raise unknown_name("scheme", scheme, self.config.schemes)
        head: Any = self.scheme_heads[0 if scheme is None else self.config.schemes.index(scheme)]
        return head

    def _detect(self, tokens: Tensor, batch: Any, head: SchemeHead) -> Tensor:
        """Logits [words, max_width]."""
        allowed = within_sentences(batch, self.config.max_mention_width)
        return head.detector(tokens, batch).masked_fill(~allowed, -torch.inf)

    def _detect_labelled(
        self, tokens: Tensor, batch: Any, head: SchemeHead, gold: GoldMentions
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Logits and gold clusters, both [words, max_width], and the detector's loss."""
        logits = self._detect(tokens, batch, head).masked_fill(~gold.labelled[batch.documents, None], -torch.inf)
        clusters = gold_band(gold, *logits.shape) * (logits > -torch.inf)
        return logits, clusters, head.detector.loss(tokens, batch, logits, clusters > 0)

    def _propose(self, logits: Tensor, batch: Any) -> Tensor:
        config = self.config
        return propose(logits.detach(), batch, config.proposal_threshold, config.mentions_per_word, config.may_cross)

    def _mentions(self, logits: Tensor, chosen: Tensor) -> Mentions:
        starts, widths = chosen.nonzero(as_tuple=True)
        kept = logits[chosen]
        return Mentions(starts, starts + widths, kept.sigmoid(), MENTION_PRIORS[self.config.mention_prior](kept))

    def _clusters(
        self, output: Any, decoded: tuple[list[int], list[float]], scheme: str, singletons: bool
    ) -> list[Cluster]:
        """Groups an output's mentions as a decoder says."""
        clusters = defaultdict(list)
        spans, probabilities = output.mention_spans.tolist(), output.mention_probabilities.tolist()
        for index, (cluster, confidence) in enumerate(zip(*decoded, strict=True)):
            score = probabilities[index] if cluster == index else confidence
            clusters[cluster].append((spans[index][0], spans[index][1], score))
        return self.worth_keeping(clusters.values(), scheme, singletons)


def clusters_of(queries: Tensor, clusters: list[Cluster]) -> list[Cluster]:
    """For each of `queries` [queries, 2], its cluster, or itself alone."""
    by_span = {(start, end): cluster for cluster in clusters for start, end, _ in cluster}
    return [by_span.get((start, end), [(start, end, 1.0)]) for start, end in queries.tolist()]
