"""Writes a model card from what a training run measured."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Score:
    corpus: str
    split: str
    conditions: str
    metric: str
    value: float  # 0 to 1


@dataclass(frozen=True)
class TrainingData:
    corpus: str
    scheme: str
    documents: int
    words: int
    licence: str
    credit: str
