"""Trains question answering: by choosing among candidates, and by finding a span."""

from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from statistics import fmean

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import PreTrainedTokenizerBase

from ....configuration.erica import EricaConfig
from ....modeling.erica.questions import EricaForMultipleChoice, EricaForQuestionAnswering
from ....pipelines.features.passages import EntityFeaturizer, Passage
from ....pipelines.runtimes.tensors import as_tensors
from ....pipelines.text.spans import Span
from ...corpora.choices import ChoiceQuestion, read_choices
from ...corpora.corpus import Record
from ...corpora.questions import Question, read_question_split
from ...metrics.answers import score_answers
from ...recipe import COREFERENCE_FIELDS, Stage
from .base import EricaTask, Model, Prediction, in_batches, run_model

_MAX_ANSWER_TOKENS = 30


class _QuestionTask(EricaTask[Model, Record, Prediction, Record]):
    """Each question is an example as it stands."""

    def _prepare(self, model: Model) -> None:
        self.encoded = self._encode_each(lambda question: [question])

    def _limits(self, config: EricaConfig) -> list[str]:
        return [f"Training and scoring read the first {config.max_question_tokens} tokens of a question."]


class MultipleChoiceTask(_QuestionTask[EricaForMultipleChoice, ChoiceQuestion, int | None]):
    model_class = EricaForMultipleChoice
    conditions = "given candidates"
    read = staticmethod(read_choices)

    @classmethod
    def predict(
        cls, model: EricaForMultipleChoice, tokenizer: PreTrainedTokenizerBase, records: Sequence[ChoiceQuestion]
    ) -> list[int | None]:
        """None where the supports name no candidate."""
        featurizer = EntityFeaturizer(tokenizer, model.config)
        best = (run_model(model, _collate_choices([question], featurizer))["logits"][0].max(0) for question in records)
        return [int(choice) if logit > -torch.inf else None for logit, choice in best]

    @classmethod
    def score(
        cls,
        config: EricaConfig,
        records: Sequence[ChoiceQuestion],
        predictions: Sequence[int | None],
        train: Sequence[ChoiceQuestion],
    ) -> dict[str, float]:
        return {
            "accuracy": fmean(each.answer == choice for each, choice in zip(records, predictions, strict=True)),
            "accuracy of the most frequent candidate": fmean(each.answer == each.most_frequent() for each in records),
        }

    def collate(self, stage: Stage, examples: Sequence[ChoiceQuestion]) -> dict[str, Tensor]:
        labels = torch.tensor([question.answer for question in examples])
        return _collate_choices(examples, self.featurizer) | {"labels": labels}


def _collate_choices(questions: Sequence[ChoiceQuestion], featurizer: EntityFeaturizer) -> dict[str, Tensor]:
    passages = []
    candidates = []
    first = 0  # the number of a question's first candidate
    for question in questions:
        for support in question.supports:
            passage = featurizer.passage(support, question.query)
            mentions = passage.mentions(question.occurrences(support), every_window=True)
            passages.append((passage, mentions + np.array([0, 0, 0, first])))
        candidates.append(torch.arange(len(question.candidates)) + first)
        first += len(question.candidates)
    inputs = as_tensors(featurizer.collate(passages, same_entities=True))
    return inputs | {"candidates": pad_sequence(candidates, batch_first=True, padding_value=-1)}


class ExtractiveTask(_QuestionTask[EricaForQuestionAnswering, Question, str]):
    """A question's answers are alternatives. Training takes the first."""

    model_class = EricaForQuestionAnswering
    conditions = "given passage"
    read = staticmethod(read_question_split)
    unused_fields = COREFERENCE_FIELDS - {"piece_tokens"}
    text_of = attrgetter("passage")

    @classmethod
    def predict(
        cls, model: EricaForQuestionAnswering, tokenizer: PreTrainedTokenizerBase, records: Sequence[Question]
    ) -> list[str]:
        featurizer = EntityFeaturizer(tokenizer, model.config)
        answers = []
        for questions in in_batches(records):
            passages, inputs = _collate_questions(questions, featurizer)
            output = run_model(model, inputs)
            counts = [len(passage.windows) for passage in passages]
            logits = zip(output["start_logits"].split(counts), output["end_logits"].split(counts), strict=True)
            for question, passage, (starts, ends) in zip(questions, passages, logits, strict=True):
                start, end = best_span(passage, starts, ends)
                answers.append(question.passage[start:end])
        return answers

    @classmethod
    def score(
        cls, config: EricaConfig, records: Sequence[Question], predictions: Sequence[str], train: Sequence[Question]
    ) -> dict[str, float]:
        gold = [[question.passage[start:end] for start, end in question.answers] for question in records]
        return score_answers(gold, predictions)

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Question]:
        questions = super().examples(stage, random)[: stage.max_examples]
        if stage.piece_tokens is None:
            return questions
        return [around_answer(each, self.featurizer, stage.piece_tokens, random) for each in questions]

    def collate(self, stage: Stage, examples: Sequence[Question]) -> dict[str, Tensor]:
        passages, inputs = _collate_questions(examples, self.featurizer)
        positions = []
        for question, passage in zip(examples, passages, strict=True):
            places = {window: ends for span in question.answers[:1] for window, *ends in passage.places(span)}
            positions += [places.get(window, [0, 0]) for window in range(len(passage.windows))]
        starts, ends = torch.tensor(positions).T
        return inputs | {"start_positions": starts, "end_positions": ends}


def around_answer(question: Question, featurizer: EntityFeaturizer, size: int, random: np.random.Generator) -> Question:
    """With its passage cut to about `size` tokens, among which the first answer lies anywhere."""
    passage = featurizer.passage(question.passage)
    answer = passage.tokens_of(question.answers[0]) if question.answers else range(0)
    if len(passage.ids) <= size or not 0 < len(answer) <= size // 2:
        return question
    # An answer's clues lie beside it, so a quarter of the spare tokens stay on each side.
    spare = size - len(answer)
    first = answer.start - int(random.integers(spare // 4, spare - spare // 4 + 1))
    first = min(max(first, 0), len(passage.ids) - size)
    start, end = question.answers[0]
    left = min(start, passage.offsets[first][0])
    right = max(end, passage.offsets[first + size - 1][1])
    return replace(question, passage=question.passage[left:right], answers=[(start - left, end - left)])


def _collate_questions(
    questions: Sequence[Question], featurizer: EntityFeaturizer
) -> tuple[list[Passage], dict[str, Tensor]]:
    passages = [featurizer.with_entities(question.passage, [], question.text) for question in questions]
    inputs = as_tensors(featurizer.collate(passages))
    del inputs["mentions"]
    return [passage for passage, _ in passages], inputs


def best_span(passage: Passage, starts: Tensor, ends: Tensor) -> Span:
    """In characters, from logits [windows, length]."""
    best = -torch.inf
    span = (0, 0)
    for window, start, end in zip(passage.windows, starts, ends, strict=True):
        if window:
            text = slice(len(passage.opening), len(passage.opening) + len(window))
            scores = start[text, None] + end[text]  # [first token, last token]
            allowed = torch.ones_like(scores, dtype=torch.bool).triu().tril(_MAX_ANSWER_TOKENS - 1)
            score, place = scores.masked_fill(~allowed, -torch.inf).flatten().max(0)
            if float(score) > best:
                first, last = divmod(int(place), len(window))
                best = float(score)
                span = (passage.offsets[window[first]][0], passage.offsets[window[last]][1])
    return span
