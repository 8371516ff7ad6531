"""Extractive questions in SQuAD's JSON form, which Quoref shares."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, read_text
from ...pipelines.formats.json_lines import invalid_part
from ...pipelines.text.spans import Span
from .named import Download, find_files
from .splits import required_split


class _Named(NamedTuple):
    pattern: str  # of its files, in the folder of its name
    download: Download


QUESTION_CORPORA = {
    "squad": _Named(
        "train-v*.json", Download("https://rajpurkar.github.io/SQuAD-explorer", "CC BY-SA 4.0", "Rajpurkar et al. 2016")
    ),
    "quoref": _Named(
        "quoref-*-v*.json", Download("https://allenai.org/data/quoref", "CC BY 4.0", "Dasigi et al. 2019")
    ),
    "xquad": _Named(
        "xquad.en.json", Download("https://github.com/google-deepmind/xquad", "CC BY-SA 4.0", "Artetxe et al. 2020")
    ),
}


@dataclass(frozen=True)
class Question:
    passage: str
    text: str
    answers: list[Span]  # in the passage; there may be none
    article: int = field(default=0, repr=False, compare=False)  # its place in the file
    title: str = field(default="", repr=False, compare=False)  # of its article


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
    title: str | None = None
    paragraphs: list[_Paragraph]


class _File(BaseModel):
    data: list[_Article]


def read_questions(source: str, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING) -> list[Question]:
    """`source` is a named corpus or a file."""
    named = QUESTION_CORPORA.get(source)
    paths = (
        find_files(data_dir, source, named.pattern, named.download.address) if named else [Path(source).expanduser()]
    )
    return [
        _question(paragraph.context, asked, path, number, article.title or "")
        for path in paths
        for number, article in enumerate(_parse(path, encoding).data)
        for paragraph in article.paragraphs
        for asked in paragraph.qas
    ]


def read_question_split(
    source: str, split: str, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Question]:
    """XQuAD is a test set. Of the other named corpora, every twentieth article is dev. A file is read whole."""
    if source not in QUESTION_CORPORA:
        return read_questions(source, data_dir, encoding)
    split = required_split(split)
    splits = ["test"] if source == "xquad" else ["train", "dev"]
    if split not in splits:
        raise AnaphorError(f"{source} has no {split} split; it has {', '.join(splits)}")
    questions = read_questions(source, data_dir, encoding)
    if split == "test":
        return questions
    return [each for each in questions if (each.article % 20 == 19) == (split == "dev")]


def _parse(path: Path, encoding: str) -> _File:
    text = read_text(path, encoding)
    try:
        return _File.model_validate(json.loads(text))
    except json.JSONDecodeError as error:
        raise error_at(path, error.lineno, f"not valid JSON: {error.msg}") from None
    except ValidationError as error:
        raise AnaphorError(f"{path}: not in SQuAD's form at {invalid_part(error)}") from None
    except (ValueError, RecursionError) as error:  # a number or a nesting past Python's limits
        raise AnaphorError(f"{path}: not valid JSON: {error}") from None


def _question(passage: str, asked: _Question, path: Path, article: int, title: str) -> Question:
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
    return Question(passage, asked.question, answers, article, title)
