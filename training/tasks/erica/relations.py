"""Trains relation extraction, from documents and from sentences."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from ....configuration.erica import EricaConfig
from ....configuration.errors import AnaphorError
from ....modeling.erica.relations import EricaForDocumentRelationExtraction, EricaForRelationClassification
from ....pipelines.features.passages import EntityFeaturizer, with_markers
from ....pipelines.features.relations import Excerpt, ExcerptCutter, collate_excerpts, given_mentions
from ....pipelines.relations import RelationExtractionPipeline
from ....pipelines.runtimes.tensors import as_tensors
from ...corpora.corpus import Corpus
from ...corpora.relation_records import Fact, RelationDocument
from ...corpora.relations import read_relations
from ...metrics.relations import best_threshold, classification_f1, fact_f1
from ...recipe import Recipe, Stage
from ..base import Example
from .base import EricaTask, Model, PassageWithMentions, Prediction, in_batches, labels_by_row, run_model

_LOWEST_THRESHOLD = 0.02

_Extractor = TypeVar("_Extractor", EricaForDocumentRelationExtraction, EricaForRelationClassification)
_Relations = list[dict[str, Any]]  # as the pipeline gives them for a document
_PlacedFact = tuple[int, int, int, str]  # document, head, tail and relation
_DocumentExample = tuple[Excerpt, RelationDocument]
_SentenceExample = tuple[PassageWithMentions, int]  # with its relation's row


class RelationTask(EricaTask[Model, RelationDocument, Prediction, Example]):
    read = staticmethod(read_relations)

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        super().__init__(recipe, data_dir, encoding)
        for corpus in self.splits.train + self.splits.dev:
            if not any(document.facts for document in corpus.documents):
                raise AnaphorError(f"{corpus.name}: the {corpus.split} data has no relation")
        self.names = dict(sorted((fact.relation, fact.label) for each in self.train_records for fact in each.facts))
        self.rows = {relation: row for row, relation in enumerate(self.names)}


class _ExtractionTask(RelationTask[_Extractor, Prediction, Example]):
    @classmethod
    def check_fit(cls, config: EricaConfig, corpus: Corpus[RelationDocument]) -> None:
        known = labels_by_row(config)
        if not any(fact.relation in known.values() for document in corpus.documents for fact in document.facts):
            raise AnaphorError(f"{corpus.name} has none of the model's relations, such as {known[0]}")

    def _prepare(self, model: _Extractor) -> None:
        model.set_relations(self.names)
        self.encoded = self._encode_each(self._encode)

    @abstractmethod
    def _encode(self, document: RelationDocument) -> list[Example]:
        """A document's examples."""


class DocumentRelationTask(_ExtractionTask[EricaForDocumentRelationExtraction, _Relations, _DocumentExample]):
    model_class = EricaForDocumentRelationExtraction
    conditions = "given entities"

    @classmethod
    def predict(
        cls,
        model: EricaForDocumentRelationExtraction,
        tokenizer: PreTrainedTokenizerBase,
        records: Sequence[RelationDocument],
    ) -> list[_Relations]:
        """Goes far below the threshold, so that tuning needs one pass."""
        extract = RelationExtractionPipeline(model, tokenizer, device=model.device)
        lowest = min(_LOWEST_THRESHOLD, model.config.relation_threshold)
        return [result["relations"] for result in extract(list(records), threshold=lowest)]

    @classmethod
    def score(
        cls,
        config: EricaConfig,
        records: Sequence[RelationDocument],
        predictions: Sequence[_Relations],
        train: Sequence[RelationDocument],
    ) -> dict[str, float]:
        gold = _gold(records)
        found = {fact for fact, score in _found(predictions) if score >= config.relation_threshold}
        trained = set()
        for document in train:
            for head, tail, relation, _ in document.facts:
                trained |= _by_names(document, head, tail, relation)
        seen = {
            (index, head, tail, relation)
            for index, head, tail, relation in gold
            if not trained.isdisjoint(_by_names(records[index], head, tail, relation))
        }
        scores = {"F1": fact_f1(gold, found)}
        if train:
            scores["Ign F1"] = fact_f1(gold, found, seen)
        return scores

    def _encode(self, document: RelationDocument) -> list[_DocumentExample]:
        cutter = ExcerptCutter(document, given_mentions(document, self.featurizer), self.featurizer)
        return [(story, document) for story in cutter.stories()]

    def collate(self, stage: Stage, examples: Sequence[_DocumentExample]) -> dict[str, Tensor]:
        inputs = as_tensors(collate_excerpts([story for story, _ in examples], self.featurizer))
        labels = []
        known = []
        for story, document in examples:
            own = {entity: index for index, entity in enumerate(story.entities)}
            table = torch.zeros(len(own), len(own), len(self.rows), dtype=torch.bool)  # [heads, tails, relations]
            for head, tail, relation, _ in document.facts:
                if head in own and tail in own:
                    table[own[head], own[tail], self.rows[relation]] = True
            is_known = torch.ones(len(own), len(own), dtype=torch.bool)
            for first, second in document.unlabelled:
                if first in own and second in own:
                    is_known[own[first], own[second]] = is_known[own[second], own[first]] = False
            is_pair = ~torch.eye(len(own), dtype=torch.bool)
            labels.append(table[is_pair])
            known.append(is_known[is_pair])
        by_pair = {"pairs": inputs["pairs"], "distances": inputs["distances"], "labels": torch.cat(labels)}
        return inputs | {name: column[torch.cat(known)] for name, column in by_pair.items()}

    def tune(self, model: EricaForDocumentRelationExtraction) -> None:
        self._tune_on(model, [self._predict(model, corpus) for corpus in self.splits.dev])

    def _tune_on(self, model: EricaForDocumentRelationExtraction, predictions: list[list[_Relations]]) -> None:
        gold = _gold([document for corpus in self.splits.dev for document in corpus.documents])
        found = _found([relations for corpus in predictions for relations in corpus])
        threshold = best_threshold([(score, fact in gold) for fact, score in found], len(gold))
        # Just below the rounded score, so that the exact one passes too.
        model.config.relation_threshold = 0.5 if threshold is None else round(threshold - 5e-5, 5)

    def _limits(self, config: EricaConfig) -> list[str]:
        return [
            f"It knows {config.num_labels} relations, and relates only entities that one story of a text mentions.",
            "A relation's score is the model's own probability, and is not calibrated.",
        ]


def _gold(documents: Sequence[RelationDocument]) -> set[_PlacedFact]:
    return {(index, fact.head, fact.tail, fact.relation) for index, each in enumerate(documents) for fact in each.facts}


def _found(predictions: Sequence[_Relations]) -> Iterator[tuple[_PlacedFact, float]]:
    for index, relations in enumerate(predictions):
        for each in relations:
            yield (index, each["head"], each["tail"], each["relation"]), each["score"]


def _by_names(document: RelationDocument, head: int, tail: int, relation: str) -> set[tuple[str, str, str]]:
    return {(first, second, relation) for first in document.names(head) for second in document.names(tail)}


class SentenceRelationTask(_ExtractionTask[EricaForRelationClassification, list[str], _SentenceExample]):
    """Each fact is an example, so having no relation must be a relation too."""

    model_class = EricaForRelationClassification
    conditions = "given head and tail"

    @classmethod
    def predict(
        cls,
        model: EricaForRelationClassification,
        tokenizer: PreTrainedTokenizerBase,
        records: Sequence[RelationDocument],
    ) -> list[list[str]]:
        featurizer = EntityFeaturizer(tokenizer, model.config)
        passages = [_marked(document, fact, featurizer) for document in records for fact in document.facts]
        rows = []
        for batch in in_batches(passages):
            rows += run_model(model, as_tensors(featurizer.collate(batch)))["logits"].argmax(1).tolist()
        relations = (labels_by_row(model.config)[row] for row in rows)
        return [[next(relations) for _ in document.facts] for document in records]

    @classmethod
    def score(
        cls,
        config: EricaConfig,
        records: Sequence[RelationDocument],
        predictions: Sequence[list[str]],
        train: Sequence[RelationDocument],
    ) -> dict[str, float]:
        gold = [fact.relation for document in records for fact in document.facts]
        return classification_f1(gold, [relation for relations in predictions for relation in relations])

    def _encode(self, document: RelationDocument) -> list[_SentenceExample]:
        return [(_marked(document, fact, self.featurizer), self.rows[fact.relation]) for fact in document.facts]

    def collate(self, stage: Stage, examples: Sequence[_SentenceExample]) -> dict[str, Tensor]:
        passages, rows = zip(*examples, strict=True)
        return as_tensors(self.featurizer.collate(passages)) | {"labels": torch.tensor(rows)}


def _marked(document: RelationDocument, fact: Fact, featurizer: EntityFeaturizer) -> PassageWithMentions:
    head = document.clusters[fact.head][0]
    tail = document.clusters[fact.tail][0]
    return featurizer.with_entities(*with_markers(document.text, head, tail))
