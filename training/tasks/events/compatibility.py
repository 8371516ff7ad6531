"""Pairs of triggers labelled by rule, to pre-train on whether their arguments agree (Huang et al. 2019)."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import torch

from ....configuration.events import ROLES
from ....modeling.events.batch import UNKNOWN
from ....pipelines.features.events import EventFeaturizer
from .examples import EventExample

_DATES = {
    "day": re.compile(r"(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"),
    "month": re.compile(r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(\.|uary|ruary|ch|il|e|y|ust|t\w*|\w*ber)?"),
    "year": re.compile(r"((?:19|20)\d\d)"),
}
_MOST_OVERLAP = 0.3  # of a compatible pair's other words


class _Context(NamedTuple):
    document: int
    sentence: int
    stem: int
    dates: dict[str, str]
    names: set[int]
    others: set[int]


def compatible_pairs(examples: Sequence[EventExample]) -> torch.Tensor:
    """[triggers, triggers] as `EventLabels.pairs`. Triggers are related if they share a stem."""
    contexts = [
        _context(number, each, row) for number, each in enumerate(examples) for row in range(len(each.triggers))
    ]
    pairs = torch.full((len(contexts), len(contexts)), UNKNOWN)
    for (earlier, first), (later, second) in combinations(enumerate(contexts), 2):
        if first.stem != second.stem:
            continue
        clash = any(second.dates.get(unit, value) != value for unit, value in first.dates.items())
        overlap = len(first.others & second.others) / max(1, min(len(first.others), len(second.others)))
        if first.document != second.document:
            pairs[later, earlier] = 0 if clash else UNKNOWN
        elif first.sentence != second.sentence and first.names & second.names and overlap < _MOST_OVERLAP and not clash:
            pairs[later, earlier] = 1
    return pairs


def with_clues_hidden(example: EventExample, featurizer: EventFeaturizer) -> EventExample:
    """Triggers and dates made the labels, so the model must not see them."""
    words = example.excerpt.words
    hidden = {word for start, end in example.triggers[:, :2].tolist() for word in range(start, end + 1)}
    hidden |= {word for word, spelling in enumerate(words.spellings) if _date(spelling)}
    words = featurizer.plain.respell(words, dict.fromkeys(hidden, "_"))
    return replace(example, excerpt=replace(example.excerpt, words=words, bag=0 * example.excerpt.bag))


def _date(word: str) -> dict[str, str]:
    return {unit: found[1] for unit, pattern in _DATES.items() if (found := pattern.fullmatch(word))}


def _context(document: int, example: EventExample, trigger: int) -> _Context:
    words = example.excerpt.words
    start = int(example.triggers[trigger, 0])
    sentences = words.columns["sentences"]
    own = [
        words.language.stem_of(words.spellings[at])
        for at in (sentences == sentences[start]).nonzero()[0]
        if at != start
    ]
    dates: dict[str, str] = {}
    for event, entity, role in example.arguments:
        if event == trigger and ROLES[role] == "time":
            first, last, _ = example.entities[entity]
            for word in words.spellings[first : last + 1]:
                dates |= _date(word)
    names = {each.stem for each in own if each.weight > 1}
    others = {each.stem for each in own if 0 < each.weight <= 1}
    return _Context(
        document, int(sentences[start]), words.language.stem_of(words.spellings[start]).stem, dates, names, others
    )
