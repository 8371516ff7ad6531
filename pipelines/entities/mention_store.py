"""Keeps what an event model has read of a collection's mentions, until they are compared."""

from collections import defaultdict
from collections.abc import Sequence
from tempfile import SpooledTemporaryFile
from weakref import finalize

import numpy as np

from ...modeling.events.batch import NO_PARTNER
from ..features.events import short_bags
from ..runtimes.steps.events import PackedMentions

_BYTES_IN_MEMORY = 2**26
_WHOLE_COLUMNS = ("documents", "probabilities", "sketches")


class MentionStore:
    """A record of some kilobytes for each mention. Those of a large collection wait in a temporary file."""

    def __init__(self) -> None:
        self.file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (it lives as long as the store)
        finalize(self, self.file.close)
        self.layout = np.dtype([])
        self.count = 0
        self.columns: dict[str, list[np.ndarray]] = defaultdict(list)  # in pieces

    def __len__(self) -> int:
        return self.count

    def pop_column(self, name: str) -> np.ndarray:
        """One of `_WHOLE_COLUMNS`, for all mentions."""
        return np.concatenate(self.columns.pop(name))

    def add(self, mentions: PackedMentions, documents: Sequence[int], first_word: int, first_partner: int) -> None:
        """The mentions of a batch of those `documents`, with their numbers made to count over the collection."""
        partners = mentions["partners"]
        mentions = mentions | {
            "documents": np.array(documents)[mentions["documents"]],
            "sentences": first_word + mentions["sentences"],  # no batch has more sentences than words
            "partners": np.where(partners == NO_PARTNER, NO_PARTNER, first_partner + partners),
            "sketches": mentions["sketches"].astype(np.float16),
        }
        self.layout = np.dtype([(name, column.dtype, column.shape[1:]) for name, column in mentions.items()])
        records = np.zeros(len(partners), self.layout)
        for name, column in mentions.items():
            records[name] = column
        self.file.write(records.tobytes())
        self.count += len(records)
        for name in _WHOLE_COLUMNS:
            self.columns[name].append(mentions[name].copy())

    def partners_of(self, rows: np.ndarray) -> np.ndarray:
        """Rows of the other store, rising."""
        return np.setdiff1d(self._records(rows)["partners"], [NO_PARTNER])

    def take(
        self,
        rows: np.ndarray,
        partner_rows: np.ndarray,
        bags: Sequence[np.ndarray],
        are_alike: np.ndarray | bool = True,
    ) -> PackedMentions:
        """As the model links them. A head is repeated if two mentions have it whose documents `are_alike`."""
        records = self._records(rows)
        mentions = {name: records[name].copy() for name in self.layout.names or ()}
        partners = mentions["partners"]
        numbers, documents = np.unique(mentions["documents"], return_inverse=True)
        own_bags = short_bags([bags[number] for number in numbers]) if len(rows) else np.zeros((0, 1), np.float32)
        heads = mentions["heads"]
        return mentions | {
            "partners": np.where(np.isin(partners, partner_rows), np.searchsorted(partner_rows, partners), NO_PARTNER),
            "document_bags": own_bags[documents],
            "are_repeated": ((heads[:, None] == heads) & are_alike).sum(1) > 1,
        }

    def _records(self, rows: np.ndarray) -> np.ndarray:
        size = self.layout.itemsize
        records = bytearray()
        for row in rows.tolist():
            self.file.seek(row * size)
            records += self.file.read(size)
        return np.frombuffer(records, self.layout)
