"""Question answering: by choosing among candidates, and by finding a span."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import MultipleChoiceModelOutput, QuestionAnsweringModelOutput

from ...configuration.erica import EricaConfig
from ...configuration.errors import AnaphorError
from ..layers.blocks import rows, unique_pairs
from ..layers.pooling import group_means
from .model import EricaBase
from .pooling import ENTITY, WINDOW, mention_vectors


class EricaForMultipleChoice(EricaBase):
    """Answers a question by choosing one of a text's entities.

    Each window holds the question and a chunk of its context. No trained head is shipped.

    Args:
        config: Its `head_dropout` comes before the layer that scores an entity.

    Example:
        >>> import anaphor
        >>> folder = anaphor.checkpoint("erica-small-en")
        >>> model = anaphor.EricaForMultipleChoice.from_pretrained(folder, head_dropout=0.2)
        >>> model.dropout.p
        0.2
    """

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
        """Gives `logits` [questions, choices], with -inf for a choice that has no mention.

        Args:
            input_ids, attention_mask, token_type_ids, mentions: As for `EricaModel`.
            candidates: [questions, choices] of entities, or -1 for padding. By default all are one question's.
            labels: [questions], the index of the right choice; they add `loss`.

        Example:
            >>> import anaphor, torch
            >>> from transformers import AutoTokenizer
            >>> folder = anaphor.checkpoint("erica-small-en")
            >>> model = anaphor.EricaForMultipleChoice.from_pretrained(folder)
            >>> tokenizer = AutoTokenizer.from_pretrained(folder)
            >>> inputs = tokenizer("Where is she?", "She left Porto for Lisbon.", return_tensors="pt")
            >>> porto = inputs.word_to_tokens(2, sequence_index=1)
            >>> lisbon = inputs.word_to_tokens(4, sequence_index=1)
            >>> mentions = torch.tensor([[0, porto.start, porto.end - 1, 0], [0, lisbon.start, lisbon.end - 1, 1]])
            >>> model(**inputs, mentions=mentions).logits.shape
            torch.Size([1, 2])
        """
        tokens = self._encode(input_ids, attention_mask, token_type_ids)
        # An occurrence is an entity in one window. An entity's score is the mean over its occurrences.
        occurrences, groups = unique_pairs(mentions[:, [ENTITY, WINDOW]])
        vectors = group_means(mention_vectors(tokens, mentions), groups)  # [occurrences, hidden]
        occurrence_scores = self.choice_scorer(self.dropout(vectors)).float()
        scores = group_means(occurrence_scores, occurrences[:, 0])[:, 0]  # [entities]

        if candidates is None:
            candidates = torch.arange(len(scores), device=scores.device)[None]
        is_mentioned = torch.isin(candidates, mentions[:, ENTITY])
        scores = functional.pad(scores, (0, 1))  # the other choices look up entity 0, even if there is none
        logits = rows(scores, candidates * is_mentioned).masked_fill(~is_mentioned, -torch.inf)
        loss = None
        if labels is not None:
            answerable = is_mentioned.gather(1, labels[:, None])[:, 0]
            loss = functional.cross_entropy(logits[answerable], labels[answerable], reduction="sum") / len(labels)
        return MultipleChoiceModelOutput(loss=loss, logits=logits)


class EricaForQuestionAnswering(EricaBase):
    """Answers a question with a span of a passage, as any extractive model does. No trained head is shipped.

    Args:
        config: With `mark_shared_tokens`, the encoder is told which tokens are in both question and passage.

    Example:
        >>> import anaphor
        >>> folder = anaphor.checkpoint("erica-small-en")
        >>> model = anaphor.EricaForQuestionAnswering.from_pretrained(folder, mark_shared_tokens=True)
        >>> model.token_marks
        Embedding(4, 768)
    """

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.qa_outputs = nn.Linear(config.encoder_config.hidden_size, 2)
        if config.mark_shared_tokens:
            # A mark for each segment, and for whether the other has the token too.
            self.token_marks = nn.Embedding(2 * 2, self.get_input_embeddings().embedding_dim)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        start_positions: Tensor | None = None,
        end_positions: Tensor | None = None,
    ) -> QuestionAnsweringModelOutput:
        """Gives `start_logits` and `end_logits`, both [windows, length].

        Args:
            input_ids, attention_mask: As for `EricaModel`. Each window holds the question and a part of the passage.
            token_type_ids: [windows, length], 0 in the question and 1 in the passage. `mark_shared_tokens` needs them.
            start_positions: [windows], the answer's first token; 0 for a window without the answer.
            end_positions: [windows], its last token. The two add `loss`.

        Example:
            >>> import anaphor
            >>> from transformers import AutoTokenizer
            >>> folder = anaphor.checkpoint("erica-small-en")
            >>> model = anaphor.EricaForQuestionAnswering.from_pretrained(folder)
            >>> tokenizer = AutoTokenizer.from_pretrained(folder)
            >>> inputs = tokenizer("Where is she?", "She left Porto for Lisbon.", return_tensors="pt")
            >>> model(**inputs).start_logits.shape == inputs["input_ids"].shape
            True
        """
        marks = None
        if self.config.mark_shared_tokens:
            if token_type_ids is None or not token_type_ids.any():
                raise AnaphorError("with mark_shared_tokens, give token_type_ids: 0 in the question, 1 in the passage")
            marks = self.token_marks(2 * token_type_ids + _in_other_segment(input_ids, token_type_ids))
        tokens = self._encode(input_ids, attention_mask, token_type_ids, marks)
        logits = self.qa_outputs(tokens).float()  # [windows, length, 2]
        if attention_mask is not None:
            logits = logits.masked_fill(attention_mask[..., None] == 0, -torch.inf)
        loss = None
        if start_positions is not None and end_positions is not None:
            loss = functional.cross_entropy(logits, torch.stack([start_positions, end_positions], dim=1))
        return QuestionAnsweringModelOutput(loss=loss, start_logits=logits[..., 0], end_logits=logits[..., 1])


def _in_other_segment(input_ids: Tensor, segments: Tensor) -> Tensor:
    """[windows, length]. An encoder needs thousands of questions to learn this by itself."""
    same_token = input_ids[:, :, None] == input_ids[:, None]  # [windows, length, length]
    other_segment = segments[:, :, None] != segments[:, None]
    return (same_token & other_segment).any(2)
