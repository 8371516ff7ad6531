"""The part of training that differs between model families."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Literal

import numpy as np
from accelerate import PartialState
from accelerate.utils import gather_object

from ...model_cards.card import Score
from ..recipe import Stage
from .exclusion import Exclusion


class Task(ABC):
    """Making one reads and checks its data, so that bad data is refused before a model loads."""

    exclusion: Exclusion
    tokenizer: Any  # set by `build_model`

    @abstractmethod
    def data_digest(self) -> str:
        """Equal for two tasks with the same training and dev data. Stored runs have it as before `drop_excluded`."""

    @abstractmethod
    def drop_excluded(self) -> None:
        """Takes what the recipe excludes out of the training data. It comes before `build_model`."""

    @abstractmethod
    def training_texts(self) -> list[list[str]]:
        """For each training corpus, the texts that teach the model their language."""

    def notes(self) -> list[str]:
        """Lines for the user on what became of the data, once the model is built."""
        return self.exclusion.notes()

    @abstractmethod
    def build_model(self) -> Any:
        """The model to train, in float32."""

    @abstractmethod
    def examples(self, stage: Stage, random: np.random.Generator) -> Sequence[Any]:
        """One epoch's examples, in order. They depend on nothing but the arguments, so a run can resume."""

    @abstractmethod
    def collate(self, stage: Stage, examples: Sequence[Any]) -> dict[str, Any]:
        """Arguments for which the model returns a loss."""

    @abstractmethod
    def evaluate(self, model: Any, split: Literal["dev", "test"]) -> list[Score]:
        """One score for each corpus. Every process calls it, and gets the same."""

    def validate(self, model: Any, stage: Stage) -> list[Score]:
        """The dev scores that pick a stage's best epoch."""
        return self.evaluate(model, "dev")

    def complete(self, model: Any) -> None:  # noqa: B027
        """Adds the parts that are fitted over finished weights, before those are stored."""

    def while_tuning(self, model: Any) -> AbstractContextManager[None]:
        """Holds from `tune` until dev is scored, so that a task can reuse what the model computed."""
        return nullcontext()

    @abstractmethod
    def tune(self, model: Any) -> None:
        """Sets the thresholds in the model's config on dev. Every process calls it."""

    @abstractmethod
    def card_fields(self, model: Any) -> dict[str, Any]:
        """The fields of a `RunReport` that the task knows."""


def shared_out(items: Sequence[Any], work: Callable[[Sequence[Any]], Sequence[Any]]) -> list[Any]:
    """The result for each item. Processes share the items out; none is repeated to even their shares."""
    state = PartialState()
    own = range(state.process_index, len(items), state.num_processes)
    gathered = dict(gather_object(list(zip(own, work([items[index] for index in own]), strict=True))))
    return [gathered[index] for index in range(len(items))]
