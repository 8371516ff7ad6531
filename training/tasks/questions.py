"""Questions as training examples, for a model that tags their answers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch

from ...configuration.errors import AnaphorError
from ...modeling.corefqa.answers import tagged_words
from ...pipelines.features.words import Featurizer
from ...pipelines.runtimes.tensors import as_tensors
from ...pipelines.text.document import Document
from ..corpora.questions import Question
from .overlap import ScoredTexts

_UNANSWERABLE_SHARE = 0.15
_MAX_SCORED = 300


@dataclass(frozen=True)
class QuestionSet:
    train: list[Question]
    held_out: list[Question]  # all have an answer

    @classmethod
    def of(cls, name: str, questions: list[Question], scored: ScoredTexts) -> Self:
        """Holds out every tenth passage, and leaves out those that overlap a text on which the model is scored."""
        passages = [text for text in {each.passage: None for each in questions} if not scored.overlap(text)]
        held_out = set(passages[::-10])
        kept = set(passages) - held_out
        train = [each for each in questions if each.passage in kept]
        answered = [each for each in questions if each.passage in held_out and each.answers]
        if not train or not answered:
            raise AnaphorError(f"{name}: too few passages with answers to train on some and hold others out")
        return cls(train, answered[:: -(-len(answered) // _MAX_SCORED)])

    def examples(self, random: np.random.Generator) -> list[Question]:
        """Most mentions have no answer in most windows, so some questions get a passage that is not theirs."""
        examples = []
        for index, other in zip(random.permutation(len(self.train)), random.permutation(len(self.train)), strict=True):
            question, passage = self.train[index], self.train[other].passage
            is_moved = random.random() < _UNANSWERABLE_SHARE and passage != question.passage
            examples.append(replace(question, passage=passage, answers=[]) if is_moved else question)
        return examples


def collate_questions(questions: Sequence[Question], featurizer: Featurizer) -> dict[str, Any]:
    passages = [Document.from_text(question.passage) for question in questions]
    answers, first = [], 0
    for question, passage in zip(questions, passages, strict=True):
        ranges = map(passage.word_range, question.answers)
        answers += [(first + start, first + end - 1) for start, end in ranges if start < end]
        first += len(passage.words)
    return {
        "batch": as_tensors(featurizer.collate([featurizer.encode(passage) for passage in passages])),
        "questions": as_tensors(
            featurizer.collate([featurizer.encode(Document.from_text(each.text)) for each in questions])
        ),
        "answers": torch.tensor(answers, dtype=torch.long).view(-1, 2),
    }


@torch.no_grad()
def answer_f1(model: Any, question: Question, featurizer: Featurizer) -> float:
    """Between the sets of words in the model's answers and in the right ones."""
    inputs = collate_questions([question], featurizer)
    batch, forms = inputs["batch"].to(model.device), inputs["batch"].forms.tolist()
    tags = model(batch, questions=inputs["questions"].to(model.device)).tags
    found = {forms[word] for word in tagged_words(tags)}
    right = {form for start, end in inputs["answers"].tolist() for form in forms[start : end + 1]}
    return 2 * len(found & right) / (len(found) + len(right))
