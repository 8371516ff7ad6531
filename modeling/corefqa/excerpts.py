"""Packs each doubtful mention's query with an excerpt that holds it and its rivals, however far apart they stand.

All is laid out on the host, so that a batch waits for the device as seldom with a hundred queries as with one.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import torch

from ...configuration.corefqa import CorefQAConfig
from ..batch import TOKEN_MARKS
from .batch import QueryBatch
from .queries import CLOSES_MENTION, IS_CONTEXT, IS_MENTION, OPENS_MENTION, QUERY_MARKS, crop

IS_RIVAL, FOLLOWS_GAP = range(QUERY_MARKS, QUERY_MARKS + 2)
EXCERPT_MARKS = FOLLOWS_GAP + 1

# A word's cost is its distance from a mention, times these. The cheapest words make the excerpt.
_COST_IN_ANOTHER_SENTENCE = 2.0
_COST_BEFORE_THE_ASKED = 0.5  # what leads up to a pronoun says most of it
_LAID_OUT = ("input_ids", "token_marks", "first_tokens", "last_tokens")


class _Window(NamedTuple):
    ids: np.ndarray  # [tokens]
    marks: np.ndarray  # [tokens, EXCERPT_MARKS]
    words: np.ndarray  # [words] of the batch, rising
    first_tokens: np.ndarray  # [words] in this window
    last_tokens: np.ndarray


class ExcerptPacker:
    """A mention's *anchors* are its first, head and last word. Its vector is made of those, so they are always read."""

    def __init__(self, batch: QueryBatch, config: CorefQAConfig) -> None:
        self.batch = batch
        self.config = config
        names = [*_LAID_OUT, "documents", "sentences", "prefix", "separator", "suffix", "brackets"]
        arrays: dict[str, Any] = dict(zip(names, on_host([getattr(batch, name) for name in names]), strict=True))
        self.text: QueryBatch[np.ndarray] = QueryBatch(**vars(batch) | arrays)
        text = self.text
        windows = np.searchsorted(np.cumsum(text.window_lengths), text.first_tokens, "right")  # [words]
        # A word brings the paragraph's separator that stands before it, but not a window's special tokens.
        opens_window = np.diff(windows, prepend=-1) != 0
        self.leading_tokens = np.where(opens_window, text.first_tokens, np.roll(text.last_tokens, 1) + 1)

    def pack(self, anchors: np.ndarray) -> tuple[QueryBatch, torch.Tensor]:
        """A window for each query, and the same anchors among its words. Only the batch's tokens are the excerpts'.

        `anchors` is [queries, 1 + rivals, 3], with the asked mention first.
        """
        windows = [self._window(own) for own in anchors]
        lengths = [len(window.ids) for window in windows]
        token_offsets = np.cumsum([0, *lengths])
        word_offsets = np.cumsum([0, *(len(window.words) for window in windows)])
        places = [window.words.searchsorted(own) for window, own in zip(windows, anchors, strict=True)]
        arrays = [
            np.concatenate([window.ids for window in windows]),
            np.concatenate([window.marks for window in windows]),
            np.concatenate([each.first_tokens + offset for each, offset in zip(windows, token_offsets, strict=False)]),
            np.concatenate([each.last_tokens + offset for each, offset in zip(windows, token_offsets, strict=False)]),
            np.stack(places) + word_offsets[:-1, None, None],
        ]
        *laid_out, moved = (torch.from_numpy(array).to(self.batch.input_ids.device) for array in arrays)
        return replace(self.batch, window_lengths=lengths, **dict(zip(_LAID_OUT, laid_out, strict=True))), moved

    def _window(self, anchors: np.ndarray) -> _Window:
        text = self.text
        query_ids, query_marks = self._query(anchors[0, 0], anchors[0, -1])
        opening = np.concatenate([text.prefix, query_ids, text.separator])
        words = self._excerpt_words(anchors)
        sizes = self._sizes(words)
        ends = np.cumsum(sizes)
        tokens = np.arange(ends[-1]) + np.repeat(text.last_tokens[words] + 1 - ends, sizes)
        ids = np.concatenate([opening, text.input_ids[tokens], text.suffix])
        last_tokens = len(opening) + ends - 1
        first_tokens = last_tokens - (text.last_tokens[words] - text.first_tokens[words])

        marks = np.zeros((len(ids), EXCERPT_MARKS), dtype=bool)
        marks[len(text.prefix) : len(text.prefix) + len(query_ids)] = query_marks
        marks[len(opening) : len(opening) + len(tokens), :TOKEN_MARKS] = text.token_marks[tokens]
        marks[len(opening) :, IS_CONTEXT] = True
        inside = (anchors[:, :1] <= words) & (words <= anchors[:, -1:])  # [1 + rivals, words]
        marks[first_tokens, IS_MENTION] = inside[0]
        marks[first_tokens, IS_RIVAL] = inside[1:].any(0)
        marks[first_tokens[1:], FOLLOWS_GAP] = np.diff(words) > 1
        return _Window(ids, marks, words, first_tokens, last_tokens)

    def _query(self, start: int, end: int) -> tuple[np.ndarray, np.ndarray]:
        """The ids and marks of a mention's sentence, with markers around the mention."""
        text = self.text
        first, stop = text.sentences.searchsorted([text.sentences[start], text.sentences[end] + 1])
        sentence = range(text.first_tokens[first], text.last_tokens[stop - 1] + 1)
        mention = range(text.first_tokens[start], text.last_tokens[end] + 1)
        before, inside, after = crop(sentence, mention, self.config.max_query_tokens - 2)
        tokens = [*before, mention.start, *inside, mention.start, *after]
        markers = [len(before), len(before) + len(inside) + 1]
        ids = text.input_ids[tokens]
        ids[markers] = text.brackets
        marks = np.pad(text.token_marks[tokens], [(0, 0), (0, EXCERPT_MARKS - TOKEN_MARKS)])
        marks[markers] = False
        marks[markers, [OPENS_MENTION, CLOSES_MENTION]] = True
        marks[markers[0] + 1 : markers[1], IS_MENTION] = True
        return ids, marks

    def _excerpt_words(self, anchors: np.ndarray) -> np.ndarray:
        """The anchors, and as many of the words nearest to them as fit."""
        text = self.text
        size = self.config.max_excerpt_tokens
        centres = anchors.reshape(-1, 1)
        near = np.unique((centres + np.arange(-size, size + 1)).clip(0, len(text.documents) - 1))
        near = near[text.documents[near] == text.documents[anchors[0, 0]]]
        costs = np.abs(near - centres).astype(np.float32)  # [anchors, near]
        costs[text.sentences[near] != text.sentences[centres]] *= _COST_IN_ANOTHER_SENTENCE
        costs[0, near < anchors[0, 0]] *= _COST_BEFORE_THE_ASKED
        cheapest_first = near[costs.min(0).argsort(kind="stable")]
        fitting = cheapest_first[np.cumsum(self._sizes(cheapest_first)) <= size]
        return np.union1d(fitting, anchors)

    def _sizes(self, words: np.ndarray) -> np.ndarray:
        return self.text.last_tokens[words] + 1 - self.leading_tokens[words]


def on_host(tensors: Sequence[torch.Tensor]) -> list[np.ndarray]:
    """Whole numbers or flags, in one transfer."""
    joined = torch.cat([tensor.flatten().long() for tensor in tensors]).cpu().numpy()
    pieces = np.split(joined, np.cumsum([tensor.numel() for tensor in tensors])[:-1])
    return [piece.reshape(tensor.shape) for piece, tensor in zip(pieces, tensors, strict=True)]
