"""The encoder that all of ERICA's classes share, and the vectors that it gives."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from transformers.utils import ModelOutput

from ...configuration.erica import EricaConfig
from ..base import AnaphorModel
from ..layers.windows import passes, segment_arguments
from .pooling import entity_vectors, relation_vectors


@dataclass
class EricaOutput(ModelOutput):
    last_hidden_state: Tensor | None = None  # [windows, length, hidden]
    entity_vectors: Tensor | None = None  # [entities, hidden]
    relation_vectors: Tensor | None = None  # [pairs, 2 * hidden]


class EricaBase(AnaphorModel):
    """Takes a tokenizer's tensors, [windows, length].

    `mentions` is [mentions, 4]: window, first token, last token and entity. Entities count from 0 over the whole
    batch, and one may have mentions in several windows, which is how a long text is read.
    """

    config_class = EricaConfig
    main_input_name = "input_ids"

    def _encode(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None,
        token_type_ids: Tensor | None,
        marks: Tensor | None = None,
    ) -> Tensor:
        """[windows, length, hidden], as are `marks`, which add to the tokens' embeddings.

        Windows of like length go through together, without the others' padding.
        """
        mask = torch.ones_like(input_ids) if attention_mask is None else attention_mask
        segments = torch.zeros_like(input_ids) if token_type_ids is None else token_type_ids
        lengths = (mask.shape[1] - mask.flip(1).long().argmax(1)).tolist()
        states: dict[int, Tensor] = {}
        for group in passes(lengths, input_ids.device):
            part = group, slice(lengths[group[0]])
            arguments = segment_arguments(self.encoder, segments[part])
            if marks is None:
                arguments["input_ids"] = input_ids[part]
            else:
                arguments["inputs_embeds"] = self.get_input_embeddings()(input_ids[part]) + marks[part]
            hidden = self.encoder(attention_mask=mask[part], **arguments).last_hidden_state
            states.update(zip(group, functional.pad(hidden, (0, 0, 0, mask.shape[1] - hidden.shape[1])), strict=True))
        return torch.stack([states[index] for index in range(len(lengths))])


class EricaModel(EricaBase):
    _keys_to_ignore_on_load_unexpected = [r"^masked_words\."]  # noqa: RUF012  (pre-training's head)

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        mentions: Tensor | None = None,
        pairs: Tensor | None = None,
    ) -> EricaOutput:
        """`mentions` adds entity vectors, and `pairs` [pairs, 2] of head and tail entity then adds relation vectors."""
        tokens = self._encode(input_ids, attention_mask, token_type_ids)
        if mentions is None:
            return EricaOutput(tokens)
        entities = entity_vectors(tokens, mentions)
        return EricaOutput(tokens, entities, None if pairs is None else relation_vectors(entities, pairs))
