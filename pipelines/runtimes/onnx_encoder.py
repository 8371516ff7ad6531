"""Runs a model's encoder in ONNX Runtime, in int8."""

from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from types import ModuleType

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput

from .onnx_graph import INPUT, write_graph
from .telemetry import is_telemetry_wanted


def _import_runtime() -> ModuleType:
    runtime = import_module("onnxruntime")
    if not is_telemetry_wanted():
        runtime.disable_telemetry_events()  # all that can be done if it was imported before this module
    return runtime


class OnnxEncoder(nn.Module):
    """Each window runs alone, on one thread. That beats sharing out its products, and no batch changes its rounding."""

    skips_padding = True

    def __init__(self, encoder: PreTrainedModel) -> None:
        super().__init__()
        self.config = encoder.config
        self.embeddings = encoder.get_submodule("embeddings")
        runtime = _import_runtime()
        options = runtime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = runtime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is fused already
        options.enable_mem_pattern = False  # or it keeps a plan for each length
        self.session = runtime.InferenceSession(write_graph(encoder), options, ["CPUExecutionProvider"])

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings.get_submodule("word_embeddings")

    @torch.no_grad()
    def forward(
        self, inputs_embeds: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None
    ) -> BaseModelOutput:
        # [windows, length, hidden]; each window's result takes the place of its input.
        states = self.embeddings(inputs_embeds=inputs_embeds, token_type_ids=token_type_ids)

        def encode(window: np.ndarray) -> None:
            window[:] = self.session.run(None, {INPUT: window[None]})[0][0]

        windows = [row[:length] for row, length in zip(states.numpy(), attention_mask.sum(1).tolist(), strict=True)]
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            list(pool.map(encode, windows))
        return BaseModelOutput(last_hidden_state=states)
