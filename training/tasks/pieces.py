"""Cuts labelled documents into the pieces that training steps see."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Generic, NamedTuple, Protocol, TypeVar

import numpy as np
import torch

from ...modeling.batch import GoldMentions
from ...pipelines.features.words import EncodedWords, Featurizer
from ...pipelines.runtimes.tensors import as_tensors
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from ..evaluation import LabelledCorpus

Labelling = dict[str, list[list[Span]]]  # clusters by scheme
_BUNDLES_SORTED_TOGETHER = 64


@dataclass(frozen=True)
class Piece:
    words: EncodedWords
    mentions: dict[str, np.ndarray]  # by scheme: [mentions, 3] first word, last word, cluster from 1
    complete: bool = True  # whether every mention is marked
    omits_singletons: bool = False  # though it is complete otherwise

    @classmethod
    def whole(
        cls,
        document: Document,
        labelling: Labelling,
        featurizer: Featurizer,
        complete: bool = True,
        omits_singletons: bool = False,
    ) -> "Piece":
        """A mention has the words that it touches. Of two on the same words, the last is kept."""
        mentions = {}
        for scheme, clusters in labelling.items():
            found = {
                (first, end - 1): number
                for number, cluster in enumerate(clusters, 1)
                for first, end in map(document.word_range, cluster)
                if first < end
            }
            mentions[scheme] = np.array([(*span, number) for span, number in found.items()], np.int64).reshape(-1, 3)
        return cls(featurizer.encode(document), mentions, complete, omits_singletons)

    @cached_property
    def tokens(self) -> int:
        return self.words.token_count

    def between(self, start: int, end: int) -> "Piece":
        mentions = {
            scheme: rows[(rows[:, 0] >= start) & (rows[:, 1] < end)] - [start, start, 0]
            for scheme, rows in self.mentions.items()
        }
        return replace(self, words=self.words[start:end], mentions=mentions)

    def split(self, capacity: int | None, random: np.random.Generator) -> Iterator["Piece"]:
        """The first cut falls at random, so that each epoch sees other neighbours together."""
        if capacity is None or self.tokens <= capacity:
            yield self
            return
        first_cut = self.words.cut(int(capacity * random.uniform(0.4, 1)))[0][1]
        yield self.between(0, first_cut)
        for start, end in self.words[first_cut:].cut(capacity):
            yield self.between(first_cut + start, first_cut + end)


def merge_schemes(corpora: Iterable[LabelledCorpus]) -> list[tuple[Document, Labelling]]:
    """A text that several schemes label comes once, so that one encoding serves them all."""
    merged: dict[tuple[str, int], tuple[Document, Labelling]] = {}
    repeats: Counter[tuple[str, str]] = Counter()
    for corpus in corpora:
        scheme = str(corpus.scheme)
        for document in corpus.documents:
            repeats[document.text, scheme] += 1
            key = document.text, repeats[document.text, scheme]
            _, labelling = merged.setdefault(key, (document, {}))
            labelling[scheme] = document.clusters
    return [(document, labelling) for document, labelling in merged.values() if document.words]


class _HasTokens(Protocol):
    @property
    def tokens(self) -> int: ...


Bundled = TypeVar("Bundled", bound=_HasTokens)


class Bundle(NamedTuple, Generic[Bundled]):
    """One example of a coreference task."""

    pieces: list[Bundled]
    seed: int  # of their noise


def bundle(pieces: Iterable[Bundled], capacity: int | None) -> list[list[Bundled]]:
    """Runs of pieces with at most so many tokens, so that short texts do not make small steps."""
    bundles: list[list[Bundled]] = []
    room = 0
    for piece in pieces:
        if (tokens := piece.tokens) > room:
            bundles.append([])
            room = capacity or 0
        bundles[-1].append(piece)
        room -= tokens
    return bundles


def bundle_by_length(
    pieces: Sequence[Bundled], capacity: int | None, random: np.random.Generator
) -> list[list[Bundled]]:
    """The same, but of pieces that are about as long, so that the encoder reads them in one pass."""
    # Sorted all at once, the repeats of a text would share a step.
    stretches = bundle(pieces, _BUNDLES_SORTED_TOGETHER * (capacity or 0))
    bundles = [each for own in stretches for each in bundle(sorted(own, key=lambda piece: piece.tokens), capacity)]
    return [bundles[index] for index in random.permutation(len(bundles))]


def collate_pieces(pieces: Sequence[Piece], featurizer: Featurizer) -> dict[str, object]:
    first_words = np.cumsum([0, *(len(piece.words) for piece in pieces)])
    labels = {}
    for scheme in sorted({scheme for piece in pieces for scheme in piece.mentions}):
        rows = np.concatenate(
            [
                piece.mentions[scheme] + [first, first, 0]
                for piece, first in zip(pieces, first_words, strict=False)
                if scheme in piece.mentions
            ]
        )
        labelled = torch.tensor([scheme in piece.mentions and piece.complete for piece in pieces])
        omitting = torch.tensor([piece.omits_singletons for piece in pieces])
        labels[scheme] = GoldMentions(torch.from_numpy(rows[:, :2]), torch.from_numpy(rows[:, 2]), labelled, omitting)
    return {"batch": as_tensors(featurizer.collate([piece.words for piece in pieces])), "labels": labels}
