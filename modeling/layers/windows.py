"""Encodes a text of any length as independent windows."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol, cast

import torch
from torch import Tensor, nn
from transformers import PreTrainedConfig
from transformers.modeling_outputs import BaseModelOutput

from ..batch import TOKEN_MARKS, DocumentBatch
from .blocks import rows

Window = tuple[Tensor, Tensor]  # ids [length] and marks [length, marks]
_LENGTH_STEP = 16


class Encoder(Protocol):
    """What a reader asks of an encoder: a model's own, or one that a runtime gives in its place."""

    @property
    def config(self) -> PreTrainedConfig: ...

    def get_input_embeddings(self) -> nn.Module: ...

    def __call__(self, *, inputs_embeds: Tensor, attention_mask: Tensor, **segments: Tensor) -> BaseModelOutput: ...


class WindowCache(Protocol):
    def read(self, windows: list[Window], encode: Callable[[list[Window]], list[Tensor]]) -> list[Tensor]:
        """[length, hidden] for each window. It calls `encode` for those that it does not have."""


class WindowReader(nn.Module):
    """Runs an encoder over windows, adding to its input what a tokenizer drops, such as case."""

    mark_count = TOKEN_MARKS

    def __init__(self, embedding_size: int) -> None:
        super().__init__()
        # Zero at first, so that the encoder starts from the input that it knows.
        self.mark_embeddings = nn.Parameter(torch.zeros(self.mark_count, embedding_size))
        self.cache: WindowCache | None = None  # training gives it one, for as long as the encoder does not change

    def forward(self, encoder: Encoder, batch: DocumentBatch) -> Tensor:
        """[tokens, hidden]"""
        lengths = batch.window_lengths
        windows = list(zip(batch.input_ids.split(lengths), batch.token_marks.split(lengths), strict=True))
        return torch.cat(self.read(encoder, windows))

    def read(self, encoder: Encoder, windows: list[Window]) -> list[Tensor]:
        """[length, hidden] for each window."""
        if self.cache is None:
            return self._encode(encoder, windows)
        return self.cache.read(windows, partial(self._encode, encoder))

    def embed(self, encoder: Encoder, ids: Tensor, marks: Tensor) -> Tensor:
        """The encoder's input [windows, length, embedding]."""
        embeddings = encoder.get_input_embeddings()(ids)
        return embeddings + marks.to(embeddings.dtype) @ self.mark_embeddings

    def _encode(self, encoder: Encoder, windows: list[Window]) -> list[Tensor]:
        lengths = [len(ids) for ids, _ in windows]
        states: dict[int, Tensor] = {}
        for group in passes(lengths, self.mark_embeddings.device, getattr(encoder, "skips_padding", False)):
            length = _padded_length(lengths[group[0]], encoder)
            own_lengths = [lengths[index] for index in group]
            own_ids = torch.cat([windows[index][0] for index in group])
            # One step for all windows, as an accelerator takes as long for a short one as for hundreds.
            is_token = torch.arange(length) < torch.tensor(own_lengths)[:, None]  # [windows, length]
            places = is_token.flatten().nonzero()[:, 0].to(own_ids.device)
            ids = _padded(own_ids, places, is_token.shape)
            marks = _padded(torch.cat([windows[index][1] for index in group]), places, is_token.shape)
            mask = is_token.to(ids)
            embeddings = self.embed(encoder, ids, marks)
            arguments = self._encoder_arguments(encoder, marks)
            hidden = encoder(inputs_embeds=embeddings, attention_mask=mask, **arguments)["last_hidden_state"]
            states.update(zip(group, rows(hidden.flatten(0, 1), places).split(own_lengths), strict=True))
        return [states[index] for index in range(len(windows))]

    def _encoder_arguments(self, encoder: Encoder, marks: Tensor) -> dict[str, Tensor]:
        return {}


def _trains_in_cpu_bfloat16() -> bool:
    return torch.is_grad_enabled() and torch.is_autocast_enabled("cpu")


def _padded_length(longest: int, encoder: Encoder) -> int:
    """In bfloat16, torch compiles a CPU's products anew for each shape, so training keeps to few."""
    if not _trains_in_cpu_bfloat16():
        return longest
    rounded = math.ceil(longest / _LENGTH_STEP) * _LENGTH_STEP
    return int(min(rounded, longest_window(encoder)))


def longest_window(encoder: Encoder) -> float:
    """In tokens. RoBERTa and its kin count positions from after their padding index."""
    unused = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    return getattr(encoder.config, "max_position_embeddings", math.inf) - unused


def _padded(values: Tensor, places: Tensor, shape: torch.Size) -> Tensor:
    """[windows, length, ...], with `values` [tokens, ...] at their `places` and zeros elsewhere."""
    padded = values.new_zeros(shape.numel(), *values.shape[1:])
    padded[places] = values
    return padded.unflatten(0, shape)


def embedding_size_of(encoder: Encoder) -> int:
    """It may be below the hidden size."""
    return cast(nn.Embedding, encoder.get_input_embeddings()).embedding_dim


def normalized_embeddings(encoder: Encoder, ids: Tensor) -> Tensor:
    """[..., embedding] of tokens out of context."""
    return nn.functional.layer_norm(encoder.get_input_embeddings()(ids), [embedding_size_of(encoder)])


def segment_arguments(encoder: Encoder, segments: Tensor) -> dict[str, Tensor]:
    """Tells an encoder which text of a pair each token is from, if it has embeddings for that."""
    return {"token_type_ids": segments} if getattr(encoder.config, "type_vocab_size", 0) > 1 else {}


def passes(lengths: list[int], device: torch.device, skips_padding: bool = False) -> Iterator[list[int]]:
    """Groups of window indices that need little padding, each with its longest first."""
    # Small passes stay in a CPU's cache. On an accelerator, one more pass costs as much as thousands of tokens.
    tokens_per_pass = 2048 if device.type == "cpu" else 32768
    worth_a_pass = 0 if device.type == "cpu" else 6000
    if device.type == "cpu" and _trains_in_cpu_bfloat16():  # each pass writes a gradient for every weight
        worth_a_pass = 100
    if skips_padding:  # a few windows for each thread; larger passes fragment the heap over a long job
        tokens_per_pass = min(1024 * torch.get_num_threads(), 8192)
        worth_a_pass = tokens_per_pass
    group: list[int] = []
    for done, index in enumerate(sorted(range(len(lengths)), key=lambda index: -lengths[index])):
        if group:
            longest = lengths[group[0]]
            spared = (longest - lengths[index]) * (len(lengths) - done)  # padding, if a pass opens here
            is_short = lengths[index] < 0.8 * longest and spared > worth_a_pass
            if longest * (len(group) + 1) > tokens_per_pass or is_short:
                yield group
                group = []
        group.append(index)
    yield group
