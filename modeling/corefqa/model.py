"""CorefQA (Wu et al. 2020): propose mentions, ask of each what else names it, and check the answers in reverse.

With a first pass, it is a span model that asks only about the mentions that it leaves in doubt.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import cast

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from ...configuration.corefqa import CorefQAConfig
from ..batch import DocumentBatch, GoldMentions
from ..entities import EntityCorefModel, SchemeHead
from ..layers.links import Links
from ..layers.losses import LINK_LOSSES
from ..layers.mentions import Mentions, gold_band, within_sentences
from ..layers.taggers import tagging_loss
from ..layers.windows import Encoder, embedding_size_of
from ..span.linker import AntecedentLinker
from ..span.mention_table import MentionTable
from ..span.model import SpanCorefModel
from .answer_key import AnswerKey
from .answers import ANSWER_SCORERS, Tagger
from .asking import Asker, AskingParts, RivalScorer
from .batch import QueryBatch
from .hints import Hints
from .linker import AnsweringParts, QueryLinker
from .losses import linking_loss
from .queries import Context
from .reader import FirstPassReader, QueryReader

# The loss of coreference is a mean over words. Beside it, a question counts as a few doubts in a short text do.
_WEIGHT_OF_A_QUESTION = 0.05


@dataclass
class CorefQAOutput(ModelOutput):
    """With labels or answers, only `loss` is set; with questions alone, only `tags`."""

    loss: Tensor | None = None
    mention_spans: Tensor | None = None  # [mentions, 2] first and last word of all that could be an answer
    mention_probabilities: Tensor | None = None  # [mentions]
    queries: Tensor | None = None  # [queries] indices of the mentions that were asked about
    answers: Tensor | None = None  # [queries, candidates] indices of mentions
    answer_scores: Tensor | None = None  # [queries, candidates] against 0 for none; -inf if unused
    tags: Tensor | None = None  # [words, 3] log-probabilities of O, B and I


class CorefQAModel(SpanCorefModel):
    """Asks what else names each proposed mention, or each that a first pass leaves in doubt, and scores the answers.

    It takes tensors and gives scores. For text and clusters, put it in a pipeline.

    Args:
        config: Picks the method for each step.

    Example:
        >>> folder = anaphor.checkpoint("corefqa-small-en")
        >>> model = CorefQAModel.from_pretrained(folder)
        >>> coref = pipeline("coreference", model=model, tokenizer=folder)
    """

    config: CorefQAConfig
    reader: QueryReader
    config_class = CorefQAConfig  # type: ignore[assignment]
    reader_class = QueryReader

    def __init__(self, config: CorefQAConfig) -> None:
        sizes = config.encoder_config.hidden_size, config.head_size, config.head_dropout
        if config.first_pass:
            super().__init__(config)
            self.reader = FirstPassReader(embedding_size_of(self.encoder))
            self.tagger = Tagger(*sizes)
            self.rival_scorer = RivalScorer(*sizes)
        else:
            EntityCorefModel.__init__(self, config)  # it has none of a span model's own parts
            self.standardizer = self.word_tagger = self.entity_tagger = None
            self.tagger = Tagger(*sizes)
            self.hints = Hints(*sizes) if config.hints else None
            self.answer_scorer = ANSWER_SCORERS[config.answer_scorer](*sizes)
        self.post_init()

    def forward(  # type: ignore[override]
        self,
        batch: QueryBatch,
        scheme: str | None = None,
        mentions: Tensor | None = None,
        queries: Tensor | None = None,
        labels: Mapping[str, GoldMentions] | None = None,
        sampled_queries: int | None = None,
        questions: QueryBatch | None = None,
        answers: Tensor | None = None,
        passages: QueryBatch | None = None,
    ) -> CorefQAOutput:
        """Spans are [spans, 2], first and last word, in text order.

        `mentions` replace the detector's; `queries` are the only ones asked about, and read their whole document.
        `labels` are keyed by scheme, and only `sampled_queries` mentions are asked about; 0 runs no query.
        `questions` are in words, one for each document, and `answers` are their labels. To train a first pass in the
        same step, they are about `passages`, and the batch has `labels`.
        """
        if self.config.first_pass and labels is not None:
            loss = self._first_pass_loss(batch, labels, sampled_queries)
            if questions is not None and passages is not None:
                answered = self._answer_questions(Context(passages, self.config), questions, answers)
                loss = loss + _WEIGHT_OF_A_QUESTION * cast(Tensor, answered.loss)
            return CorefQAOutput(loss=loss)
        if questions is not None:
            return self._answer_questions(Context(batch, self.config), questions, answers)
        if labels is not None:
            loss = self._queries_loss(Context(batch, self.config), labels, sampled_queries)
            return CorefQAOutput(loss=loss / len(batch.documents))
        if self.config.first_pass:
            return self._rank_and_ask(replace(batch, queries=queries), self._head(scheme), mentions)
        return self.answer_queries(batch, scheme, mentions, queries)

    def ask_about_doubts(
        self,
        batch: QueryBatch,
        scheme: str,
        columns: Mapping[str, Tensor],
        candidates: Tensor,
        scores: Tensor,
        settled: int = 0,
        words_before: int = 0,
        encoder: Encoder | None = None,
    ) -> dict[str, Tensor]:
        """What follows a first pass. The runtimes' step `AskAboutDoubts` says what goes in and comes out."""
        table = MentionTable.from_columns(columns, self.dtype)
        parts = self._asking_parts(self._head(scheme), encoder)
        asker = Asker(parts, self.config, batch, table, Links(candidates, scores), settled, words_before)
        return {"changes": asker.changes(asker.worth_asking())}

    def _rank_and_ask(self, batch: QueryBatch, head: SchemeHead, mentions: Tensor | None) -> CorefQAOutput:
        tokens = self.read(batch)
        found = self._find(tokens, batch, head, mentions)
        table = self._table(tokens, found, batch, head)
        links = self.linker(table)
        scores = links.scores
        if self.config.asks:
            asker = Asker(self._asking_parts(head), self.config, batch, table, links)
            scores = scores + self.config.answer_weight * asker.changes(asker.worth_asking())
        return CorefQAOutput(
            mention_spans=found.spans,
            mention_probabilities=found.probabilities,
            queries=torch.arange(len(table), device=scores.device),
            answers=links.candidates,
            answer_scores=scores,
        )

    def _find(self, tokens: Tensor, batch: DocumentBatch, head: SchemeHead, given: Tensor | None) -> Mentions:
        """A caller's query is a mention, whatever the detector says."""
        found = super()._find(tokens, batch, head, given)
        queries = cast(QueryBatch, batch).queries
        return found if queries is None else found.with_given(queries)[0]

    def _first_pass_loss(self, batch: QueryBatch, labels: Mapping[str, GoldMentions], queries: int | None) -> Tensor:
        tokens = self.read(batch)
        count = _queries_per_scheme(queries, labels) if self.config.asks else 0
        losses = []
        for scheme, gold in labels.items():
            head = self._head(scheme)
            table, clusters, detector_loss = self._labelled_table(tokens, batch, head, gold)
            links = self.linker(table)
            losses += [detector_loss, LINK_LOSSES[self.config.link_loss](links, clusters)]
            if count != 0:
                asker = Asker(self._asking_parts(head), self.config, batch, table, links)
                losses.append(asker.loss(clusters, count))
        return torch.stack(losses).sum() / len(batch.documents)

    def _asking_parts(self, head: SchemeHead, encoder: Encoder | None = None) -> AskingParts:
        linker = cast(AntecedentLinker, self.linker)
        return AskingParts(partial(self.read, encoder=encoder), head.embedding, linker, self.tagger, self.rival_scorer)

    def answer_queries(
        self,
        batch: QueryBatch,
        scheme: str | None = None,
        mentions: Tensor | None = None,
        queries: Tensor | None = None,
        encoder: Encoder | None = None,
    ) -> CorefQAOutput:
        """`forward` without labels or a first pass. It reads with the model's own encoder unless another is given."""
        encoder = self.encoder if encoder is None else encoder
        context = Context(batch, self.config)
        head = self._head(scheme)
        tokens = self.reader.read_text(encoder, context)  # [tokens, hidden]
        if mentions is None:
            logits = self._detect(tokens, batch, head)  # [words, max_width]
            spans, proposed = self._spans(logits, self._propose(logits, batch))
        else:
            spans = Mentions.given(mentions)
            proposed = torch.ones_like(mentions[:, 0], dtype=torch.bool)
        if queries is not None:
            spans, proposed = spans.with_given(queries)
        asked = proposed.nonzero()[:, 0]
        linker = QueryLinker(self._answering_parts(encoder, head), context, tokens, spans)
        links = linker.link(asked, whole_cluster=queries is not None)
        return CorefQAOutput(
            mention_spans=torch.stack([spans.starts, spans.ends], dim=1),
            mention_probabilities=spans.probabilities,
            queries=asked,
            answers=links.candidates,
            answer_scores=links.scores,
        )

    def _answering_parts(self, encoder: Encoder, head: SchemeHead) -> AnsweringParts:
        return AnsweringParts(encoder, self.reader, head.embedding, self.hints, self.tagger, self.answer_scorer)

    def _spans(self, logits: Tensor, proposed: Tensor) -> tuple[Mentions, Tensor]:
        """All spans that may be answers, and which of them [spans] were proposed."""
        chosen = proposed | (logits.detach().sigmoid() > self.config.answer_threshold)
        return self._mentions(logits, chosen), proposed[chosen]

    def _queries_loss(
        self, context: Context, labels: Mapping[str, GoldMentions], sampled_queries: int | None
    ) -> Tensor:
        batch = context.batch
        tokens = self.reader.read_text(self.encoder, context)
        count = _queries_per_scheme(sampled_queries, labels)
        losses = []
        for scheme, gold in labels.items():
            head = self._head(scheme)
            logits, _, detector_loss = self._detect_labelled(tokens, batch, head, gold)
            band = gold_band(gold, *logits.shape) * within_sentences(batch, self.config.max_mention_width)
            # Marked mentions in a partly labelled document have no logit.
            logits = logits.masked_fill((band > 0) & ~gold.labelled[batch.documents, None], 0)
            spans, proposed = self._spans(logits, self._propose(logits, batch) | (band > 0))
            documents = batch.documents[spans.starts]
            key = AnswerKey(spans, band[spans.starts, spans.ends - spans.starts], documents, gold.labelled[documents])
            linker = QueryLinker(self._answering_parts(self.encoder, head), context, tokens, spans, key.check)
            losses += [detector_loss, linking_loss(linker, key, proposed, count)]
        return torch.stack(losses).sum()

    def _answer_questions(self, context: Context, questions: QueryBatch, answers: Tensor | None) -> CorefQAOutput:
        readings = self.reader.answer(self.encoder, context, context.questions(questions))
        states = torch.cat([reading.states for reading in readings])
        tags = self.tagger(states if self.standardizer is None else self.standardizer(states))  # [words, 3]
        if answers is None:
            return CorefQAOutput(tags=tags)
        words = torch.arange(len(tags), device=tags.device)
        return CorefQAOutput(loss=tagging_loss(tags, words, answers.tolist()) / len(context.windows))


def _queries_per_scheme(queries: int | None, labels: Mapping[str, GoldMentions]) -> int | None:
    return None if queries is None else math.ceil(queries / len(labels))
