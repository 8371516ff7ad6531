"""Pre-trains ERICA. Its dev score is entity discrimination, whichever objectives are on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean

import numpy as np
import torch
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from ....configuration.erica import EricaConfig
from ....configuration.errors import AnaphorError
from ....modeling.erica.masked_words import mask_tokens
from ....modeling.erica.pretraining import EricaForPreTraining
from ....pipelines.features.passages import EntityFeaturizer
from ....pipelines.runtimes.tensors import as_tensors
from ...corpora.corpus import Corpus
from ...corpora.questions import QUESTION_CORPORA
from ...corpora.relation_records import RelationDocument
from ...distant.graph import graph_of
from ...metrics.relations import NO_RELATION
from ...recipe import DocumentFilter, Recipe, Stage
from ...texts import read_texts
from ..overlap import ScoredPairs
from .base import in_batches, run_model
from .contrasts import (
    Contrast,
    Query,
    draw_contrasts,
    maskable_tokens,
    pair_labels,
    query_labels,
    read_queries,
    right_tails,
)
from .relations import RelationTask


class PreTrainingTask(RelationTask[EricaForPreTraining, list[int], Contrast]):
    model_class = EricaForPreTraining
    conditions = "entity discrimination: one query for each head and relation, any right tail counts"

    @classmethod
    def predict(
        cls, model: EricaForPreTraining, tokenizer: PreTrainedTokenizerBase, records: Sequence[RelationDocument]
    ) -> list[list[int]]:
        """For each document, the tail that each of its queries gets."""
        featurizer = EntityFeaturizer(tokenizer, model.config)
        found = []
        for document in records:
            tails: list[int] = []
            for queries in in_batches(_queries(document)):
                labels = query_labels(queries, len(queries) * len(document.clusters), all_tails=True)
                inputs = as_tensors(featurizer.collate(read_queries(queries, featurizer)))
                scores = run_model(model, inputs | labels)["tail_scores"]
                tails += (scores.argmax(1) % len(document.clusters)).tolist()
            found.append(tails)
        return found

    @classmethod
    def score(
        cls,
        config: EricaConfig,
        records: Sequence[RelationDocument],
        predictions: Sequence[list[int]],
        train: Sequence[RelationDocument],
    ) -> dict[str, float]:
        right = [
            tail in right_tails(*query)
            for document, tails in zip(records, predictions, strict=True)
            for query, tail in zip(_queries(document), tails, strict=True)
        ]
        return {"accuracy": fmean(right or [0])}

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        super().__init__(recipe, data_dir, encoding)
        self.settings = recipe.pretraining
        excluded = [
            self.corpus(source, "test", data_dir, encoding)
            for source in recipe.exclude
            if source.corpus not in QUESTION_CORPORA
        ]
        scored = self.splits.dev + self.splits.test + excluded
        self.scored_pairs = ScoredPairs(document for corpus in scored for document in corpus.documents)
        self.splits.train = list(map(self._without_scored_facts, self.splits.train))
        labelled = self.train_records
        if not labelled:
            raise AnaphorError("no training fact is left without the texts and entity pairs of the scored data")
        for source in self.settings.distant:
            texts = read_texts(source, "train", data_dir, encoding)
            documents = list(map(graph_of(labelled).label, texts))
            distant = Corpus(texts.name, "train", documents, terms=texts.terms, labels="distant")
            self.splits.train.append(self._without_scored_facts(distant))

    def _without_scored_facts(self, corpus: Corpus[RelationDocument]) -> Corpus[RelationDocument]:
        """A document that is left with no fact goes too."""
        documents = []
        for document in corpus.documents:
            if document.facts and not self.scored.overlap(document.text):
                facts = [fact for fact in document.facts if fact.relation not in NO_RELATION]
                documents.append(self.scored_pairs.unlabelled_in(replace(document, facts=facts)))
        return replace(corpus, documents=[document for document in documents if document.facts])

    def _prepare(self, model: EricaForPreTraining) -> None:
        settings = self.settings
        self.token_counts = self._encode_each(self._with_token_count)
        if settings.masked_words and self.tokenizer.mask_token_id is None:
            raise AnaphorError("the tokenizer has no mask token; set pretraining.masked_words=false")
        self.for_entities = self._admitted("entity", settings.entity_documents, settings.entity_discrimination)
        self.for_relations = self._admitted("relation", settings.relation_documents, settings.relation_discrimination)
        if not self.for_entities and not self.for_relations:
            raise AnaphorError("no document passes pretraining.entity_documents or pretraining.relation_documents")
        used = set(map(id, self.for_entities + self.for_relations))
        self.splits.train = [
            replace(corpus, documents=[each for each in corpus.documents if id(each) in used])
            for corpus in self.splits.train
        ]

    def _with_token_count(self, document: RelationDocument) -> list[tuple[RelationDocument, int]]:
        passage, _ = self.featurizer.with_entities(document.text, document.clusters)
        return [(document, len(passage.ids))]

    def _admitted(self, kind: str, limits: DocumentFilter, is_on: bool) -> list[RelationDocument]:
        """Masked words alone read the same documents, which makes them a fair baseline."""
        documents = [
            each for each, tokens in self.token_counts if limits.admits(tokens, len(each.clusters), len(each.facts))
        ]
        if is_on and not documents:
            raise AnaphorError(f"no document passes pretraining.{kind}_documents, which asks for {limits}")
        return documents if is_on or self.settings.masked_words else []

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Contrast]:
        drawn = draw_contrasts(self.for_entities, self.for_relations, self.settings.group_size, random)
        return list(islice(drawn, stage.max_examples))

    def collate(self, stage: Stage, examples: Sequence[Contrast]) -> dict[str, Tensor]:
        settings = self.settings
        featurizer = self.featurizer
        seed = examples[0].seed
        queries = [example.query for example in examples if example.query]
        documents = list({id(each): each for example in examples for each in example.group}.values())
        passages = read_queries(queries, featurizer)
        passages += [featurizer.with_entities(each.text, each.clusters) for each in documents]
        inputs = as_tensors(featurizer.collate(passages))
        if settings.entity_discrimination:
            inputs |= query_labels(queries, int(inputs["mentions"][:, 3].max()) + 1)
        if settings.relation_discrimination:
            first = sum(len(document.clusters) for document, _ in queries)
            inputs |= pair_labels(documents, first, self.rows, np.random.default_rng(seed))
        if settings.masked_words:
            maskable = maskable_tokens(passages, inputs)
            generator = torch.Generator().manual_seed(seed)
            inputs["input_ids"], inputs["labels"] = mask_tokens(
                inputs["input_ids"], maskable, self.tokenizer.mask_token_id, len(self.tokenizer), generator
            )
        return inputs

    def _limits(self, config: EricaConfig) -> list[str]:
        objectives = [name.replace("_", " ") for name, value in self.settings if value is True]
        return [f"Its objectives were {', '.join(objectives)}. It needs fine-tuning before it does a task."]


def _queries(document: RelationDocument) -> list[Query]:
    return list({(fact.head, fact.relation): (document, fact) for fact in document.facts}.values())
