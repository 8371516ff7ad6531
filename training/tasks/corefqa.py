"""Trains `CorefQAModel`. A stage teaches it to answer questions, to propose mentions, or to propose and link."""

from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from statistics import fmean
from typing import Any

import numpy as np
import torch

from ...model_cards.card import Score, TrainingData
from ...modeling.corefqa.model import CorefQAModel
from ...pipelines.features.queries import QueryFeaturizer
from ...pipelines.runtimes.tensors import as_tensors
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from ..corpora.questions import QUESTION_CORPORA, read_questions
from ..evaluation import LabelledCorpus, public_name
from ..recipe import Recipe, Stage
from .base import shared_out
from .entities import EntityTask
from .questions import QuestionSet, answer_f1, collate_questions


class CorefQATask(EntityTask):
    model_class = CorefQAModel
    featurizer_class = QueryFeaturizer

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        super().__init__(recipe, data_dir, encoding)
        self.questions = {
            source: QuestionSet.of(source, read_questions(source, data_dir, encoding), self.data.scored)
            for source in dict.fromkeys(stage.questions for stage in recipe.plan() if stage.questions)
        }

    def data_digest(self) -> str:
        digest = sha256(super().data_digest().encode())
        for questions in self.questions.values():
            for question in questions.train:
                digest.update(ascii(question).encode())
        return digest.hexdigest()

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Any]:
        return self.questions[stage.questions].examples(random) if stage.questions else super().examples(stage, random)

    def collate(self, stage: Stage, examples: Sequence[Any]) -> dict[str, Any]:
        if stage.questions:
            return collate_questions(examples, self.featurizer)
        return super().collate(stage, examples) | {"sampled_queries": stage.sampled_queries}

    def validate(self, model: Any, stage: Stage) -> list[Score]:
        model.eval()
        if stage.questions:
            held_out = self.questions[stage.questions].held_out
            values = shared_out(held_out, lambda own: [answer_f1(model, each, self.featurizer) for each in own])
            return [Score(_name(stage.questions), "held-out", "sets of words", "answer F1", fmean(values))]
        corpora = [corpus for corpus in self.data.tune if corpus.marks_all_mentions]
        if stage.sampled_queries == 0 and corpora:
            return [self._mention_score(model, corpus) for corpus in corpora]
        return super().validate(model, stage)

    def card_fields(self, model: Any) -> dict[str, Any]:
        fields = super().card_fields(model)
        for stage in fields["stages"]:
            stage["questions"] = stage["questions"] and _name(stage["questions"])
        for source, questions in self.questions.items():
            passages = {question.passage for question in questions.train}
            named = QUESTION_CORPORA.get(source)
            terms = named.download.terms if named else ("", "")
            words = sum(len(passage.split()) for passage in passages)
            fields["data"].append(TrainingData(_name(source), "questions", len(passages), words, *terms))
        return fields

    def _reach(self, config: Any) -> str:
        windows = config.max_query_windows or "all"
        return (
            f"The encoder runs once for each mention and window of {config.context_size} tokens, so whole documents "
            f"are slow. There a mention reads {windows} windows; a single query reads all."
        )

    def _mention_score(self, model: Any, corpus: LabelledCorpus) -> Score:
        found = shared_out(corpus.documents, partial(self._likely_mentions, model, corpus.scheme))
        scores = corpus.score([[spans] for spans in found])
        return Score(corpus.name, corpus.split, f"scheme {corpus.scheme}", "mention F1", scores["mentions"]["f1"])

    @torch.no_grad()
    def _likely_mentions(self, model: Any, scheme: str | None, documents: Sequence[Document]) -> list[list[Span]]:
        found: list[list[Span]] = [[] for _ in documents]
        for document, spans in zip(documents, found, strict=True):
            if document.words:
                batch = as_tensors(self.featurizer.collate([self.featurizer.encode(document)]), model.device)
                output = model(batch, scheme, queries=batch.input_ids.new_zeros(0, 2))
                likely = output.mention_spans[output.mention_probabilities > 0.5].tolist()
                spans += [document.character_span((start, end + 1)) for start, end in likely]
        return found


def _name(source: str) -> str:
    return source if source in QUESTION_CORPORA else public_name(source)
