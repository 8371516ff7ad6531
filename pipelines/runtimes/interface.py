"""All that the rest of the package knows of a runtime: arrays go in, and scores come out."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

StepScores = TypeVar("StepScores")


@dataclass(frozen=True)
class Step(Generic[StepScores]):
    """One question to a model. Each family's are in `steps/`.

    A step's fields are the arguments of one method of the model, with NumPy arrays in the place of tensors.
    """

    method: ClassVar[str]
    gives: ClassVar[type]  # the dataclass of its scores, whose fields are named as that method's outputs
    takes_encoder: ClassVar[bool] = False  # whether the method can read with another encoder than the model's own


class Runtime(ABC):
    """Runs the steps of one model. It keeps nothing from step to step, so threads may share it."""

    @property
    def overlaps(self) -> bool:
        """Whether it pays to prepare and decode one text in Python while another's step runs."""
        return False

    @abstractmethod
    def run(self, step: Step[StepScores]) -> StepScores:
        """Scores that are not whole numbers come as float32, whatever the model's precision."""
