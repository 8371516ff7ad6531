"""Runs the encoder over a query and its windows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import torch
from torch import Tensor
from torch.nn import functional

from ..layers.sliding import owned_parts
from ..layers.windows import Encoder, Window, WindowReader, segment_arguments
from .excerpts import EXCERPT_MARKS
from .queries import IS_CONTEXT, IS_MENTION, QUERY_MARKS, SHARES_WORD, Context, Query

_WINDOWS_AT_ONCE = 64  # bounds the memory that vectors take


@dataclass(frozen=True)
class Reading:
    """The words that a query read."""

    words: Tensor  # [words] rising
    states: Tensor  # [words, hidden] of their first tokens


class QueryReader(WindowReader):
    mark_count = QUERY_MARKS

    def read_text(self, encoder: Encoder, context: Context) -> Tensor:
        """[tokens, hidden], each from the window that owns it."""
        parts = [part for windows in context.windows for part in owned_parts(windows) if part]
        queries = context.blank_queries()
        states = self._window_states(encoder, context, queries)
        return torch.cat(
            [_part_of(state, query.windows[0], part) for state, query, part in zip(states, queries, parts, strict=True)]
        )

    def answer(self, encoder: Encoder, context: Context, queries: list[Query]) -> Iterator[Reading]:
        first_tokens = context.batch.first_tokens
        states = self._window_states(encoder, context, queries)
        for query in queries:
            words = []
            vectors = []
            for window, part in zip(query.windows, owned_parts(query.windows), strict=True):
                words.append(context.words_in(part))
                vectors.append(next(states).index_select(0, first_tokens[words[-1]] - window.start))
            yield Reading(torch.cat(words), torch.cat(vectors))

    def _window_states(self, encoder: Encoder, context: Context, queries: Iterable[Query]) -> Iterator[Tensor]:
        """[window's tokens, hidden] for each window of each query."""
        pairs = ((query, window) for query in queries for window in query.windows)
        suffix = len(context.batch.suffix)
        while block := list(islice(pairs, _WINDOWS_AT_ONCE)):
            states = self.read(encoder, [pack(context, query, window) for query, window in block])
            for state, (_, window) in zip(states, block, strict=True):
                yield state[: len(state) - suffix][-len(window) :]

    def _encoder_arguments(self, encoder: Encoder, marks: Tensor) -> dict[str, Tensor]:
        return segment_arguments(encoder, marks[..., IS_CONTEXT].long())


class FirstPassReader(QueryReader):
    """Reads a text as a span model does, and excerpts and questions too, each with as many marks as it has."""

    mark_count = EXCERPT_MARKS

    def read(self, encoder: Encoder, windows: list[Window]) -> list[Tensor]:
        widened = [(ids, functional.pad(marks, (0, EXCERPT_MARKS - marks.shape[1]))) for ids, marks in windows]
        return super().read(encoder, widened)

    def _encoder_arguments(self, encoder: Encoder, marks: Tensor) -> dict[str, Tensor]:
        return {}  # the linker knows only the vectors of a first segment


def pack(context: Context, query: Query, window: range) -> Window:
    """The query and a window as the tokenizer joins a pair. The mention and its words are marked in the window."""
    batch = context.batch
    tokens = slice(window.start, window.stop)
    marks = context.marks[tokens].clone()
    keys = context.token_keys[tokens]
    marks[:, SHARES_WORD] = torch.isin(keys, query.keys) & (keys != 0)
    marks[max(0, query.mention.start - window.start) : max(0, query.mention.stop - window.start), IS_MENTION] = True
    marks = functional.pad(marks, (0, 0, 0, len(batch.suffix)))
    marks[:, IS_CONTEXT] = True
    return (
        torch.cat([batch.prefix, query.ids, batch.separator, batch.input_ids[tokens], batch.suffix]),
        torch.cat([functional.pad(query.marks, (0, 0, len(batch.prefix), len(batch.separator))), marks]),
    )


def _part_of(states: Tensor, window: range, part: range) -> Tensor:
    return states[part.start - window.start : part.stop - window.start]
