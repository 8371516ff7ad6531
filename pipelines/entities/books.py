"""Feeds a long document to a model part by part."""

from bisect import bisect_left
from itertools import accumulate, pairwise
from typing import Any

import torch
from tqdm.auto import tqdm

from ...modeling.entities import Cluster
from ...modeling.span.book import Book
from ...modeling.span.evidence import Evidence
from ..features.words import EncodedWords, Featurizer
from ..runtimes.tensors import as_tensors
from ..text.spans import Span


def read_book(
    model: Any,
    featurizer: Featurizer,
    words: EncodedWords,
    scheme: str,
    mentions: list[Span] | None,
    with_evidence: bool = False,
) -> tuple[list[Cluster], Evidence | None]:
    """All clusters, singletons included. `mentions` are sorted, and give their first and last word."""
    book = Book(model, scheme, with_evidence)
    with tqdm(total=len(words), unit="word", leave=False, disable=None) as bar:  # None: only on a terminal
        for start, end in _parts(words, model.config.words_per_part, mentions or []):
            given = None
            if mentions is not None:
                own = mentions[bisect_left(mentions, (start,)) : bisect_left(mentions, (end,))]
                given = torch.tensor(own, dtype=torch.long, device=model.device).view(-1, 2) - start
            book.read(as_tensors(featurizer.collate([words[start:end]]), model.device), given)
            bar.update(end - start)
    return book.clusters, Evidence.joined(book.evidence) if book.evidence else None


def _parts(words: EncodedWords, size: int, mentions: list[Span]) -> list[Span]:
    """No cut falls within a given mention."""
    reach = list(accumulate((last for _, last in mentions), max, initial=-1))
    cuts = [end for _, end in words.cut(size, count_words=True) if reach[bisect_left(mentions, (end,))] < end]
    return list(pairwise([0, *cuts]))
