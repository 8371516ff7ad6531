"""Relation extraction, from documents and from sentences."""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import SequenceClassifierOutput

from ...configuration.erica import EricaConfig
from ..layers.blocks import DISTANCE_BUCKETS, bucket, rows
from .model import EricaBase
from .pooling import entity_vectors, relation_vectors

_DISTANCE_SIZE = 20
_PAIRS_PER_BLOCK = 1024  # bounds the memory
_PRIOR_LOGIT = -5.0  # few pairs have any one relation


class _RelationModel(EricaBase):
    output_name: ClassVar[str]  # of the layer with a row for each label; it differs, so one may start from the other

    @torch.no_grad()
    def set_relations(self, names: dict[str, str]) -> None:
        """`names` has each label's name in words. A label that the model knows keeps its weights."""
        old, known = getattr(self, self.output_name), {label: row for row, label in self.config.id2label.items()}
        self._init_weights(new := nn.Linear(old.in_features, len(names)))
        setattr(self, self.output_name, new)
        for row, label in enumerate(names):
            if label in known:
                new.weight[row], new.bias[row] = old.weight[known[label]], old.bias[known[label]]
        self.config.id2label, self.config.relation_names = dict(enumerate(names)), dict(names)
        self.config.label2id = {label: row for row, label in enumerate(names)}


class EricaForDocumentRelationExtraction(_RelationModel):
    """Gives each pair of entities any number of relations."""

    output_name = "bilinear"

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.projection = nn.Linear(config.encoder_config.hidden_size, config.head_size)
        self.distances = nn.Embedding(2 * DISTANCE_BUCKETS - 1, _DISTANCE_SIZE)
        self.dropout = nn.Dropout(config.head_dropout)
        # A matrix product is many times faster than `nn.Bilinear` on a CPU.
        self.bilinear = nn.Linear((config.head_size + _DISTANCE_SIZE) ** 2, self.config.num_labels)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        *,
        mentions: Tensor,
        pairs: Tensor,
        distances: Tensor,
        labels: Tensor | None = None,
    ) -> SequenceClassifierOutput:
        """`pairs` [pairs, 2] are head and tail entities, and `distances` [pairs] the tokens from one on to the other.

        `labels` and the logits are [pairs, relations]. Training scores only a sample of the pairs without a relation.
        """
        tokens = self._encode(input_ids, attention_mask, token_type_ids)
        entities = self.projection(entity_vectors(tokens, mentions))  # [entities, head_size]
        if self.training and labels is not None:
            kept = sample_pairs(labels, self.config.negatives_per_positive)
            pairs, distances, labels = pairs[kept], distances[kept], labels[kept]
        blocks = zip(pairs.split(_PAIRS_PER_BLOCK), distances.split(_PAIRS_PER_BLOCK), strict=True)
        logits: Any = torch.cat([self._score(entities, *block) for block in blocks])
        loss: Any = None
        if labels is not None:
            loss = functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="sum")
            loss = loss / max(len(pairs), 1)
        return SequenceClassifierOutput(loss=loss, logits=logits)

    def _score(self, entities: Tensor, pairs: Tensor, distances: Tensor) -> Tensor:
        signed = distances.sign() * bucket(distances.abs())
        # Embeddings start far smaller than entity vectors.
        apart = 16 * self.distances(DISTANCE_BUCKETS - 1 + torch.stack([signed, -signed], dim=1))
        heads, tails = self.dropout(torch.cat([rows(entities, pairs), apart.to(entities.dtype)], dim=2)).unbind(1)
        return self.bilinear((heads[:, :, None] * tails[:, None]).flatten(1)).float() + _PRIOR_LOGIT


def sample_pairs(labels: Tensor, negatives_per_positive: int | None) -> Tensor:
    """[pairs] true for all that have a relation, and for a random few of the others."""
    kept = labels.bool().any(1)
    count = None if negatives_per_positive is None else negatives_per_positive * max(int(kept.sum()), 1)
    negatives = (~kept).nonzero()[:, 0]
    return kept.index_fill(0, negatives[torch.randperm(len(negatives))[:count]], True)


class EricaForRelationClassification(_RelationModel):
    """Gives one relation to a head and a tail, which have markers around them in the text."""

    output_name = "classifier"

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.dropout = nn.Dropout(config.head_dropout)
        self.classifier = nn.Linear(2 * config.encoder_config.hidden_size, self.config.num_labels)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        *,
        mentions: Tensor,
        labels: Tensor | None = None,
    ) -> SequenceClassifierOutput:
        """Entities 0 and 1 are the first head and tail, 2 and 3 the second, and so on. `labels` is [pairs]."""
        entities = entity_vectors(self._encode(input_ids, attention_mask, token_type_ids), mentions)
        pairs = torch.arange(len(entities), device=entities.device).view(-1, 2)
        logits = self.classifier(self.dropout(relation_vectors(entities, pairs))).float()  # [pairs, relations]
        loss: Any = None if labels is None else functional.cross_entropy(logits, labels)
        return SequenceClassifierOutput(loss=loss, logits=logits)
