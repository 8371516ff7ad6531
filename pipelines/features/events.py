"""Turns documents into an event model's arrays, the same way for training and for inference."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ...modeling.batch import WordBounds
from ...modeling.events.batch import EventBatch
from ..entities.topics import hashed, terms_of
from ..languages.base import TRIGRAMS
from ..text.document import Document
from ..text.spans import Span, WordRange
from .parses import Parse, parse
from .words import EncodedWords, Featurizer

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

    from ...configuration.events import EventCorefConfig

_BUCKETS = 4093


@dataclass(frozen=True)
class Excerpt:
    """Some of a document's sentences."""

    words: EncodedWords
    places: np.ndarray  # [words] rising: where each is in the document
    parents: np.ndarray  # [words] the place of each one's head
    bag: np.ndarray  # [buckets] of the whole document

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, part: slice) -> "Excerpt":
        return Excerpt(self.words[part], self.places[part], self.parents[part], self.bag)

    def find(self, words: WordRange) -> WordBounds | None:
        """The first and last index here of a range of the document's words, if it starts here."""
        first, end = np.searchsorted(self.places, words).tolist()
        return WordBounds(first, end - 1) if first < len(self) and self.places[first] == words[0] else None


class EventFeaturizer:
    def __init__(self, tokenizer: "PreTrainedTokenizerBase", config: "EventCorefConfig") -> None:
        self.plain = Featurizer(tokenizer, config.window_size)
        self.config = config

    def encode(self, document: Document, spans: Iterable[Span] | None = None, parsed: Parse | None = None) -> Excerpt:
        """Of the sentences that `spans` touch, or of all."""
        sentences = sentences_touching(document, spans)
        places = np.concatenate([np.arange(*each) for each in [(0, 0), *sentences]])
        if self.config.needs_parse:
            parsed = parsed or parse(document, sentences, f"event_encoder {self.config.event_encoder}")
        bag = hashed(terms_of(document), _BUCKETS)
        parents = np.array(parsed.heads)[places] if parsed else places
        return Excerpt(self.plain.encode(document).take(places), places, parents, bag)

    def is_rare(self, word: str) -> bool:
        """Whether the tokenizer knows neither a word in lower case nor its singular, as with most names."""
        forms = (word.lower(), word.lower().removesuffix("s"))
        return all(len(self.plain.tokenizer.tokenize(f" {form}")) > 1 for form in forms)

    def collate(self, excerpts: Sequence[Excerpt]) -> EventBatch[np.ndarray]:
        """At least one has words."""
        sentences = []
        parents = []
        first = 0
        for excerpt in excerpts:
            bounds = np.flatnonzero(np.diff(excerpt.words.columns["sentences"], prepend=-1, append=-1))
            sentences += [excerpt.words[start:end] for start, end in pairwise(bounds)]
            parents.append(first + np.searchsorted(excerpt.places, excerpt.parents).clip(max=len(excerpt) - 1))
            first += len(excerpt)
        documents = np.repeat(np.arange(len(excerpts)), list(map(len, excerpts)))
        stems, weights, trigrams = zip(
            *(each.language.stem_of(word) for each in sentences for word in each.spellings), strict=True
        )
        return EventBatch(
            **vars(replace(self.plain.collate(sentences), documents=documents)),
            stems=np.array(stems, dtype=np.int64),
            weights=np.array(weights, dtype=np.float32),
            trigrams=np.array(trigrams, dtype=np.int64).reshape(-1, TRIGRAMS),
            parents=np.concatenate(parents),
            document_bags=short_bags([excerpt.bag for excerpt in excerpts]),
        )


def short_bags(bags: Sequence[np.ndarray]) -> np.ndarray:
    """[bags, any] short vectors with the same products."""
    return np.transpose(np.linalg.qr(np.stack(bags, axis=1, dtype=np.float32), mode="r"))


def sentences_touching(document: Document, spans: Iterable[Span] | None) -> list[WordRange]:
    """`None` touches all."""
    if spans is None:
        return document.sentence_ranges
    is_touched = np.zeros(len(document.words), bool)
    for span in spans:
        is_touched[slice(*document.word_range(span))] = True
    return [(start, end) for start, end in document.sentence_ranges if is_touched[start:end].any()]
