"""The encoder that all of ERICA's classes share, and the vectors that it gives."""

from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn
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
    """What ERICA's classes share. `EricaModel.forward` describes their inputs."""

    config: EricaConfig
    main_input_name = "input_ids"

    def get_input_embeddings(self) -> nn.Embedding:
        return cast(nn.Embedding, super().get_input_embeddings())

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
        full_length = mask.shape[1]
        final_padding = mask.flip(1).long().argmax(1)  # [windows]
        lengths = (full_length - final_padding).tolist()
        states: dict[int, Tensor] = {}
        for group in passes(lengths, input_ids.device):
            longest = lengths[group[0]]
            part = (group, slice(longest))
            arguments = segment_arguments(self.encoder, segments[part])
            if marks is None:
                arguments["input_ids"] = input_ids[part]
            else:
                arguments["inputs_embeds"] = self.get_input_embeddings()(input_ids[part]) + marks[part]
            hidden = self.encoder(attention_mask=mask[part], **arguments).last_hidden_state
            padded = functional.pad(hidden, (0, 0, 0, full_length - hidden.shape[1]))
            states.update(zip(group, padded, strict=True))
        return torch.stack([states[index] for index in range(len(lengths))])


class EricaModel(EricaBase):
    """Gives vectors for a text's tokens, its entities and pairs of them.

    Args:
        config: Holds the encoder's config. `from_pretrained` and `from_encoder` make one.

    Example:
        >>> import anaphor
        >>> folder = anaphor.checkpoint("erica-small-en")
        >>> model = anaphor.EricaModel.from_pretrained(folder)
        >>> model.config.encoder_config.hidden_size
        768
    """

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
        """An entity is the mean of its mentions, and a relation its head's vector followed by its tail's.

        Args:
            input_ids: [windows, length], as from a tokenizer.
            attention_mask: [windows, length], 0 for padding.
            token_type_ids: [windows, length], which text of a pair each token is from.
            mentions: [mentions, 4] of window, first token, last token and entity; they add `entity_vectors`.
                Entities count from 0 over the whole batch. One may have mentions in several windows, which is how
                a long text is read. `anaphor.entity_inputs` makes these four arguments.
            pairs: [pairs, 2] of head and tail entity; with `mentions`, they add `relation_vectors`.

        Example:
            >>> import anaphor, torch
            >>> from transformers import AutoTokenizer
            >>> folder = anaphor.checkpoint("erica-small-en")
            >>> model = anaphor.EricaModel.from_pretrained(folder)
            >>> tokenizer = AutoTokenizer.from_pretrained(folder)
            >>> entities = [[(0, 5)], [(18, 23)]]
            >>> inputs = anaphor.entity_inputs("Marta was born in Porto.", entities, tokenizer, model.config)
            >>> output = model(**inputs, pairs=torch.tensor([[0, 1]]))
            >>> output.entity_vectors.shape, output.relation_vectors.shape
            (torch.Size([2, 768]), torch.Size([1, 1536]))
        """
        tokens = self._encode(input_ids, attention_mask, token_type_ids)
        if mentions is None:
            return EricaOutput(tokens)
        entities = entity_vectors(tokens, mentions)
        relations = None if pairs is None else relation_vectors(entities, pairs)
        return EricaOutput(tokens, entities, relations)
