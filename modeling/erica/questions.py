"""Question answering: by choosing among candidates, and by finding a span."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import MultipleChoiceModelOutput, QuestionAnsweringModelOutput

from ...configuration.erica import EricaConfig
from ..layers.blocks import rows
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
        occurrences, groups = mentions[:, [ENTITY, WINDOW]].unique(dim=0, return_inverse=True)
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
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        start_positions: Tensor | None = None,
        end_positions: Tensor | None = None,
    ) -> QuestionAnsweringModelOutput:
        logits = self.qa_outputs(self._encode(input_ids, attention_mask, token_type_ids)).float()  # [.., length, 2]
        if attention_mask is not None:
            logits = logits.masked_fill(attention_mask[..., None] == 0, -torch.inf)
        loss: Any = None
        if start_positions is not None and end_positions is not None:
            loss = functional.cross_entropy(logits, torch.stack([start_positions, end_positions], dim=1))
        return QuestionAnsweringModelOutput(loss=loss, start_logits=logits[..., 0], end_logits=logits[..., 1])
