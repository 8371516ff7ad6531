"""The graphs of a span model that torch holds. `GraphRuntime` says what each is for."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor, nn

from ....modeling.batch import TOKEN_MARKS, DocumentBatch
from ..graph_runtime import COLUMN, EMBEDDINGS, ENCODER, LINKS, WORD_TAGS, GraphSource, mentions_graph
from .encoder_layers import add_layers
from .graph import Graph, Untraceable
from .tracer import Tracer

if TYPE_CHECKING:
    from ....modeling.span.model import SpanCorefModel

_EXAMPLE_WORDS = 3


def can_trace(model: nn.Module) -> bool:
    """A subclass, such as CorefQA, may read what the example lacks, or replace the steps themselves."""
    return type(getattr(model, "_orig_mod", model)).__name__ == "SpanCorefModel"  # `torch.compile` wraps it


class SpanGraphs(GraphSource):
    """Writes each when it is asked for, which takes milliseconds for a head. Raises `Untraceable` if it cannot."""

    def __init__(self, model: "SpanCorefModel") -> None:
        self.model = model
        self.schemes = list(model.config.schemes)
        self._table: Any = model.get_input_embeddings().weight
        self._variants = {
            mentions_graph(index, is_given): (scheme, is_given)
            for index, scheme in enumerate(self.schemes)
            for is_given in (False, True)
        }
        self.names = [LINKS, *self._variants, *([WORD_TAGS] if model.word_tagger else []), ENCODER]
        self._refused: dict[str, str] = {}

    @property
    def embeddings(self) -> np.ndarray:
        return self._table.detach().numpy()

    def graph(self, name: str) -> bytes:
        if name not in self._refused:
            try:
                return self._written(name)
            except Untraceable as error:
                self._refused[name] = str(error)
        raise Untraceable(self._refused[name])

    def _written(self, name: str) -> bytes:
        graph = Graph()
        with torch.no_grad(), torch.autocast("cpu", enabled=False):
            if name == ENCODER:
                self._write_encoder(graph)
            elif name == LINKS:
                self._write_links(graph)
            elif name == WORD_TAGS:
                self._write_word_tags(graph)
            else:
                self._write_mentions(graph, *self._variants[name])
        return graph.serialized()

    def _write_encoder(self, graph: Graph) -> None:
        encoder = self.model.encoder
        layer: Any = encoder.get_submodule("embeddings")
        first_position = getattr(layer, "padding_idx", -1) + 1  # RoBERTa counts from after its padding index
        batch = self._example_batch()
        ids = batch.input_ids[None]
        marks = batch.token_marks[None]
        with self._tracing(graph, {"input_ids": ids, "token_marks": marks}):
            embedded = self.model.reader.embed(encoder, ids, marks) + layer.token_type_embeddings.weight[0]
            positions = torch.ones_like(ids).cumsum(1) + (first_position - 1)
            embedded = layer.LayerNorm(embedded + layer.position_embeddings(positions))
        graph.output("states", add_layers(graph, graph.name_of(embedded), encoder), torch.float32)

    def _write_word_tags(self, graph: Graph) -> None:
        batch = self._example_batch()
        states = self._example_states()
        with self._tracing(graph, vars(batch) | {"states": states}):
            tags = self.model.tag_words(self.model.prepare(states, batch), batch)
        _add_outputs(graph, {"word_tags": tags})

    def _write_mentions(self, graph: Graph, scheme: str, is_given: bool) -> None:
        batch = self._example_batch()
        states = self._example_states()
        arguments: dict[str, Any] = {
            "given": _example_spans() if is_given else None,
            "words_before": torch.tensor(0),
            "sentences_before": torch.tensor(0),
        }
        with self._tracing(graph, vars(batch) | arguments | {"states": states}):
            found: Any = self.model.mentions_in(self.model.prepare(states, batch), batch, scheme, **arguments)
        columns = {COLUMN + name: column for name, column in found.pop("columns").items()}
        _add_outputs(graph, found | columns)

    def _write_links(self, graph: Graph) -> None:
        if getattr(self.model.linker, "needs_all_links", True):
            raise Untraceable("links that depend on earlier links")
        example = self._example_states(), self._example_batch()
        found: Any = self.model.mentions_in(*example, self.schemes[0], _example_spans(), 0, 0)
        columns = {name: column.clone() for name, column in found["columns"].items()}
        anaphors = torch.arange(_EXAMPLE_WORDS)
        with self._tracing(graph, columns | {"anaphors": anaphors}):
            links = self.model.score_block(columns, anaphors)
        _add_outputs(graph, links)

    @contextmanager
    def _tracing(self, graph: Graph, inputs: Mapping[str, object]) -> Iterator[None]:
        """The table of embeddings is an input too, so that all graphs share it, and its unused rows stay on disk."""
        for name, value in inputs.items():
            if isinstance(value, Tensor):
                graph.bind(value, graph.input(name, value.dtype))
        graph.bind(self._table, graph.input(EMBEDDINGS, self._table.dtype))
        with Tracer(graph):
            yield

    def _example_batch(self) -> DocumentBatch:
        columns: dict[str, Any] = {
            field.name: torch.zeros(_EXAMPLE_WORDS, dtype=torch.long) for field in fields(DocumentBatch)
        }
        columns["token_marks"] = torch.zeros(_EXAMPLE_WORDS, TOKEN_MARKS, dtype=torch.bool)
        columns["phrase_breaks"] = columns["phrase_breaks"].bool()
        columns["window_lengths"] = [_EXAMPLE_WORDS]
        columns["token_parts"] = torch.zeros(1, 4, dtype=torch.long) if self.model.config.reads_running_text else None
        return DocumentBatch(**columns)

    def _example_states(self) -> Tensor:
        return torch.zeros(_EXAMPLE_WORDS, self.model.config.encoder_config.hidden_size)


def _example_spans() -> Tensor:
    return torch.arange(_EXAMPLE_WORDS)[:, None].repeat(1, 2)


def _add_outputs(graph: Graph, outputs: Mapping[str, Tensor | None]) -> None:
    for name, tensor in outputs.items():
        if tensor is not None:
            graph.output(name, tensor, tensor.dtype)
