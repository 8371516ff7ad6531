"""The part of training that differs between model families."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ...model_cards.card import Score
from ..recipe import Stage


class Task(ABC):
    """Making one reads and checks its data, so that bad data is refused before a model loads."""

    tokenizer: Any  # set by `build_model`

    @abstractmethod
    def data_digest(self) -> str:
        """Equal for two tasks with the same training and dev data."""

    @abstractmethod
    def build_model(self) -> Any:
        """The model to train, in float32."""

    @abstractmethod
    def examples(self, stage: Stage, random: np.random.Generator) -> Sequence[Any]:
        """One epoch's examples, in order. They depend on nothing but the arguments, so a run can resume."""

    @abstractmethod
    def collate(self, examples: Sequence[Any]) -> dict[str, Any]:
        """Arguments for which the model returns a loss."""

    @abstractmethod
    def evaluate(self, model: Any, split: Literal["dev", "test"]) -> list[Score]:
        """One score for each corpus. Every process calls it, and gets the same."""

    @abstractmethod
    def tune(self, model: Any) -> None:
        """Sets the thresholds in the model's config on dev. Every process calls it."""

    @abstractmethod
    def card_fields(self, model: Any) -> dict[str, Any]:
        """The fields of a `RunReport` that the task knows."""
