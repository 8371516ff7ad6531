"""Recalls the entities of a book by name, after an absence of any length."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from ...modeling.batch import CAPITALISED, DocumentBatch

NO_NAME = 0


@dataclass
class _NameOwner:
    entity: int
    lead: int  # its uses of the name, less those of other entities


class NameMemory:
    """Which entity each name stands for. It keeps `max_names`: half the latest, and half the most used."""

    def __init__(self, max_names: int) -> None:
        self.max_names = max_names
        self.owners: dict[int, _NameOwner] = {}  # by a name's hash, the latest last

    def recall(self, names: list[int]) -> int | None:
        """The entity that owns at least half of a cluster's `names`, so that one wrong link does not decide."""
        votes = Counter(self.owners[name].entity for name in names if name in self.owners)
        return next((entity for entity, count in votes.most_common(1) if 2 * count >= len(names)), None)

    def add(self, entity: int, names: list[int]) -> None:
        for name in names:
            owner = self.owners.pop(name, _NameOwner(entity, 0))
            owner.lead += 1 if owner.entity == entity else -1
            self.owners[name] = owner if owner.lead >= 0 else _NameOwner(entity, 1)

    def trim(self) -> None:
        older = list(self.owners)[: -self.max_names // 2]
        older.sort(key=lambda name: -self.owners[name].lead)
        for name in older[self.max_names // 2 :]:
            del self.owners[name]


def name_hashes(spans: np.ndarray, batch: DocumentBatch[np.ndarray]) -> list[int]:
    """For each of `spans` [mentions, 2], a hash of its content words if all are capitalised, else `NO_NAME`.

    So "Marta's" is "Marta".
    """

    def sum_in_each_span(values: np.ndarray) -> np.ndarray:
        sums = np.pad(values.cumsum(dtype=np.int64), (1, 0))
        return sums[spans[:, 1] + 1] - sums[spans[:, 0]]

    is_lower = ~batch.token_marks[batch.first_tokens, CAPITALISED]  # [words]
    is_content = batch.content_forms > 0
    opens_sentence = np.diff(batch.sentences, prepend=-1) > 0
    # A capital that opens a sentence says nothing, if the word also comes without one.
    is_common = opens_sentence & np.isin(batch.forms, batch.forms[is_lower])
    is_name = (sum_in_each_span(is_content & is_lower) == 0) & (sum_in_each_span(is_content & ~is_common) > 0)
    return np.where(is_name, sum_in_each_span(batch.content_forms), NO_NAME).tolist()
