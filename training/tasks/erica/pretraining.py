"""Pre-trains ERICA. Its dev score is entity discrimination, whichever objectives are on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean
from typing import Any

import numpy as np
import torch

from ....configuration.errors import AnaphorError
from ....modeling.erica.masked_words import mask_tokens
from ....modeling.erica.pretraining import EricaForPreTraining
from ....pipelines.features.passages import EntityFeaturizer
from ....pipelines.runtimes.tensors import as_tensors
from ...corpora.questions import QUESTION_CORPORA
from ...corpora.relation_records import RelationDocument
from ...distant.graph import graph_of
from ...metrics.relations import NO_RELATION
from ...recipe import DocumentFilter, Recipe, Stage
from ...texts import read_texts
from ..overlap import ScoredPairs
from .base import Corpus, in_batches, run
from .contrasts import Query, draw_contrasts, maskable_tokens, pair_labels, query_labels, read_queries, right_tails
from .relations import RelationTask


class PreTrainingTask(RelationTask):
    model_class = EricaForPreTraining
    conditions = "entity discrimination: one query for each head and relation, any right tail counts"

    @classmethod
    def predict(cls, model: Any, tokenizer: Any, items: Sequence[Any]) -> list[Any]:
        featurizer, found = EntityFeaturizer(tokenizer, model.config), []
        for document in items:
            tails: list[int] = []
            for queries in in_batches(_queries(document)):
                labels = query_labels(queries, len(queries) * len(document.clusters), all_tails=True)
                scores = run(
                    model, as_tensors(featurizer.collate(read_queries(queries, featurizer))) | labels
                ).tail_scores
                tails += (scores.argmax(1) % len(document.clusters)).tolist()
            found.append(tails)
        return found

    @classmethod
    def score(
        cls, config: Any, items: Sequence[Any], predictions: Sequence[Any], train: Sequence[Any]
    ) -> dict[str, float]:
        right = [
            tail in right_tails(*query)
            for document, tails in zip(items, predictions, strict=True)
            for query, tail in zip(_queries(document), tails, strict=True)
        ]
        return {"accuracy": fmean(right or [0])}

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        super().__init__(recipe, data_dir, encoding)
        self.settings = settings = recipe.pretraining

        others = [
            self.corpus(each, "test", data_dir, encoding)
            for each in recipe.exclude
            if each.corpus not in QUESTION_CORPORA
        ]
        scored = [item for corpus in self.corpora["dev"] + self.corpora["test"] + others for item in corpus.items]
        pairs = ScoredPairs(scored)

        def cleaned(corpus: Corpus) -> Corpus:
            documents = (
                pairs.unlabelled_in(
                    replace(each, facts=[fact for fact in each.facts if fact.relation not in NO_RELATION])
                )
                for each in corpus.items
                if each.facts and not self.scored.overlap(each.text)
            )
            return replace(corpus, items=[document for document in documents if document.facts])

        self.corpora["train"] = list(map(cleaned, self.corpora["train"]))
        if not self.train_items:
            raise AnaphorError("no training fact is left without the texts and entity pairs of the scored data")
        labelled = self.train_items
        for source in settings.distant:
            texts = read_texts(source, "train", data_dir, encoding)
            documents = list(map(graph_of(labelled).label, texts))
            self.corpora["train"].append(cleaned(Corpus(texts.name, "train", documents, labels="distant")))

    def build_model(self) -> Any:
        model, settings = super().build_model(), self.settings
        if settings.masked_words and self.tokenizer.mask_token_id is None:
            raise AnaphorError("the tokenizer has no mask token; set pretraining.masked_words=false")
        self.for_entities = self._passing("entity", settings.entity_documents, settings.entity_discrimination)
        self.for_relations = self._passing("relation", settings.relation_documents, settings.relation_discrimination)
        if not self.for_entities and not self.for_relations:
            raise AnaphorError("no document passes pretraining.entity_documents or pretraining.relation_documents")
        used = set(map(id, self.for_entities + self.for_relations))
        self.corpora["train"] = [
            replace(corpus, items=[each for each in corpus.items if id(each) in used])
            for corpus in self.corpora["train"]
        ]
        return model

    def _encode(self, item: RelationDocument) -> list[Any]:
        return [(item, len(self.featurizer.with_entities(item.text, item.clusters)[0].ids))]

    def _passing(self, kind: str, limits: DocumentFilter, is_on: bool) -> list[RelationDocument]:
        """Masked words alone read the same documents, which makes them a fair baseline."""
        documents = [
            each for each, tokens in self.encoded if limits.admits(tokens, len(each.clusters), len(each.facts))
        ]
        if is_on and not documents:
            raise AnaphorError(f"no document passes pretraining.{kind}_documents, which asks for {limits}")
        return documents if is_on or self.settings.masked_words else []

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Any]:
        drawn = draw_contrasts(self.for_entities, self.for_relations, self.settings.group_size, random)
        return list(islice(drawn, stage.max_examples))

    def collate(self, stage: Stage, examples: Sequence[Any]) -> dict[str, Any]:
        settings, featurizer, seed = self.settings, self.featurizer, examples[0].seed
        queries = [example.query for example in examples if example.query]
        documents = list({id(each): each for example in examples for each in example.group}.values())
        passages = read_queries(queries, featurizer) + [
            featurizer.with_entities(each.text, each.clusters) for each in documents
        ]
        inputs = as_tensors(featurizer.collate(passages))
        if settings.entity_discrimination:
            inputs |= query_labels(queries, int(inputs["mentions"][:, 3].max()) + 1)
        if settings.relation_discrimination:
            first = sum(len(document.clusters) for document, _ in queries)
            inputs |= pair_labels(documents, first, self.rows, np.random.default_rng(seed))
        if settings.masked_words:
            vocabulary = self.tokenizer.mask_token_id, len(self.tokenizer)
            inputs["input_ids"], inputs["labels"] = mask_tokens(
                inputs["input_ids"], maskable_tokens(passages, inputs), *vocabulary, torch.Generator().manual_seed(seed)
            )
        return inputs

    def _limits(self, config: Any) -> list[str]:
        objectives = [name.replace("_", " ") for name, value in self.settings if value is True]
        return [f"Its objectives were {', '.join(objectives)}. It needs fine-tuning before it does a task."]


def _queries(document: RelationDocument) -> list[Query]:
    return list({(fact.head, fact.relation): (document, fact) for fact in document.facts}.values())
