"""Questions as training examples, for a model that tags their answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Self

import numpy as np
import torch

from ...configuration.errors import AnaphorError
from ...modeling.corefqa.answers import tagged_words
from ...modeling.corefqa.model import CorefQAModel
from ...pipelines.features.queries import QueryFeaturizer
from ...pipelines.runtimes.tensors import as_tensors
from ...pipelines.text.document import Document
from ..corpora.corpus import Corpus, name_and_terms
from ..corpora.holding_out import every_tenth_text
from ..corpora.questions import QUESTION_CORPORA, Question
from .overlap import ScoredTexts

_UNANSWERABLE_SHARE = 0.15
_MAX_SCORED = 300


@dataclass(frozen=True)
class QuestionSet:
    train: Corpus[Question]
    held_out: Corpus[Question]  # all have an answer

    @classmethod
    def of(cls, source: str, questions: list[Question], scored: ScoredTexts) -> Self:
        """Holds out every tenth passage, and leaves out those that overlap a text on which the model is scored."""
        name, terms = name_and_terms(source, {name: each.download for name, each in QUESTION_CORPORA.items()})
        corpus = Corpus(name, "train", questions, terms=terms, labels="questions", text_of=attrgetter("passage"))
        corpus = corpus.without_texts(scored.overlap)
        too_few = AnaphorError(f"{source}: too few passages with answers to train on some and hold others out")
        if len(set(corpus.texts)) < 2:
            raise too_few
        train, held_out = corpus.hold_out(every_tenth_text)
        answered = [question for question in held_out.documents if question.answers]
        if not answered:
            raise too_few
        step = math.ceil(len(answered) / _MAX_SCORED)
        return cls(train, replace(held_out, documents=answered[::step]))

    def examples(self, random: np.random.Generator) -> list[Question]:
        """Most mentions have no answer in most windows, so some questions get a passage that is not theirs."""
        questions = self.train.documents
        examples = []
        for index, other in zip(random.permutation(len(questions)), random.permutation(len(questions)), strict=True):
            question = questions[index]
            passage = questions[other].passage
            is_moved = random.random() < _UNANSWERABLE_SHARE and passage != question.passage
            examples.append(replace(question, passage=passage, answers=[]) if is_moved else question)
        return examples


def collate_questions(questions: Sequence[Question], featurizer: QueryFeaturizer) -> dict[str, Any]:
    passages = [Document.from_text(question.passage) for question in questions]
    answers = []
    first = 0
    for question, passage in zip(questions, passages, strict=True):
        ranges = map(passage.word_range, question.answers)
        answers += [(first + start, first + end - 1) for start, end in ranges if start < end]
        first += len(passage.words)
    return {
        "batch": as_tensors(featurizer.collate_whole([featurizer.encode(passage) for passage in passages])),
        "questions": as_tensors(
            featurizer.collate_whole([featurizer.encode(Document.from_text(each.text)) for each in questions])
        ),
        "answers": torch.tensor(answers, dtype=torch.long).view(-1, 2),
    }


@torch.no_grad()
def answer_f1(model: CorefQAModel, question: Question, featurizer: QueryFeaturizer) -> float:
    """Between the sets of words in the model's answers and in the right ones."""
    inputs = collate_questions([question], featurizer)
    batch = inputs["batch"].to(model.device)
    forms = batch.forms.tolist()
    tags = model(batch, questions=inputs["questions"].to(model.device)).tags
    found = {forms[word] for word in tagged_words(tags)}
    right = {form for start, end in inputs["answers"].tolist() for form in forms[start : end + 1]}
    return 2 * len(found & right) / (len(found) + len(right))
