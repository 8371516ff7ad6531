"""The part of training that differs between model families."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Generic, Literal, TypeVar

import numpy as np
from accelerate import PartialState
from accelerate.utils import gather_object
from transformers import PreTrainedTokenizerBase

from ...model_cards.card import Score, TrainingData
from ...modeling.base import AnaphorModel
from ..corpora.corpus import Corpus
from ..grouping import Item
from ..recipe import Recipe, Stage
from .exclusion import Exclusion

Model = TypeVar("Model", bound=AnaphorModel)
Example = TypeVar("Example")  # a batch has `batch_size` of them
Outcome = TypeVar("Outcome")


class Task(ABC, Generic[Model, Example]):
    """Making one reads and checks its data, so that bad data is refused before a model loads."""

    model_class: type[Model]
    exclusion: Exclusion
    tokenizer: PreTrainedTokenizerBase  # set by `build_model`

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        self.recipe = recipe
        self.model_class.config_class.check_settings(recipe.config)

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
    def build_model(self) -> Model:
        """The model to train, in float32."""

    @abstractmethod
    def examples(self, stage: Stage, random: np.random.Generator) -> Sequence[Example]:
        """One epoch's examples, in order. They depend on nothing but the arguments, so a run can resume."""

    @abstractmethod
    def collate(self, stage: Stage, examples: Sequence[Example]) -> Mapping[str, object]:
        """Arguments for which the model returns a loss."""

    @abstractmethod
    def evaluate(self, model: Model, split: Literal["dev", "test"]) -> list[Score]:
        """One score for each corpus. Every process calls it, and gets the same."""

    def validate(self, model: Model, stage: Stage) -> list[Score]:
        """The dev scores that pick a stage's best epoch."""
        return self.evaluate(model, "dev")

    def complete(self, model: Model) -> None:
        """Adds the parts that are fitted over finished weights, before those are stored."""

    def while_scoring(self, model: Model) -> AbstractContextManager[None]:
        """Holds from `tune` to the last score, so that a task can reuse what the model computed."""
        return nullcontext()

    @abstractmethod
    def tune(self, model: Model) -> None:
        """Sets the thresholds in the model's config on dev. Every process calls it."""

    @abstractmethod
    def card_fields(self, model: Model) -> dict[str, Any]:
        """The fields of a `RunReport` that the task knows."""


def map_across_processes(items: Sequence[Item], work: Callable[[Sequence[Item]], Sequence[Outcome]]) -> list[Outcome]:
    """The outcome for each item. Processes share the items out; none is repeated to even their shares."""
    state = PartialState()
    own_positions = range(state.process_index, len(items), state.num_processes)
    outcomes = work([items[position] for position in own_positions])
    by_position = dict(gather_object(list(zip(own_positions, outcomes, strict=True))))
    return [by_position[position] for position in range(len(items))]


def describe_texts(corpus: Corpus) -> TrainingData:
    """A card's row for a corpus whose records may share a text, which counts once."""
    texts = set(corpus.texts)
    words = sum(len(text.split()) for text in texts)
    return TrainingData(corpus.name, corpus.labels, len(texts), words, *corpus.terms)
