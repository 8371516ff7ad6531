"""Runs a model's encoder in ONNX Runtime, in int8."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy
from importlib import import_module
from importlib.util import find_spec
from threading import Lock
from types import ModuleType
from typing import Any

import torch
from torch import Tensor, nn
from transformers.modeling_outputs import BaseModelOutput

from .onnx_graph import INPUT, can_write, write_graph
from .telemetry import is_telemetry_wanted


def _import_runtime() -> ModuleType:
    runtime = import_module("onnxruntime")
    if not is_telemetry_wanted():
        runtime.disable_telemetry_events()  # all that can be done if it was imported before this module
    return runtime


class OnnxEncoder(nn.Module):
    """Each window runs alone, on one thread. That beats sharing out its products, and no batch changes its rounding."""

    skips_padding = True

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.config, self.embeddings = encoder.config, encoder.embeddings
        runtime = _import_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is fused already
        options.enable_mem_pattern = False  # or it keeps a plan for each length
        self.session = runtime.InferenceSession(write_graph(encoder), options, ["CPUExecutionProvider"])

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings.word_embeddings

    @torch.no_grad()
    def forward(self, inputs_embeds: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Any:
        # [windows, length, hidden]; each window's result takes the place of its input.
        states = self.embeddings(inputs_embeds=inputs_embeds, token_type_ids=token_type_ids)

        def encode(window: Any) -> None:
            window[:] = self.session.run(None, {INPUT: window[None]})[0][0]

        windows = [row[:length] for row, length in zip(states.numpy(), attention_mask.sum(1).tolist(), strict=True)]
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(encode, windows))
        return BaseModelOutput(last_hidden_state=states)


class OnnxTwin:
    """Gives a model that shares all with another but its encoder, which is built again if the weights change."""

    def __init__(self) -> None:
        self._lock, self._weights = Lock(), list[list[float]]()
        self._encoder: OnnxEncoder | None = None

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return type(self), ()  # a session cannot be pickled

    def of(self, model: Any) -> Any:
        model = getattr(model, "_orig_mod", model)  # `torch.compile` gives a wrapper, which has no encoder to swap
        # A checksum of all would take longer than a short text does, and a step of training changes these too.
        weights = [each.detach().flatten()[:: each.numel() // 8 + 1].tolist() for each in model.encoder.parameters()]
        with self._lock:
            if weights != self._weights:
                self._encoder, self._weights = OnnxEncoder(model.encoder), weights
        twin = copy(model)
        twin._modules = model._modules | {"encoder": self._encoder}
        return twin


def onnx_obstacle(model: Any) -> str | None:
    """Why a model cannot run in ONNX Runtime, if it cannot."""
    if not (find_spec("onnx") and find_spec("onnxruntime")):
        return "it is not installed: pip install onnx onnxruntime"
    if model.device.type != "cpu" or model.dtype != torch.float32:
        return f"it takes a float32 model on the CPU, and this one is {model.dtype} on {model.device}"
    if not can_write(model.encoder):
        return "it takes a BERT or RoBERTa encoder, with any adapter merged"
    return None
