"""What the models of entity coreference share: a mention detector for each scheme."""

from copy import deepcopy
from typing import ClassVar, TypeVar, cast

import torch
from torch import Tensor, nn

from ..configuration.entities import EntityCorefConfig
from ..configuration.errors import unknown_name
from .base import AnaphorModel
from .batch import DocumentBatch, GoldMentions
from .layers.detectors import MENTION_DETECTORS
from .layers.mentions import MENTION_PRIORS, Mentions, gold_band, propose, within_sentences
from .layers.pair_features import describe, head_words
from .layers.windows import WindowReader, embedding_size_of

Setting = TypeVar("Setting")


class SchemeHead(nn.Module):
    """What belongs to one scheme: its detector, and a vector that tells the shared linker whose rules hold."""

    def __init__(self, config: EntityCorefConfig) -> None:
        super().__init__()
        hidden_size = config.encoder_config.hidden_size
        self.detector = MENTION_DETECTORS[config.mention_detector](
            hidden_size, config.head_size, config.max_mention_width, config.head_dropout
        )
        self.embedding = nn.Parameter(torch.zeros(hidden_size))


def _copy_entry(settings: dict[str, Setting], source: str, targets: list[str]) -> None:
    if source in settings:
        settings.update(dict.fromkeys(targets, settings[source]))


class EntityCorefModel(AnaphorModel):
    config: EntityCorefConfig
    config_class = EntityCorefConfig
    reader_class: ClassVar[type[WindowReader]] = WindowReader

    def __init__(self, config: EntityCorefConfig) -> None:
        super().__init__(config)
        self.reader = self.reader_class(embedding_size_of(self.encoder))
        self.scheme_heads = nn.ModuleList(SchemeHead(config) for _ in config.schemes)

    def set_schemes(self, schemes: list[str]) -> None:
        """Reorders, adds or drops schemes. A new one starts as a copy of the default."""
        known = self.config.schemes
        heads = [self._head(scheme) if scheme in known else deepcopy(self._head(None)) for scheme in schemes]
        self.scheme_heads = nn.ModuleList(heads)
        config = self.config
        new = [scheme for scheme in schemes if scheme not in known]
        _copy_entry(config.link_biases, known[0], new)
        _copy_entry(config.singleton_thresholds, known[0], new)
        _copy_entry(config.score_weights, known[0], new)
        config.schemes = list(schemes)

    def _head(self, scheme: str | None) -> SchemeHead:
        if scheme is not None and scheme not in self.config.schemes:
            raise unknown_name("scheme", scheme, self.config.schemes)
        return cast(SchemeHead, self.scheme_heads[0 if scheme is None else self.config.schemes.index(scheme)])

    def _detect(self, tokens: Tensor, batch: DocumentBatch, head: SchemeHead) -> Tensor:
        """Logits [words, max_width]."""
        allowed = within_sentences(batch, self.config.max_mention_width)
        return head.detector(tokens, batch).masked_fill(~allowed, -torch.inf)

    def _detect_labelled(
        self, tokens: Tensor, batch: DocumentBatch, head: SchemeHead, gold: GoldMentions
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Logits and gold clusters, both [words, max_width], and the detector's loss."""
        logits = self._detect(tokens, batch, head).masked_fill(~gold.labelled[batch.documents, None], -torch.inf)
        clusters = gold_band(gold, *logits.shape) * (logits > -torch.inf)
        judged = logits.masked_fill(self._possible_singletons(logits, clusters, batch, gold), -torch.inf)
        return logits, clusters, head.detector.loss(tokens, batch, judged, clusters > 0)

    def _possible_singletons(
        self, logits: Tensor, clusters: Tensor, batch: DocumentBatch, gold: GoldMentions
    ) -> Tensor:
        """The proposals [words, max_width] that may be right though unmarked.

        Not so a pronoun, which would have been marked, nor another extent of a marked mention.
        """
        possible = torch.zeros_like(logits, dtype=torch.bool)
        if gold.omits_singletons is None or not gold.omits_singletons.any():
            return possible
        proposed = self._propose(logits, batch) & gold.omits_singletons[batch.documents, None]
        facts = describe(self._mentions(logits, proposed), batch)
        marked_heads = head_words(self._mentions(logits, clusters > 0), batch)
        possible[proposed] = (facts.pronouns == 0) & ~torch.isin(facts.heads, marked_heads)
        return possible

    def _propose(self, logits: Tensor, batch: DocumentBatch) -> Tensor:
        config = self.config
        return propose(logits.detach(), batch, config.proposal_threshold, config.mentions_per_word, config.may_cross)

    def _mentions(self, logits: Tensor, chosen: Tensor) -> Mentions:
        starts, widths = chosen.nonzero(as_tuple=True)
        kept = logits[chosen]
        return Mentions(starts, starts + widths, kept.sigmoid(), MENTION_PRIORS[self.config.mention_prior](kept))
