"""Trains entity typing."""

from collections.abc import Sequence

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from ....configuration.erica import EricaConfig
from ....configuration.errors import AnaphorError
from ....modeling.erica.entity_types import EricaForEntityTyping
from ....pipelines.features.passages import EntityFeaturizer, with_markers
from ....pipelines.runtimes.tensors import as_tensors
from ...corpora.corpus import Corpus
from ...corpora.typed_mentions import TypedMention, read_typed_mentions
from ...metrics.entity_types import typing_scores
from ...recipe import Stage
from .base import EricaTask, PassageWithMentions, in_batches, labels_by_row, run_model

_TypingExample = tuple[PassageWithMentions, list[str]]


class EntityTypingTask(EricaTask[EricaForEntityTyping, TypedMention, set[str], _TypingExample]):
    model_class = EricaForEntityTyping
    conditions = "given mentions"
    read = staticmethod(read_typed_mentions)

    @classmethod
    def predict(
        cls, model: EricaForEntityTyping, tokenizer: PreTrainedTokenizerBase, records: Sequence[TypedMention]
    ) -> list[set[str]]:
        """The types that are likelier than not, or else the likeliest."""
        featurizer = EntityFeaturizer(tokenizer, model.config)
        types = labels_by_row(model.config)
        predictions = []
        for batch in in_batches(records):
            inputs = featurizer.collate([_marked(record, featurizer) for record in batch])
            for logits in run_model(model, as_tensors(inputs))["logits"]:
                rows = [int(logits.argmax()), *(logits > 0).nonzero()[:, 0].tolist()]
                predictions.append({types[row] for row in rows})
        return predictions

    @classmethod
    def score(
        cls,
        config: EricaConfig,
        records: Sequence[TypedMention],
        predictions: Sequence[set[str]],
        train: Sequence[TypedMention],
    ) -> dict[str, float]:
        return typing_scores([set(record.types) for record in records], predictions)

    @classmethod
    def check_fit(cls, config: EricaConfig, corpus: Corpus[TypedMention]) -> None:
        known = labels_by_row(config)
        if all(set(record.types).isdisjoint(known.values()) for record in corpus.documents):
            raise AnaphorError(f"{corpus.name} has none of the model's types, such as {known[0]}")

    def _prepare(self, model: EricaForEntityTyping) -> None:
        self.types = sorted({name for record in self.train_records for name in record.types})
        model.set_labels(self.types)
        self.encoded = self._encode_each(lambda record: [(_marked(record, self.featurizer), record.types)])

    def collate(self, stage: Stage, examples: Sequence[_TypingExample]) -> dict[str, Tensor]:
        labels = torch.tensor([[name in own for name in self.types] for _, own in examples])
        return as_tensors(self.featurizer.collate([passage for passage, _ in examples])) | {"labels": labels}


def _marked(record: TypedMention, featurizer: EntityFeaturizer) -> PassageWithMentions:
    return featurizer.with_entities(*with_markers(record.text, record.mention))
