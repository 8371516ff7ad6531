"""Turns texts with entities into ERICA's arrays, the same way for training and for inference."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np

from ...configuration.errors import AnaphorError
from ...modeling.layers.sliding import sliding_windows
from ..text.spans import Span
from .special_tokens import special_runs

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

    from ...configuration.erica import EricaConfig

Entities = Sequence[Sequence[Span]]  # the mentions of each, in characters
_HEAD_MARKER = "@"
_TAIL_MARKER = "#"


@dataclass(frozen=True)
class Passage:
    """One text in overlapping windows, each of which starts with `opening`."""

    opening: list[int]  # special tokens, and the question if there is one
    ids: list[int]  # of the text
    offsets: list[Span]  # [tokens] in characters
    windows: list[range]  # of its tokens
    has_question: bool

    def tokens_of(self, span: Span) -> range:
        return range(
            bisect_right(self.offsets, span[0], key=lambda token: token[1]),
            bisect_left(self.offsets, span[1], key=lambda token: token[0]),
        )

    def places(self, span: Span) -> list[tuple[int, int, int]]:
        """Each window that holds all of a span, with its first and last token there. The most central comes first."""
        tokens = self.tokens_of(span)
        windows = self.windows
        holding = range(
            bisect_left(windows, tokens.stop, key=lambda window: window.stop),
            bisect_right(windows, tokens.start, key=lambda window: window.start),
        )
        places = []
        for index in sorted(holding, key=lambda index: -_margin(tokens, windows[index])) if tokens else []:
            shift = len(self.opening) - windows[index].start
            places.append((index, tokens.start + shift, tokens[-1] + shift))
        return places

    def mentions(self, entities: Entities, every_window: bool = False) -> np.ndarray:
        """[mentions, 4] as the models take them. One that no window holds whole is left out."""
        found = [
            (*place, entity)
            for entity, spans in enumerate(entities)
            for span in spans
            for place in self.places(span)[: None if every_window else 1]
        ]
        return np.array(found, dtype=np.int64).reshape(-1, 4)

    def distances(self, entities: Entities) -> np.ndarray:
        """[heads, tails] tokens from one entity on to another, where their mentions start closest."""
        starts = [np.sort([self.tokens_of(span).start for span in spans]) for spans in entities]
        everyone = np.concatenate(starts)
        owners = np.repeat(np.arange(len(starts)), list(map(len, starts)))
        firsts = np.searchsorted(owners, np.arange(len(starts)))
        table = []
        for own in starts:
            after = np.searchsorted(own, everyone)
            gaps = np.concatenate([everyone - own[(after - back).clip(0, len(own) - 1)] for back in (1, 0)])
            table.append(gaps[np.lexsort([np.abs(gaps), np.tile(owners, 2)])][2 * firsts])
        return np.stack(table)


class EntityFeaturizer:
    """Texts are tokenised as they stand, and character offsets tie mentions to tokens."""

    def __init__(self, tokenizer: "PreTrainedTokenizerBase", config: "EricaConfig") -> None:
        self.tokenizer = tokenizer
        self.config = config
        self._prefix, self._separator, self._suffix = special_runs(tokenizer, texts=2)

    @property
    def text_tokens(self) -> int:
        """That a window without a question has room for."""
        return self.config.window_size - len(self._prefix) - len(self._suffix)

    def passage(self, text: str, question: str | None = None) -> Passage:
        opening = list(self._prefix)
        if question is not None:
            opening += self._tokenize(question)[0][: self.config.max_question_tokens] + self._separator
        ids, offsets = self._tokenize(text)
        size = self.config.window_size - len(opening) - len(self._suffix)
        windows = sliding_windows(range(len(ids)), size, size - min(self.config.window_overlap, size // 2))
        return Passage(opening, ids, offsets, windows, question is not None)

    def with_entities(self, text: str, entities: Entities, question: str | None = None) -> tuple[Passage, np.ndarray]:
        """Refuses an entity that cannot be read."""
        passage = self.passage(text, question)
        mentions = passage.mentions(entities)
        if unread := set(range(len(entities))) - set(mentions[:, 3].tolist()):
            start, end = entities[min(unread)][0]
            cause = "is too long for a window" if passage.tokens_of((start, end)) else "has no token"
            raise AnaphorError(f"entity {min(unread)}, {text[start:end][:40]!r}, cannot be read: each mention {cause}")
        return passage, mentions

    def collate(
        self, passages: Sequence[tuple[Passage, np.ndarray]], same_entities: bool = False
    ) -> dict[str, np.ndarray]:
        """Unless they have the `same_entities`, each passage's are numbered on from those of the one before."""
        ids: list[list[int]] = []  # of each window
        segments = []
        mentions = []
        first_entity = 0
        for passage, own in passages:
            mentions.append(own + np.array([len(ids), 0, 0, first_entity]))
            first_entity += 0 if same_entities else own[:, 3].max(initial=-1) + 1
            for window in passage.windows:
                text_ids = passage.ids[window.start : window.stop] + self._suffix
                ids.append(passage.opening + text_ids)
                segments.append([0] * len(passage.opening) + [int(passage.has_question)] * len(text_ids))
        return {
            "input_ids": _padded_rows(ids, self.tokenizer.pad_token_id or 0),
            "attention_mask": _padded_rows([[1] * len(row) for row in ids]),
            "token_type_ids": _padded_rows(segments),
            "mentions": np.concatenate(mentions),
        }

    def _tokenize(self, text: str) -> tuple[list[int], list[Span]]:
        # A lone surrogate would stop the tokenizer. A user's "[SEP]" stays text.
        encoded = self.tokenizer(
            text.encode(errors="replace").decode(),
            add_special_tokens=False,
            split_special_tokens=True,
            return_offsets_mapping=True,
            verbose=False,
        )
        return encoded["input_ids"], encoded["offset_mapping"]


def with_markers(text: str, head: Span, tail: Span | None = None) -> tuple[str, Entities]:
    """The text with distinct markers around its head and any tail, and where those then lie."""
    marked = {_HEAD_MARKER: head} | ({_TAIL_MARKER: tail} if tail else {})
    # At one offset, what closes comes before what opens.
    insertions = sorted(
        insertion
        for marker, (start, end) in marked.items()
        for insertion in [(start, True, f"{marker} "), (end, False, f" {marker}")]
    )
    cuts = [0, *(offset for offset, _, _ in insertions)]
    pieces = [text[start:end] + added for start, (end, _, added) in zip(cuts, insertions, strict=False)]
    ends = {added: end for end, (_, _, added) in zip(accumulate(map(len, pieces)), insertions, strict=True)}
    spans = [[(ends[f"{marker} "], ends[f" {marker}"] - 2)] for marker in marked]
    return "".join(pieces) + text[cuts[-1] :], spans


def _padded_rows(rows: list[list[int]], padding: int = 0) -> np.ndarray:
    longest = max(map(len, rows))
    return np.array([row + [padding] * (longest - len(row)) for row in rows], dtype=np.int64)


def _margin(tokens: range, window: range) -> int:
    return min(tokens.start - window.start, window.stop - tokens.stop)
