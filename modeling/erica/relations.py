"""Relation extraction, from documents and from sentences."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import SequenceClassifierOutput

from ...configuration.erica import EricaConfig
from ..layers.blocks import DISTANCE_BUCKETS, bucket, rows
from .labels import EricaWithLabels
from .pooling import entity_vectors, relation_vectors

_DISTANCE_SIZE = 20
_DISTANCE_GAIN = 16  # embeddings start far smaller than entity vectors
_PAIRS_PER_BLOCK = 1024  # bounds the memory
_PRIOR_LOGIT = -5.0  # few pairs have any one relation


class _RelationModel(EricaWithLabels):
    def set_relations(self, names: dict[str, str]) -> None:
        """`names` has each label's name in words. A label that the model knows keeps its weights."""
        self.set_labels(names)
        self.config.relation_names = dict(names)


class EricaForDocumentRelationExtraction(_RelationModel):
    """Gives each pair of a text's entities any number of relations. The relation pipeline runs it on text.

    Args:
        config: Its `id2label` has the relations, and its `relation_names` has them in words.

    Example:
        >>> import anaphor
        >>> folder = anaphor.checkpoint("erica-docred-small-en")
        >>> model = anaphor.EricaForDocumentRelationExtraction.from_pretrained(folder)
        >>> model.config.relation_names["P19"]
        'place of birth'
    """

    output_name = "bilinear"

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.projection = nn.Linear(config.encoder_config.hidden_size, config.head_size)
        self.distances = nn.Embedding(2 * DISTANCE_BUCKETS - 1, _DISTANCE_SIZE)
        self.dropout = nn.Dropout(config.head_dropout)
        # A matrix product is many times faster than `nn.Bilinear` on a CPU.
        self.bilinear = nn.Linear((config.head_size + _DISTANCE_SIZE) ** 2, self._label_count)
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
        """Gives `logits` [pairs, relations]. Training scores only a sample of the pairs without a relation.

        Args:
            input_ids, attention_mask, token_type_ids, mentions: As for `EricaModel`.
            pairs: [pairs, 2] of head and tail entity.
            distances: [pairs], the tokens from the head on to the tail, where their mentions start closest.
            labels: [pairs, relations], true for those that hold; they add `loss`.

        Example:
            >>> import anaphor, torch
            >>> from transformers import AutoTokenizer
            >>> folder = anaphor.checkpoint("erica-docred-small-en")
            >>> model = anaphor.EricaForDocumentRelationExtraction.from_pretrained(folder)
            >>> tokenizer = AutoTokenizer.from_pretrained(folder)
            >>> entities = [[(0, 5)], [(18, 23)]]
            >>> inputs = anaphor.entity_inputs("Marta was born in Porto.", entities, tokenizer, model.config)
            >>> logits = model(**inputs, pairs=torch.tensor([[0, 1]]), distances=torch.tensor([4])).logits
            >>> model.config.relation_names[model.config.id2label[int(logits.argmax())]]
            'place of birth'
        """
        tokens = self._encode(input_ids, attention_mask, token_type_ids)
        entities = self.projection(entity_vectors(tokens, mentions))  # [entities, head_size]
        if self.training and labels is not None:
            kept = sample_pairs(labels, self.config.negatives_per_positive)
            pairs = pairs[kept]
            distances = distances[kept]
            labels = labels[kept]
        blocks = zip(pairs.split(_PAIRS_PER_BLOCK), distances.split(_PAIRS_PER_BLOCK), strict=True)
        logits = torch.cat([self._score(entities, *block) for block in blocks])
        loss = None
        if labels is not None:
            loss = functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="sum")
            loss = loss / max(len(pairs), 1)
        return SequenceClassifierOutput(loss=loss, logits=logits)

    def _score(self, entities: Tensor, pairs: Tensor, distances: Tensor) -> Tensor:
        signed = distances.sign() * bucket(distances.abs())
        both_ways = torch.stack([signed, -signed], dim=1)  # [pairs, 2] from the head, and from the tail
        apart = _DISTANCE_GAIN * self.distances(DISTANCE_BUCKETS - 1 + both_ways)
        sides = torch.cat([rows(entities, pairs), apart.to(entities.dtype)], dim=2)  # [pairs, 2, size]
        heads, tails = self.dropout(sides).unbind(1)
        products = heads[:, :, None] * tails[:, None]  # [pairs, size, size]
        return self.bilinear(products.flatten(1)).float() + _PRIOR_LOGIT


def sample_pairs(labels: Tensor, negatives_per_positive: int | None) -> Tensor:
    """[pairs] true for all that have a relation, and for a random few of the others."""
    kept = labels.bool().any(1)
    count = None if negatives_per_positive is None else negatives_per_positive * max(int(kept.sum()), 1)
    negatives = (~kept).nonzero()[:, 0]
    sampled = negatives[torch.randperm(len(negatives))[:count]]
    return kept.index_fill(0, sampled, True)


class EricaForRelationClassification(_RelationModel):
    """Gives one relation to a head and a tail, which have markers around them in the text.

    No trained head is shipped.

    Args:
        config: Its `id2label` has the relations; `set_relations` changes them.

    Example:
        >>> import anaphor
        >>> folder = anaphor.checkpoint("erica-small-en")
        >>> model = anaphor.EricaForRelationClassification.from_pretrained(folder)
        >>> model.set_relations({"born": "place of birth", "other": "no relation"})
        >>> model.config.id2label
        {0: 'born', 1: 'other'}
    """

    output_name = "classifier"

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.dropout = nn.Dropout(config.head_dropout)
        self.classifier = nn.Linear(2 * config.encoder_config.hidden_size, self._label_count)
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
        """Gives `logits` [pairs, relations].

        Args:
            input_ids, attention_mask, token_type_ids, mentions: As for `EricaModel`.
                Entities 0 and 1 are the first head and tail, 2 and 3 the second, and so on.
            labels: [pairs], the index of each pair's relation; they add `loss`.

        Example:
            >>> import anaphor
            >>> from transformers import AutoTokenizer
            >>> folder = anaphor.checkpoint("erica-small-en")
            >>> model = anaphor.EricaForRelationClassification.from_pretrained(folder)
            >>> tokenizer = AutoTokenizer.from_pretrained(folder)
            >>> model.set_relations({"born": "place of birth", "died": "place of death", "other": "no relation"})
            >>> entities = [[(2, 7)], [(24, 29)]]
            >>> inputs = anaphor.entity_inputs("@ Marta @ was born in # Porto #.", entities, tokenizer, model.config)
            >>> model(**inputs).logits.shape
            torch.Size([1, 3])
        """
        tokens = self._encode(input_ids, attention_mask, token_type_ids)
        entities = entity_vectors(tokens, mentions)
        pairs = torch.arange(len(entities), device=entities.device).view(-1, 2)
        logits = self.classifier(self.dropout(relation_vectors(entities, pairs))).float()  # [pairs, relations]
        loss = None if labels is None else functional.cross_entropy(logits, labels)
        return SequenceClassifierOutput(loss=loss, logits=logits)
