"""Runs an encoder's layers in ONNX Runtime, in int8, for heads that run in torch."""

import numpy as np
import torch
from torch import Tensor, nn
from transformers import PreTrainedModel
from transformers.modeling_outputs import BaseModelOutput

from .graphs.encoder_layers import add_layers
from .graphs.graph import Graph
from .sessions import Session, in_threads


class OnnxEncoder(nn.Module):
    """Each window runs alone, on one thread. That beats sharing out its products, and no batch changes its rounding."""

    skips_padding = True

    def __init__(self, encoder: PreTrainedModel) -> None:
        super().__init__()
        self.config = encoder.config
        self.embeddings = encoder.get_submodule("embeddings")
        graph = Graph()
        states = add_layers(graph, graph.input("embeddings", torch.float32), encoder)
        graph.output("states", states, torch.float32)
        self.session = Session(graph.serialized())

    def get_input_embeddings(self) -> nn.Module:
        return self.embeddings.get_submodule("word_embeddings")

    @torch.no_grad()
    def forward(
        self, inputs_embeds: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None
    ) -> BaseModelOutput:
        # [windows, length, hidden]; each window's result takes the place of its input.
        states = self.embeddings(inputs_embeds=inputs_embeds, token_type_ids=token_type_ids)

        def encode(window: np.ndarray) -> None:
            window[:] = self.session.run({"embeddings": window[None]})["states"][0]

        windows = [row[:length] for row, length in zip(states.numpy(), attention_mask.sum(1).tolist(), strict=True)]
        in_threads(encode, windows, torch.get_num_threads())
        return BaseModelOutput(last_hidden_state=states)
