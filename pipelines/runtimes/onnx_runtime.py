"""Runs a model's encoder in ONNX Runtime, and its heads in torch."""

from importlib.util import find_spec
from threading import Lock

import torch
from torch import nn

from ...modeling.base import AnaphorModel
from .onnx_encoder import OnnxEncoder
from .onnx_graph import can_write
from .torch_runtime import TorchRuntime

_SAMPLES_PER_TENSOR = 8


class OnnxRuntime(TorchRuntime):
    title = "ONNX Runtime"

    def __init__(self, model: AnaphorModel) -> None:
        super().__init__(model)
        self._lock = Lock()
        self._encoder: OnnxEncoder | None = None
        self._built_from: list[list[float]] = []

    @staticmethod
    def obstacle(model: AnaphorModel) -> str | None:
        if not (find_spec("onnx") and find_spec("onnxruntime")):
            return "it is not installed: pip install onnx onnxruntime"
        if model.device.type != "cpu" or model.dtype != torch.float32:
            return f"it takes a float32 model on the CPU, and this one is {model.dtype} on {model.device}"
        if not can_write(model.encoder):
            return "it takes a BERT or RoBERTa encoder, with any adapter merged"
        return None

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
