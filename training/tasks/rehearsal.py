"""While a model is fine-tuned, it goes on seeing texts as it labelled them before, in its old schemes."""

from collections.abc import Sequence

import numpy as np

from ...pipelines.text.document import Document
from ..corpora.written import WRITTEN, read_written
from .overlap import ScoredTexts
from .pieces import Piece

_FEWEST_WORDS = 2_000
_MOST_WORDS = 80_000


def texts_to_rehearse(words: float, scored: ScoredTexts) -> list[Document]:
    """About so many words of the written texts, which need no download. Long ones are favoured, for their far links."""
    documents = [document for document in read_written(WRITTEN, "train") if not scored.overlap(document.text)]
    sizes = np.array([len(document.words) for document in documents])
    order = np.random.default_rng(0).choice(len(sizes), len(sizes), replace=False, p=sizes / sizes.sum())
    count = np.searchsorted(sizes[order].cumsum(), np.clip(words, _FEWEST_WORDS, _MOST_WORDS)) + 1
    return [documents[index] for index in order[:count]]


def with_rehearsal(
    runs: Sequence[list[Piece]], rehearsed: Sequence[Piece], share: float, random: np.random.Generator
) -> list[list[Piece]]:
    """Adds to the runs so many rehearsed tokens for each of their own. One step then weighs both."""
    order = random.permutation(len(rehearsed))
    taken = 0
    owed = 0.0  # tokens
    mixed = []
    for run in runs:
        owed += share * sum(piece.tokens for piece in run)
        added = []
        while owed > 0:
            added.append(rehearsed[order[taken % len(order)]])
            owed -= added[-1].tokens
            taken += 1
        mixed.append([*run, *added])
    return mixed
