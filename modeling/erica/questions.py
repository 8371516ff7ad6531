"""Question answering: by choosing among candidates, and by finding a span."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import MultipleChoiceModelOutput, QuestionAnsweringModelOutput

from ...configuration.erica import EricaConfig
from ...configuration.errors import AnaphorError
from ..layers.blocks import rows, unique_pairs
from .model import EricaBase
from .pooling import ENTITY, WINDOW, group_means, mention_vectors


class EricaForMultipleChoice(EricaBase):
    """Each window holds the question and a chunk of its context. A candidate is an entity."""

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.dropout = nn.Dropout(config.head_dropout)
        self.choice_scorer = nn.Linear(config.encoder_config.hidden_size, 1)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        *,
        mentions: Tensor,
        candidates: Tensor | None = None,
        labels: Tensor | None = None,
    ) -> MultipleChoiceModelOutput:
        """`candidates` [questions, choices] are entities, or -1 for padding; by default all are one question's.

        One without a mention gets a logit of -inf. `labels` [questions] index the choices.
        """
        tokens = self._encode(input_ids, attention_mask, token_type_ids)
        occurrences, groups = unique_pairs(mentions[:, [ENTITY, WINDOW]])
        in_windows = group_means(mention_vectors(tokens, mentions), groups)  # [occurrences, hidden]
        scores = group_means(self.choice_scorer(self.dropout(in_windows)).float(), occurrences[:, 0])[:, 0]
        if candidates is None:
            candidates = torch.arange(len(scores), device=scores.device)[None]
        found = torch.isin(candidates, mentions[:, ENTITY])
        logits: Any = rows(functional.pad(scores, (0, 1)), candidates * found).masked_fill(~found, -torch.inf)
        loss: Any = None
        if labels is not None:
            answerable = found.gather(1, labels[:, None])[:, 0]
            loss = functional.cross_entropy(logits[answerable], labels[answerable], reduction="sum") / len(labels)
        return MultipleChoiceModelOutput(loss=loss, logits=logits)


class EricaForQuestionAnswering(EricaBase):
    """Start and end logits, as from any extractive model. A window without the answer points at its first token."""

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.qa_outputs = nn.Linear(config.encoder_config.hidden_size, 2)
        if config.mark_shared_tokens:
            embeddings: Any = self.get_input_embeddings()
            self.token_marks = nn.Embedding(4, embeddings.embedding_dim)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        start_positions: Tensor | None = None,
        end_positions: Tensor | None = None,
    ) -> QuestionAnsweringModelOutput:
        marks = None
        if self.config.mark_shared_tokens:
            if token_type_ids is None or not token_type_ids.any():
                raise AnaphorError("with mark_shared_tokens, give token_type_ids: 0 in the question, 1 in the passage")
            marks = self.token_marks(2 * token_type_ids + _in_other_segment(input_ids, token_type_ids))
        tokens = self._encode(input_ids, attention_mask, token_type_ids, marks)
        logits = self.qa_outputs(tokens).float()  # [windows, length, 2]
        if attention_mask is not None:
            logits = logits.masked_fill(attention_mask[..., None] == 0, -torch.inf)
        loss: Any = None
        if start_positions is not None and end_positions is not None:
            loss = functional.cross_entropy(logits, torch.stack([start_positions, end_positions], dim=1))
        return QuestionAnsweringModelOutput(loss=loss, start_logits=logits[..., 0], end_logits=logits[..., 1])


def _in_other_segment(input_ids: Tensor, segments: Tensor) -> Tensor:
    """[windows, length]. An encoder needs thousands of questions to learn this by itself."""
    return ((input_ids[:, :, None] == input_ids[:, None]) & (segments[:, :, None] != segments[:, None])).any(2)
