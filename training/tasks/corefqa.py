"""Trains `CorefQAModel`. A stage teaches it to answer questions, to propose mentions, or to propose and link."""

from collections.abc import Sequence
from functools import partial
from statistics import fmean
from typing import Any, cast

import numpy as np
import torch

from ...model_cards.card import Score
from ...modeling.corefqa.model import CorefQAModel
from ...pipelines.features.queries import QueryFeaturizer
from ...pipelines.runtimes.tensors import as_tensors
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from ..corpora.questions import Question, read_questions
from ..digest import digest_of
from ..evaluation import LabelledCorpus
from ..recipe import Recipe, Stage
from .base import describe_texts, map_across_processes
from .entities import EntityTask
from .pieces import Bundle, Piece
from .questions import QuestionSet, answer_f1, collate_questions


class CorefQATask(EntityTask[CorefQAModel, Question | Bundle[Piece]]):
    model_class = CorefQAModel
    featurizer_class = QueryFeaturizer

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        super().__init__(recipe, data_dir, encoding)
        self.questions: dict[str, QuestionSet] = {}  # by source
        for source in dict.fromkeys(stage.questions for stage in recipe.plan() if stage.questions):
            self.questions[source] = QuestionSet.of(
                source, read_questions(source, data_dir, encoding), self.data.scored
            )

    def data_digest(self) -> str:
        questions = (question for each in self.questions.values() for question in each.train.documents)
        return digest_of(questions, after=super().data_digest())

    def examples(self, stage: Stage, random: np.random.Generator) -> Sequence[Question | Bundle[Piece]]:
        if stage.questions:
            return self.questions[stage.questions].examples(random)
        return self.bundles(stage, random)

    def collate(self, stage: Stage, examples: Sequence[Question | Bundle[Piece]]) -> dict[str, object]:
        if stage.questions:
            return collate_questions(cast(Sequence[Question], examples), self.featurizer)
        inputs = self.collate_bundles(stage, cast(Sequence[Bundle[Piece]], examples))
        return inputs | {"sampled_queries": stage.sampled_queries}

    def validate(self, model: CorefQAModel, stage: Stage) -> list[Score]:
        model.eval()
        if stage.questions:
            held_out = self.questions[stage.questions].held_out
            values = map_across_processes(
                held_out.documents, lambda own: [answer_f1(model, each, self.featurizer) for each in own]
            )
            return [Score(held_out.name, held_out.split, "sets of words", "answer F1", fmean(values))]
        corpora = [corpus for corpus in self.data.tune if corpus.marks_all_mentions]
        if stage.sampled_queries == 0 and corpora:
            return [self._mention_score(model, corpus) for corpus in corpora]
        return super().validate(model, stage)

    def card_fields(self, model: CorefQAModel) -> dict[str, Any]:
        fields = super().card_fields(model)
        for stage in fields["stages"]:
            if source := stage["questions"]:
                stage["questions"] = self.questions[source].train.name
        fields["data"] += [describe_texts(questions.train) for questions in self.questions.values()]
        return fields

    def _describe_reach(self, model: CorefQAModel) -> str:
        config = model.config
        windows = config.max_query_windows or "all"
        return (
            f"The encoder runs once for each mention and window of {config.context_size} tokens, so whole documents "
            f"are slow. There a mention reads {windows} windows; a single query reads all."
        )

    def _mention_score(self, model: CorefQAModel, corpus: LabelledCorpus) -> Score:
        found = map_across_processes(corpus.documents, partial(self._likely_mentions, model, corpus.scheme))
        scores = corpus.score([[spans] for spans in found])
        return Score(corpus.name, corpus.split, f"scheme {corpus.scheme}", "mention F1", scores["mentions"]["f1"])

    @torch.no_grad()
    def _likely_mentions(
        self, model: CorefQAModel, scheme: str | None, documents: Sequence[Document]
    ) -> list[list[Span]]:
        found: list[list[Span]] = [[] for _ in documents]
        for document, spans in zip(documents, found, strict=True):
            if document.words:
                batch = as_tensors(self.featurizer.collate([self.featurizer.encode(document)]), model.device)
                output = model(batch, scheme, queries=batch.input_ids.new_zeros(0, 2))
                likely = output.mention_spans[output.mention_probabilities > 0.5].tolist()
                spans += [document.character_span((start, end + 1)) for start, end in likely]
        return found
