"""Runs a model that torch holds in ONNX Runtime: all of it if its heads can be traced, and else its encoder."""

from contextlib import suppress
from importlib.util import find_spec

import torch
from torch import nn

from ...modeling.base import AnaphorModel
from .graph_runtime import GraphRuntime
from .graphs.encoder_layers import can_write
from .graphs.graph import Untraceable
from .graphs.span_graphs import SpanGraphs, can_trace
from .interface import Step, StepScores
from .locks import ProcessLock
from .onnx_encoder import OnnxEncoder
from .steps.span import FindMentions, ScoreLinks
from .torch_runtime import TorchRuntime

_SAMPLES_PER_TENSOR = 8


class OnnxRuntime(TorchRuntime):
    title = "ONNX Runtime"

    def __init__(self, model: AnaphorModel) -> None:
        super().__init__(model)
        self._lock = ProcessLock()
        self._encoder: OnnxEncoder | None = None
        self._built_from: list[list[float]] = []
        self._whole: GraphRuntime | None = None
        self._traced_from: object = None

    @staticmethod
    def obstacle(model: AnaphorModel) -> str | None:
        if not (find_spec("onnx") and find_spec("onnxruntime")):
            return "it is not installed: pip install onnx onnxruntime"
        if model.device.type != "cpu" or model.dtype != torch.float32:
            return f"it takes a float32 model on the CPU, and this one is {model.dtype} on {model.device}"
        if not can_write(model.encoder):
            return "it takes a BERT or RoBERTa encoder, with any adapter merged"
        return None

    @property
    def overlaps(self) -> bool:
        return torch.get_num_threads() > 1 and can_trace(self.model)

    def run(self, step: Step[StepScores]) -> StepScores:
        if type(step) in (FindMentions, ScoreLinks) and can_trace(self.model):
            # Links are scored by the graphs that found their mentions, which spares a look at the weights.
            whole = self._whole if self._whole and not step.takes_encoder else self.whole()
            with suppress(Untraceable):
                return whole.run(step)
        return super().run(step)

    def whole(self) -> GraphRuntime:
        """Of a span model. It is made again if the weights or the settings have changed."""
        settings = [
            repr(each) for each in vars(self.model.config).values() if isinstance(each, float | int | str | list)
        ]
        state = (settings, _sample_of_weights(self.model))
        with self._lock:
            if self._whole is None or state != self._traced_from:
                self._whole = GraphRuntime(SpanGraphs(self.model), torch.get_num_threads)  # type: ignore[arg-type]
                self._traced_from = state
            return self._whole

    def encoder(self) -> OnnxEncoder:
        """It is built on first use, and again if the model's weights have changed."""
        weights = _sample_of_weights(self.model.encoder)
        with self._lock:
            if self._encoder is None or weights != self._built_from:
                self._encoder = OnnxEncoder(self.model.encoder)
                self._built_from = weights
            return self._encoder


def _sample_of_weights(module: nn.Module) -> list[list[float]]:
    """A checksum of all would take longer than a short text does, and a step of training changes these too."""
    tensors = (parameter.detach().flatten() for parameter in module.parameters())
    return [tensor[:: len(tensor) // _SAMPLES_PER_TENSOR + 1].tolist() for tensor in tensors]
