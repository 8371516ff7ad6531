"""Which words of a sentence and of its translation match, by SimAlign (Jalili Sabet et al. 2020)."""

from dataclasses import dataclass

import numpy as np

from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span, WordRange

_LEAST_SIMILARITY = 0.5  # of two words that translate each other
_LEAST_MATCHED = 0.3  # the share of a phrase's words that have a mutual best match within its translation


@dataclass(frozen=True)
class SentencePair:
    source: Document
    target: Document
    similarity: np.ndarray  # [source words, target words]

    def best_source(self, target_word: int) -> int:
        return int(self.similarity[:, target_word].argmax())

    def best_target(self, source_word: int) -> int:
        return int(self.similarity[source_word].argmax())

    def translation_of(self, phrase: WordRange) -> WordRange | None:
        """The run of target words that most prefer the phrase to the rest of the sentence. None if it is in doubt."""
        words = [word for word in range(*phrase) if _has_letters(self.source.forms[word])]
        if not words:
            return None
        inside = self.similarity[words].max(axis=0)
        outside = np.delete(self.similarity, range(*phrase), axis=0).max(axis=0, initial=_LEAST_SIMILARITY / 2)
        # Punctuation neither draws a run on nor ends it.
        margins = np.where(list(map(_has_letters, self.target.forms)), inside - outside, 0.0)
        first, end = _best_run(margins.tolist())
        matched = sum(first <= self.best_target(word) < end and self._is_matched(word) for word in words)
        return (first, end) if matched >= _LEAST_MATCHED * len(words) else None

    def _is_matched(self, word: int) -> bool:
        match = self.best_target(word)
        return self.best_source(match) == word and bool(self.similarity[word, match] >= _LEAST_SIMILARITY)


def word_vectors(sentence: Document, tokens: list[Span], token_vectors: np.ndarray) -> np.ndarray:
    """The mean direction of each word's tokens, or zeros for a word that has none."""
    vectors = np.zeros((len(sentence.words), token_vectors.shape[1]), dtype=np.float32)
    for token, vector in zip(tokens, token_vectors, strict=True):
        vectors[slice(*sentence.word_range(token))] += vector / np.linalg.norm(vector)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-6)


def _has_letters(word: str) -> bool:
    return any(map(str.isalnum, word))


def _best_run(scores: list[float]) -> WordRange:
    """That with the highest sum, by Kadane's algorithm."""
    best = (0, 0)
    best_sum = 0.0
    first = 0
    running = 0.0
    for index, score in enumerate(scores):
        if running <= 0:
            first = index
            running = 0.0
        running += score
        if running > best_sum:
            best = (first, index + 1)
            best_sum = running
    return best
