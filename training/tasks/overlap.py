"""Keeps the texts on which a model is scored out of training data that has the same sources."""

import re
from collections.abc import Iterable, Iterator

_COPIED_WORDS = 13  # two texts that share so long a run have one source


class ScoredTexts:
    def __init__(self, texts: Iterable[str]) -> None:
        self.runs = {run for text in texts for run in _runs(text)}

    def overlap(self, text: str) -> bool:
        return not self.runs.isdisjoint(_runs(text))


def _runs(text: str) -> Iterator[int]:
    words = re.findall(r"\w+", text.lower())
    return map(hash, zip(*(words[shift:] for shift in range(_COPIED_WORDS)), strict=False))
