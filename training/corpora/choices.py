"""Multiple-choice questions: in WikiHop's form, or built from the facts of Re-DocRED."""

import math
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.json_lines import read_records
from ...pipelines.text.spans import Span
from .relation_records import RelationDocument
from .relations import read_relations

BUILT_QUESTIONS = "redocred-questions"
_QUESTIONS_PER_DOCUMENT = 4


@dataclass(frozen=True)
class ChoiceQuestion:
    query: str  # a relation's name, then its head's
    supports: list[str]
    candidates: list[str]
    answer: int

    @property
    def text(self) -> str:
        return "\n".join(self.supports)

    def occurrences(self, support: str) -> list[list[Span]]:
        """Of each candidate, as whole words and in any case."""
        patterns = (r"\s*".join(map(re.escape, candidate.split())) for candidate in self.candidates)
        return [[each.span() for each in re.finditer(rf"(?i)(?<!\w){pattern}(?!\w)", support)] for pattern in patterns]

    def most_frequent(self) -> int:
        """The candidate that the supports name most often; of several, the first."""
        by_candidate = zip(*map(self.occurrences, self.supports), strict=True)
        counts = [sum(map(len, found)) for found in by_candidate]
        return counts.index(max(counts))


class _WikiHop(BaseModel):
    query: str = Field(min_length=1)
    supports: list[str] = Field(min_length=1)
    candidates: list[str]
    answer: str


def read_choices(
    source: str, split: str, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[ChoiceQuestion]:
    if source == BUILT_QUESTIONS:
        return [each for document in read_relations("redocred", split, data_dir) for each in questions_about(document)]
    return list(read_records(Path(source).expanduser(), encoding, _question))


def _question(record: object) -> ChoiceQuestion:
    given = _WikiHop.model_validate(record)
    if given.answer not in given.candidates:
        raise AnaphorError(f"the answer {given.answer!r} is not one of the candidates")
    if not all(candidate.strip() for candidate in given.candidates):
        raise AnaphorError("a candidate is blank")
    candidates = list(dict.fromkeys(given.candidates))
    return ChoiceQuestion(given.query.replace("_", " "), given.supports, candidates, candidates.index(given.answer))


def questions_about(document: RelationDocument) -> list[ChoiceQuestion]:
    """For a few facts that have only one right tail. The candidates are the other entities of the tail's type."""
    tails = Counter((fact.head, fact.relation) for fact in document.facts)
    names = [document.names(entity)[0] for entity in range(len(document.clusters))]
    questions = []
    for head, tail, relation, label in document.facts:
        of_type = {name for name, kind in zip(names, document.types, strict=True) if kind == document.types[tail]}
        candidates = sorted(of_type - {names[head]})
        if tails[head, relation] == 1 and len(candidates) > 1 and names[tail] in candidates:
            query = f"{label} {names[head]}"
            questions.append(ChoiceQuestion(query, [document.text], candidates, candidates.index(names[tail])))
    step = math.ceil(len(questions) / _QUESTIONS_PER_DOCUMENT)
    return questions[:: step or 1]
