"""CorefQA (Wu et al. 2020): propose mentions, ask of each what else names it, and check the answers in reverse."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor
from transformers.utils import ModelOutput

from ...configuration.corefqa import CorefQAConfig
from ..batch import GoldMentions
from ..entities import EntityCorefModel, SchemeHead
from ..layers.mentions import Mentions, gold_band, within_sentences
from ..layers.taggers import tagging_loss
from ..layers.windows import Encoder
from .answer_key import AnswerKey
from .answers import ANSWER_SCORERS, Tagger
from .batch import QueryBatch
from .hints import Hints
from .linker import AnsweringParts, QueryLinker
from .losses import linking_loss
from .queries import Context
from .reader import QueryReader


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


class CorefQAModel(EntityCorefModel):
    """Asks of each proposed mention what else names it, and scores the answers.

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
    config_class = CorefQAConfig
    reader_class = QueryReader

    def __init__(self, config: CorefQAConfig) -> None:
        super().__init__(config)
        sizes = config.encoder_config.hidden_size, config.head_size, config.head_dropout
        self.tagger = Tagger(*sizes)
        self.hints = Hints(*sizes) if config.hints else None
        self.answer_scorer = ANSWER_SCORERS[config.answer_scorer](*sizes)
        self.post_init()

    def forward(
        self,
        batch: QueryBatch,
        scheme: str | None = None,
        mentions: Tensor | None = None,
        queries: Tensor | None = None,
        labels: Mapping[str, GoldMentions] | None = None,
        sampled_queries: int | None = None,
        questions: QueryBatch | None = None,
        answers: Tensor | None = None,
    ) -> CorefQAOutput:
        """Spans are [spans, 2], first and last word, in text order.

        `mentions` replace the detector's; `queries` are the only ones asked about, and read their whole document.
        `labels` are keyed by scheme, and only `sampled_queries` mentions are asked about; 0 runs no query.
        `questions` are in words, one for each document, and `answers` are their labels.
        """
        if questions is not None:
            return self._answer_questions(Context(batch, self.config), questions, answers)
        if labels is not None:
            loss = self._loss(Context(batch, self.config), labels, sampled_queries)
            return CorefQAOutput(loss=loss / len(batch.documents))
        return self.answer_queries(batch, scheme, mentions, queries)

    def answer_queries(
        self,
        batch: QueryBatch,
        scheme: str | None = None,
        mentions: Tensor | None = None,
        queries: Tensor | None = None,
        encoder: Encoder | None = None,
    ) -> CorefQAOutput:
        """`forward` without labels. It reads with the model's own encoder unless another is given."""
        encoder = self.encoder if encoder is None else encoder
        context = Context(batch, self.config)
        head = self._head(scheme)
        tokens = self.reader(encoder, context)  # [tokens, hidden]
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

    def _loss(self, context: Context, labels: Mapping[str, GoldMentions], sampled_queries: int | None) -> Tensor:
        batch = context.batch
        tokens = self.reader(self.encoder, context)
        count = None if sampled_queries is None else math.ceil(sampled_queries / len(labels))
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
        tags = self.tagger(torch.cat([reading.states for reading in readings]))  # [words, 3]
        if answers is None:
            return CorefQAOutput(tags=tags)
        words = torch.arange(len(tags), device=tags.device)
        return CorefQAOutput(loss=tagging_loss(tags, words, answers.tolist()) / len(context.windows))
