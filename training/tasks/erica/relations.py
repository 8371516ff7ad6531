"""Trains relation extraction, from documents and from sentences."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from ....configuration.errors import AnaphorError
from ....modeling.erica.relations import EricaForDocumentRelationExtraction, EricaForRelationClassification
from ....pipelines.features.passages import EntityFeaturizer, with_markers
from ....pipelines.features.relations import MAX_ENTITIES, collate_requests, relation_request
from ....pipelines.relations import RelationExtractionPipeline
from ....pipelines.runtimes.tensors import as_tensors
from ...corpora.relation_records import Fact, RelationDocument
from ...corpora.relations import read_relations
from ...metrics.relations import best_threshold, classification_f1, fact_f1
from ...recipe import Recipe, Stage
from .base import Corpus, EricaTask, in_batches, run

_LOWEST_THRESHOLD = 0.02


class RelationTask(EricaTask):
    read = staticmethod(read_relations)

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        super().__init__(recipe, data_dir, encoding)
        for corpus in self.corpora["train"] + self.corpora["dev"]:
            if not any(document.facts for document in corpus.items):
                raise AnaphorError(f"{corpus.name}: the {corpus.split} data has no relation")
        self.names = dict(sorted((fact.relation, fact.label) for each in self.train_items for fact in each.facts))
        self.rows = {relation: row for row, relation in enumerate(self.names)}


class _ExtractionTask(RelationTask):
    @classmethod
    def check_fit(cls, config: Any, corpus: Corpus) -> None:
        if not any(fact.relation in config.id2label.values() for document in corpus.items for fact in document.facts):
            raise AnaphorError(f"{corpus.name} has none of the model's relations, such as {config.id2label[0]}")

    def _prepare(self, model: Any) -> None:
        model.set_relations(self.names)


class DocumentRelationTask(_ExtractionTask):
    model_class = EricaForDocumentRelationExtraction
    conditions = "given entities"

    @classmethod
    def predict(cls, model: Any, tokenizer: Any, items: Sequence[Any]) -> list[Any]:
        """Goes far below the threshold, so that tuning needs one pass."""
        extract = RelationExtractionPipeline(model, tokenizer, device=model.device)
        lowest = min(_LOWEST_THRESHOLD, model.config.relation_threshold)
        return [result["relations"] for result in extract(list(items), threshold=lowest)]

    @classmethod
    def score(
        cls, config: Any, items: Sequence[Any], predictions: Sequence[Any], train: Sequence[Any]
    ) -> dict[str, float]:
        gold = _gold(items)
        found = {fact for fact, score in _found(predictions) if score >= config.relation_threshold}
        known = {named for document in train for fact in document.facts for named in _by_names(document, *fact[:3])}
        seen = {fact for fact in gold if not known.isdisjoint(_by_names(items[fact[0]], *fact[1:]))}
        return {"F1": fact_f1(gold, found)} | ({"Ign F1": fact_f1(gold, found, seen)} if train else {})

    def _encode(self, item: RelationDocument) -> list[Any]:
        request = relation_request(item, self.featurizer)
        return [(request, item)] if request.passage else []

    def collate(self, stage: Stage, examples: Sequence[Any]) -> dict[str, Any]:
        inputs = as_tensors(collate_requests([request for request, _ in examples], self.featurizer))
        labels, known = [], []
        for _, document in examples:
            table = torch.zeros(len(document.clusters), len(document.clusters), len(self.rows), dtype=torch.bool)
            for head, tail, relation, _ in document.facts:
                table[head, tail, self.rows[relation]] = True
            is_known = torch.ones(table.shape[:2], dtype=torch.bool)
            for first, second in document.unlabelled:
                is_known[first, second] = is_known[second, first] = False
            others = ~torch.eye(len(table), dtype=torch.bool)
            labels.append(table[others])
            known.append(is_known[others])
        by_pair = {"pairs": inputs["pairs"], "distances": inputs["distances"], "labels": torch.cat(labels)}
        return inputs | {name: column[torch.cat(known)] for name, column in by_pair.items()}

    def tune(self, model: Any) -> None:
        self._tune_on(model, [self._predict(model, corpus) for corpus in self.corpora["dev"]])

    def _tune_on(self, model: Any, predictions: list[list[Any]]) -> None:
        gold = _gold([item for corpus in self.corpora["dev"] for item in corpus.items])
        found = _found([relations for corpus in predictions for relations in corpus])
        threshold = best_threshold([(score, fact in gold) for fact, score in found], len(gold))
        # Just below the rounded score, so that the exact one passes too.
        model.config.relation_threshold = 0.5 if threshold is None else round(threshold - 5e-5, 5)

    def _limits(self, config: Any) -> list[str]:
        return [
            f"It knows {config.num_labels} relations, and takes at most {MAX_ENTITIES} entities in a document.",
            "A relation's score is the model's own probability, and is not calibrated.",
        ]


def _gold(documents: Sequence[RelationDocument]) -> set[tuple[int, int, int, str]]:
    return {(index, *fact[:3]) for index, document in enumerate(documents) for fact in document.facts}


def _found(predictions: Sequence[Any]) -> Iterator[tuple[tuple[int, int, int, str], float]]:
    for index, relations in enumerate(predictions):
        yield from (((index, each["head"], each["tail"], each["relation"]), each["score"]) for each in relations)


def _by_names(document: RelationDocument, head: int, tail: int, relation: str) -> set[tuple[str, str, str]]:
    return {(first, second, relation) for first in document.names(head) for second in document.names(tail)}


class SentenceRelationTask(_ExtractionTask):
    """Each fact is an example, so having no relation must be a relation too."""

    model_class = EricaForRelationClassification
    conditions = "given head and tail"

    @classmethod
    def predict(cls, model: Any, tokenizer: Any, items: Sequence[Any]) -> list[Any]:
        featurizer = EntityFeaturizer(tokenizer, model.config)
        passages = [_marked(document, fact, featurizer) for document in items for fact in document.facts]
        rows = (
            row
            for batch in in_batches(passages)
            for row in run(model, as_tensors(featurizer.collate(batch))).logits.argmax(1)
        )
        return [[model.config.id2label[int(next(rows))] for _ in document.facts] for document in items]

    @classmethod
    def score(
        cls, config: Any, items: Sequence[Any], predictions: Sequence[Any], train: Sequence[Any]
    ) -> dict[str, float]:
        gold = [fact.relation for document in items for fact in document.facts]
        return classification_f1(gold, [relation for relations in predictions for relation in relations])

    def _encode(self, item: RelationDocument) -> list[Any]:
        return [(_marked(item, fact, self.featurizer), self.rows[fact.relation]) for fact in item.facts]

    def collate(self, stage: Stage, examples: Sequence[Any]) -> dict[str, Any]:
        passages, rows = zip(*examples, strict=True)
        return as_tensors(self.featurizer.collate(passages)) | {"labels": torch.tensor(rows)}


def _marked(document: RelationDocument, fact: Fact, featurizer: EntityFeaturizer) -> Any:
    head, tail = (document.clusters[entity][0] for entity in fact[:2])
    return featurizer.with_entities(*with_markers(document.text, head, tail))
