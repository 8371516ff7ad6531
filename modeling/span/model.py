"""Span-based entity coreference: detect mentions, and rank each one's antecedents."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from ...configuration.span import SpanCorefConfig
from ..batch import DocumentBatch, GoldMentions
from ..entities import EntityCorefModel, SchemeHead
from ..layers.losses import LINK_LOSSES
from ..layers.mentions import Mentions, gold_band
from ..layers.pair_features import MentionFacts, describe
from ..layers.windows import Encoder, embedding_size_of
from .entity_tagger import EntityTagger, spellings
from .incremental import IncrementalLinker
from .linker import AntecedentLinker, Linker
from .mention_table import MentionTable
from .standardizer import Standardizer
from .token_parts import TokenPartReader
from .word_tagger import WordTagger, surroundings_of_words

_LINKERS: dict[str, Callable[[SpanCorefConfig], Linker]] = {
    "antecedents": AntecedentLinker,
    "entities": IncrementalLinker,
}


@dataclass
class SpanCorefOutput(ModelOutput):
    """With labels, only `loss` is set."""

    loss: Tensor | None = None
    mention_spans: Tensor | None = None  # [mentions, 2] first and last word
    mention_probabilities: Tensor | None = None  # [mentions]
    antecedents: Tensor | None = None  # [mentions, candidates] indices of earlier mentions
    antecedent_scores: Tensor | None = None  # [mentions, candidates] against 0 for none; -inf if unused


class SpanCorefModel(EntityCorefModel):
    """Scores a text's spans as mentions, and each mention's earlier ones as its antecedent.

    It takes tensors and gives scores. For text and clusters, put it in a pipeline.

    Args:
        config: Picks the method for each step.

    Example:
        >>> folder = anaphor.checkpoint("span-small-en")
        >>> model = SpanCorefModel.from_pretrained(folder)
        >>> coref = pipeline("coreference", model=model, tokenizer=folder)
    """

    config: SpanCorefConfig
    config_class = SpanCorefConfig

    def __init__(self, config: SpanCorefConfig) -> None:
        super().__init__(config)
        self.linker = _LINKERS[config.linker](config)
        hidden_size = config.encoder_config.hidden_size
        self.standardizer = Standardizer(hidden_size) if config.standardizes_tokens else None
        embedding_size = embedding_size_of(self.encoder)
        self.part_reader = TokenPartReader(embedding_size, hidden_size) if config.reads_running_text else None
        self.word_tagger = WordTagger(hidden_size, len(config.word_tags)) if config.word_tags else None
        sizes = (hidden_size, embedding_size, len(config.entity_types))
        self.entity_tagger = EntityTagger(*sizes) if config.entity_types else None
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
        head = self._head(scheme)
        found = self._find(tokens, batch, head, mentions)
        links = self.linker(self._table(tokens, found, batch, head))
        return SpanCorefOutput(
            mention_spans=torch.stack([found.starts, found.ends], dim=1),
            mention_probabilities=found.probabilities,
            antecedents=links.candidates,
            antecedent_scores=links.scores,
        )

    def find_mentions(
        self,
        batch: DocumentBatch,
        scheme: str,
        given: Tensor | None = None,
        with_word_tags: bool = False,
        words_before: int = 0,
        sentences_before: int = 0,
        encoder: Encoder | None = None,
    ) -> dict[str, Tensor | dict[str, Tensor] | None]:
        """The first half of `forward`. The runtimes' step `FindMentions` says what goes in and comes out."""
        tokens = self.read(batch, encoder)
        found = self.mentions_in(tokens, batch, scheme, given, words_before, sentences_before)
        return found | {"word_tags": self.tag_words(tokens, batch) if with_word_tags else _no_word_tags(batch)}

    def mentions_in(
        self,
        tokens: Tensor,
        batch: DocumentBatch,
        scheme: str,
        given: Tensor | None,
        words_before: int | Tensor,
        sentences_before: int | Tensor,
    ) -> dict[str, Tensor | dict[str, Tensor] | None]:
        """All of `find_mentions` but the reading and the word tags."""
        head = self._head(scheme)
        found = self._find(tokens, batch, head, given)
        table = self._table(tokens, found, batch, head)
        types, leanings = self._tag_entities(tokens, batch, table.facts)
        table = replace(table, facts=table.facts.shifted(words_before, sentences_before))
        return {
            "spans": found.spans,
            "probabilities": found.probabilities,
            "columns": table.as_columns(),
            "types": types,
            "leanings": leanings,
        }

    def score_links(self, columns: Mapping[str, Tensor], settled: int = 0) -> dict[str, Tensor]:
        """The second half, for the step `ScoreLinks`. The mentions may come from several calls of the first."""
        links = self.linker(MentionTable.from_columns(columns, self.dtype), settled)
        return {"candidates": links.candidates, "scores": links.scores}

    def score_block(self, columns: Mapping[str, Tensor], anaphors: Tensor) -> dict[str, Tensor]:
        """Some rows of `score_links`, if the linker scores each mention on its own."""
        links = cast(AntecedentLinker, self.linker).link_block(MentionTable.from_columns(columns, self.dtype), anaphors)
        return {"candidates": links.candidates, "scores": links.scores}

    def read(self, batch: DocumentBatch, encoder: Encoder | None = None) -> Tensor:
        """[tokens and their parts, hidden], from the model's own encoder unless another is given."""
        return self.prepare(self.reader(self.encoder if encoder is None else encoder, batch), batch)

    def prepare(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """What the heads read, from the encoder's vectors [tokens, hidden]."""
        if self.standardizer is not None:
            tokens = self.standardizer(tokens)
        if self.part_reader is None or batch.token_parts is None:
            return tokens
        return torch.cat([tokens, self.part_reader(tokens, batch.token_parts, self.encoder)])

    def tag_words(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """Probabilities [words, tags]."""
        if self.word_tagger is None:
            return _no_word_tags(batch)
        return self.word_tagger(surroundings_of_words(tokens, batch)).softmax(1)

    def set_word_tagger(self, tagger: WordTagger | None, tags: Sequence[str] = ()) -> None:
        self.word_tagger = tagger
        self.config.word_tags = list(tags)

    def set_entity_tagger(self, tagger: EntityTagger | None, types: Sequence[str] = ()) -> None:
        self.entity_tagger = tagger
        self.config.entity_types = list(types)

    def _tag_entities(
        self, tokens: Tensor, batch: DocumentBatch, facts: MentionFacts
    ) -> tuple[Tensor, Tensor] | tuple[None, None]:
        if self.entity_tagger is None:
            return None, None
        types = self.entity_tagger.types(surroundings_of_words(tokens, batch, facts.heads)).softmax(1)
        leanings = self.entity_tagger.leanings(spellings(self.encoder, batch, facts.starts))
        return types, leanings[:, 0].float()

    def _find(self, tokens: Tensor, batch: DocumentBatch, head: SchemeHead, given: Tensor | None) -> Mentions:
        if given is not None:
            return Mentions.given(given)
        logits = self._detect(tokens, batch, head)  # [words, max_width]
        return self._mentions(logits, self._propose(logits, batch))

    def _table(self, tokens: Tensor, mentions: Mentions, batch: DocumentBatch, head: SchemeHead) -> MentionTable:
        facts = describe(mentions, batch)
        return MentionTable(self.linker.mention_encoder(tokens, facts, batch, head.embedding), mentions.priors, facts)

    def _loss(self, tokens: Tensor, batch: DocumentBatch, head: SchemeHead, gold: GoldMentions) -> Tensor:
        table, clusters, detector_loss = self._labelled_table(tokens, batch, head, gold)
        return detector_loss + LINK_LOSSES[self.config.link_loss](self.linker(table), clusters)

    def _labelled_table(
        self, tokens: Tensor, batch: DocumentBatch, head: SchemeHead, gold: GoldMentions
    ) -> tuple[MentionTable, Tensor, Tensor]:
        """The mentions that the linker learns from, their gold clusters [mentions], and the detector's loss."""
        logits, clusters, detector_loss = self._detect_labelled(tokens, batch, head, gold)
        # Gold mentions teach the linker from the first step; the detector's false ones, to leave those alone.
        taught = not self.config.end_to_end
        chosen = self._propose(logits, batch) | ((clusters > 0) & taught)
        # Where a document marks only some mentions, the linker gets those as given, and no others.
        given = gold_band(gold, *logits.shape) * ~gold.labelled[batch.documents, None]
        chosen |= given > 0
        mentions = self._mentions(logits, chosen)
        mentions = replace(mentions, priors=mentions.priors.masked_fill(given[chosen] > 0, 0))
        return self._table(tokens, mentions, batch, head), (clusters + given)[chosen], taught * detector_loss


def _no_word_tags(batch: DocumentBatch) -> Tensor:
    return torch.zeros(len(batch.documents), 0)
