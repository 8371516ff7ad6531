"""Runs a model as it is, on its own device and in its own precision."""

from dataclasses import fields

import torch

from ...modeling.base import AnaphorModel
from ...modeling.layers.windows import Encoder
from .interface import Runtime, Step, StepScores
from .tensors import as_arrays, as_tensors


class TorchRuntime(Runtime):
    title = "torch"

    def __init__(self, model: AnaphorModel) -> None:
        self.model = model

    @staticmethod
    def obstacle(model: AnaphorModel) -> str | None:
        return None

    def run(self, step: Step[StepScores]) -> StepScores:
        arguments = as_tensors(vars(step), self.model.device)
        if step.takes_encoder:
            arguments["encoder"] = self.encoder()
        with torch.no_grad():
            outputs = getattr(self.model, step.method)(**arguments)
        return step.gives(**{field.name: as_arrays(outputs[field.name]) for field in fields(step.gives)})

    def encoder(self) -> Encoder:
        return self.model.encoder
