"""Entity discrimination, relation discrimination and masked words."""

import os
import warnings
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional
from transformers import MODEL_FOR_MASKED_LM_MAPPING, AutoConfig, AutoModelForMaskedLM
from transformers.utils import ModelOutput

from ...configuration.erica import EricaConfig
from .discrimination import Pairs, entity_loss, from_other_processes, relation_loss, tail_scores
from .masked_words import IGNORED, MaskedWordHead
from .model import EricaBase
from .pooling import entity_vectors, relation_vectors


@dataclass
class EricaPreTrainingOutput(ModelOutput):
    """`loss` is the sum of the three that were asked for."""

    loss: Tensor | None = None
    entity_vectors: Tensor | None = None  # [entities, hidden]
    tail_scores: Tensor | None = None  # [queries, entities]
    entity_loss: Tensor | None = None
    relation_loss: Tensor | None = None
    masked_word_loss: Tensor | None = None


class EricaForPreTraining(EricaBase):
    """Teaches an encoder to tell entities and relations apart, while it goes on predicting masked words.

    Args:
        config: Its `temperature` and `max_negatives` shape the two contrastive losses.

    Example:
        >>> import anaphor
        >>> folder = anaphor.checkpoint("erica-small-en")
        >>> model = anaphor.EricaForPreTraining.from_pretrained(folder, max_negatives=16)
        >>> model.config.max_negatives
        16
    """

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.masked_words = MaskedWordHead(config.encoder_config.hidden_size, self.get_input_embeddings())
        self.post_init()

    @classmethod
    def from_encoder(cls, name_or_path: str | os.PathLike, **settings: Any) -> Self:
        """Also takes the encoder's own head for masked words."""
        model = super().from_encoder(name_or_path, **settings)
        encoder_config = AutoConfig.from_pretrained(name_or_path, trust_remote_code=False)
        if type(encoder_config) in MODEL_FOR_MASKED_LM_MAPPING:
            masked_lm, loading = AutoModelForMaskedLM.from_pretrained(
                name_or_path, output_loading_info=True, trust_remote_code=False
            )
            if not loading["missing_keys"] and model.masked_words.copy_from(masked_lm):
                return model
        warnings.warn(f"{name_or_path} has no usable head for masked words, so that starts untrained", stacklevel=2)
        return model

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        *,
        mentions: Tensor,
        heads: Tensor | None = None,
        candidates: Tensor | None = None,
        tails: Tensor | None = None,
        pairs: Tensor | None = None,
        relations: Tensor | None = None,
        labels: Tensor | None = None,
    ) -> EricaPreTrainingOutput:
        """Each objective is on if its inputs are given.

        Args:
            input_ids, attention_mask, token_type_ids, mentions: As for `EricaModel`.
            heads: [queries] for entity discrimination: the entity that each query asks about.
            candidates: [queries, entities], true for the tail and its rivals.
            tails: [queries], the entity that answers each.
            pairs: [pairs, 2] for relation discrimination: head and tail entity.
            relations: [pairs, relations], true for those that hold.
            labels: [windows, length] for masked words: the true token, or -100 where there is nothing to predict.

        Example:
            >>> import anaphor, torch
            >>> from transformers import AutoTokenizer
            >>> folder = anaphor.checkpoint("erica-small-en")
            >>> model = anaphor.EricaForPreTraining.from_pretrained(folder)
            >>> tokenizer = AutoTokenizer.from_pretrained(folder)
            >>> entities = [[(0, 5)], [(18, 23)], [(25, 33)]]
            >>> inputs = anaphor.entity_inputs("Marta was born in Porto, Portugal.", entities, tokenizer, model.config)
            >>> candidates = torch.tensor([[False, True, True]])
            >>> output = model(**inputs, heads=torch.tensor([0]), candidates=candidates, tails=torch.tensor([1]))
            >>> list(output)
            ['loss', 'entity_vectors', 'tail_scores', 'entity_loss']
        """
        config = self.config
        tokens = self._encode(input_ids, attention_mask, token_type_ids)  # [windows, length, hidden]
        entities = entity_vectors(tokens, mentions)  # [entities, hidden]
        scores = None
        losses = {}
        if heads is not None and candidates is not None:
            scores = tail_scores(entities, heads, candidates, config.temperature)
            if tails is not None:
                losses["entity_loss"] = entity_loss(scores, tails)
        if pairs is not None and relations is not None:
            own = Pairs(relation_vectors(entities, pairs), pairs, relations)
            others = from_other_processes(own) if self.training else []
            losses["relation_loss"] = relation_loss(own, others, config.temperature, config.max_negatives)
        if labels is not None:
            is_labelled = labels != IGNORED
            losses["masked_word_loss"] = self._masked_word_loss(tokens[is_labelled], labels[is_labelled])
        loss = torch.stack(list(losses.values())).sum() if losses else None
        return EricaPreTrainingOutput(loss, entities, scores, **losses)

    def _masked_word_loss(self, states: Tensor, words: Tensor) -> Tensor:
        logits = self.masked_words(states, self.get_input_embeddings())
        return functional.cross_entropy(logits.float(), words, reduction="sum") / max(len(words), 1)
