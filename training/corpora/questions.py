"""Extractive questions in SQuAD's JSON form, which Quoref shares."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from ...configuration.errors import AnaphorError
from ...pipelines.segmentation import Span
from .files import DEFAULT_ENCODING, error_at, read_text
from .named import find_files


class NamedQuestions(NamedTuple):
    pattern: str  # of its files, in the folder of its name
    address: str
    licence: str
    authors: str


QUESTION_CORPORA = {
    "squad": NamedQuestions(
        "train-v*.json", "https://rajpurkar.github.io/SQuAD-explorer", "CC BY-SA 4.0", "Rajpurkar et al. 2016"
    ),
    "quoref": NamedQuestions("quoref-*-v*.json", "https://allenai.org/data/quoref", "CC BY 4.0", "Dasigi et al. 2019"),
}


@dataclass(frozen=True)
class Question:
    passage: str
    text: str
    answers: list[Span]  # in the passage; all are to be found, and there may be none


class _Answer(BaseModel):
    text: str
    answer_start: int


class _Question(BaseModel):
    question: str
    answers: list[_Answer]


class _Paragraph(BaseModel):
    context: str
    qas: list[_Question]


class _Article(BaseModel):
    paragraphs: list[_Paragraph]


class _File(BaseModel):
    data: list[_Article]


def read_questions(source: str, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING) -> list[Question]:
    """`source` is "squad", "quoref" or a file."""
    named = QUESTION_CORPORA.get(source)
    paths = find_files(data_dir, source, named.pattern, named.address) if named else [Path(source).expanduser()]
    return [
        _question(paragraph.context, asked, path)
        for path in paths
        for article in _parse(path, encoding).data
        for paragraph in article.paragraphs
        for asked in paragraph.qas
    ]


def _parse(path: Path, encoding: str) -> _File:
    try:
        return _File.model_validate(json.loads(read_text(path, encoding)))
    except json.JSONDecodeError as error:
        raise error_at(path, error.lineno, f"not valid JSON: {error.msg}") from None
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "the top"
        raise AnaphorError(f"{path}: not in SQuAD's form at {place}: {first['msg']}") from None


def _question(passage: str, asked: _Question, path: Path) -> Question:
    if not asked.question.strip() or not passage.strip():
        raise AnaphorError(f"{path}: the question {asked.question!r} is blank, or its passage is")
    answers = []
    for answer in asked.answers:
        start = answer.answer_start
        if start < 0 or not passage.startswith(answer.text, start):  # as for one in fifty of Quoref's
            starts = [found.start() for found in re.finditer(re.escape(answer.text), passage)]
            if not starts:
                raise AnaphorError(f"{path}: the answer {answer.text!r} to {asked.question!r} is not in its passage")
            start = min(starts, key=lambda start: abs(start - answer.answer_start))
        answers.append((start, start + len(answer.text)))
    return Question(passage, asked.question, answers)
