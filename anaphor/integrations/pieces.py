"""Rewrites the pieces that another library's splitter cut from a text."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..checkpoints import locate
from ..pipelines.text.spans import Span

if TYPE_CHECKING:
    from ..pipelines.coreference import CoreferencePipeline


class Piece(NamedTuple):
    text: str  # which stands alone
    original_text: str
    entities: list[str]

    @property
    def metadata(self) -> dict[str, Any]:
        return {"original_text": self.original_text, "entities": self.entities}


class PieceRewriter:
    """Loads its model at first use."""

    def __init__(self, model: str, options: Mapping[str, Any]) -> None:
        self.model = model
        self.options = {"singletons": True, **options}  # a name that a text has once is one of its entities too

    def __call__(self, texts: Sequence[str], pieces: Sequence[Sequence[str]]) -> Iterator[list[Piece]]:
        """`pieces` has those of each text."""
        spans = [list(find_pieces(text, own)) for text, own in zip(texts, pieces, strict=True)]
        documents = (
            {"text": text, "chunks": [span or (0, 0) for span in own]} for text, own in zip(texts, spans, strict=True)
        )
        if not all(span for own in spans for span in own):
            warnings.warn("a chunk whose words the splitter has changed is left as it is", stacklevel=1)
        for result, own in zip(self._pipeline(documents), pieces, strict=True):
            names = {cluster["id"]: cluster["representative"] for cluster in result["clusters"] if cluster["names"]}
            yield [
                _piece(piece, chunk, result["text"], names) for piece, chunk in zip(own, result["chunks"], strict=True)
            ]

    @cached_property
    def _pipeline(self) -> "CoreferencePipeline":
        from transformers import pipeline

        return pipeline("coreference", model=locate(self.model), **self.options)  # type: ignore[call-overload]


def find_pieces(text: str, pieces: Sequence[str]) -> Iterator[Span | None]:
    """Where each lies. Splitters may overlap their pieces and change white space, and few give offsets."""
    origins = np.flatnonzero([not character.isspace() for character in text])
    packed = "".join(text.split())
    end = 0
    for piece in pieces:
        if not (wanted := "".join(piece.split())):
            yield 0, 0
            continue
        start = end if packed.startswith(wanted, end) else packed.find(wanted, max(0, end - len(wanted) + 1))
        if start < 0:  # a hierarchy starts again for each size
            start = packed.find(wanted)
        if start < 0:
            yield None
            continue
        end = start + len(wanted)
        yield int(origins[start]), int(origins[end - 1]) + 1


def _piece(piece: str, chunk: Mapping[str, Any], text: str, names: Mapping[int, str]) -> Piece:
    is_changed = chunk["resolved_text"] != text[chunk["start"] : chunk["end"]]
    entities = dict.fromkeys(names[entity] for entity in chunk["entities"] if entity in names)
    return Piece(chunk["resolved_text"] if is_changed else piece, piece, list(entities))
