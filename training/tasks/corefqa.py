"""Trains `CorefQAModel`. A stage teaches it to answer questions, to propose mentions, or to propose and link."""

from collections.abc import Sequence
from functools import partial
from itertools import cycle
from statistics import fmean
from typing import Any, NamedTuple, cast

import numpy as np
import torch

from ...configuration.errors import AnaphorError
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
from ..warm_start import first_pass_settings
from .base import describe_texts, map_across_processes
from .pieces import Bundle, Piece
from .questions import QuestionSet, answer_f1, collate_questions
from .span import TaggersTask
from .thresholds import set_best_value

_ANSWER_WEIGHTS = [0.5, 0.25, 0.75]  # the default first, as it wins a tie
_ANSWER_WEIGHT_LIMITS = (0, 1.5)


class _Asked(NamedTuple):
    question: Question
    rehearsed: Bundle[Piece] | None = None  # for a first pass, which would forget coreference meanwhile


class CorefQATask(TaggersTask[CorefQAModel, _Asked | Bundle[Piece]]):
    featurizer: QueryFeaturizer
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

    def build_model(self) -> CorefQAModel:
        model = super().build_model()
        if self.recipe.tagger_words and not model.config.first_pass:
            raise AnaphorError("`tagger_words` needs a span model, or CorefQA with `first_pass`")
        return model

    def _settings(self) -> dict[str, Any]:
        settings = super()._settings()
        if settings.get("first_pass") and self.recipe.warm_start:
            return first_pass_settings(self.recipe.warm_start) | settings
        return settings

    def examples(self, stage: Stage, random: np.random.Generator) -> Sequence[_Asked | Bundle[Piece]]:
        if not stage.questions:
            return self.bundles(stage, random)
        examples = list(map(_Asked, self.questions[stage.questions].examples(random)))
        if self.featurizer.for_first_pass:  # one bundle in each batch
            for index, bundle in zip(range(0, len(examples), stage.batch_size), cycle(self.bundles(stage, random))):
                examples[index] = examples[index]._replace(rehearsed=bundle)
        return examples

    def collate(self, stage: Stage, examples: Sequence[_Asked | Bundle[Piece]]) -> dict[str, object]:
        if not stage.questions:
            return self._collate_labelled(stage, cast(Sequence[Bundle[Piece]], examples))
        asked = cast(Sequence[_Asked], examples)
        inputs = collate_questions([each.question for each in asked], self.featurizer)
        if bundles := [each.rehearsed for each in asked if each.rehearsed]:
            return inputs | {"passages": inputs["batch"]} | self._collate_labelled(stage, bundles)
        return inputs

    def _collate_labelled(self, stage: Stage, bundles: Sequence[Bundle[Piece]]) -> dict[str, object]:
        return self.collate_bundles(stage, bundles) | {"sampled_queries": stage.sampled_queries}

    def tune(self, model: CorefQAModel) -> None:
        if model.config.first_pass and model.config.asks:
            set_weight = partial(setattr, model.config, "answer_weight")
            score = partial(self._score, model)
            set_best_value(set_weight, _ANSWER_WEIGHTS, score, self.data.dev, _ANSWER_WEIGHT_LIMITS)
        super().tune(model)

    def validate(self, model: CorefQAModel, stage: Stage) -> list[Score]:
        model.eval()
        if stage.questions:
            held_out = self.questions[stage.questions].held_out
            values = map_across_processes(
                held_out.documents, lambda own: [answer_f1(model, each, self.featurizer) for each in own]
            )
            return [Score(held_out.name, held_out.split, "sets of words", "answer F1", fmean(values))]
        corpora = [corpus for corpus in self.data.tune if corpus.marks_all_mentions]
        if stage.sampled_queries == 0 and corpora and not model.config.first_pass:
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
        if config.first_pass:
            return (
                f"A first pass reads {config.window_size} tokens at a time. For each 1,000 words, at most "
                f"{1000 * config.queries_per_word:.0f} doubtful mentions are then asked about, each with a pass of the "
                f"encoder. A text of over {config.words_per_part:,} words is read in parts."
            )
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
