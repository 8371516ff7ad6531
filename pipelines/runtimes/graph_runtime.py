"""Runs a whole span model from its ONNX graphs, without torch."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import nullcontext
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ...modeling.batch import DocumentBatch
from .interface import Runtime, Step, StepScores
from .locks import ProcessLock
from .sessions import Session, in_threads
from .steps.links import LinkScores
from .steps.span import FindMentions, FoundMentions, ScoreLinks

# The graphs.
ENCODER = "encoder"  # one window's vectors
WORD_TAGS = "word-tags"  # of a batch, if the model has a tagger
LINKS = "links"  # of a run of mentions

EMBEDDINGS = "embeddings"  # an input of every graph
COLUMN = "columns."  # opens the name of each output that the linker reads
_ANAPHORS_PER_BLOCK = 256


def mentions_graph(scheme: int, is_given: bool) -> str:
    """That which finds and describes a batch's mentions, or only describes them."""
    return f"{'given' if is_given else 'found'}-mentions-{scheme}"


class GraphSource(ABC):
    """A span model as graphs."""

    names: list[str]
    schemes: list[str]

    @property
    @abstractmethod
    def embeddings(self) -> np.ndarray:
        """[vocabulary, embedding]"""

    @abstractmethod
    def graph(self, name: str) -> bytes | str:
        """One of `names`, or the path of its file."""


class GraphRuntime(Runtime):
    def __init__(self, source: GraphSource, thread_count: Callable[[], int]) -> None:
        self.source = source
        self.thread_count = thread_count
        self._lock = ProcessLock()
        self._sessions: dict[str, Session] = {}
        self._all_threads = ProcessLock()

    @property
    def overlaps(self) -> bool:
        return self.thread_count() > 1

    def session(self, name: str) -> Session:
        """Each starts at its first use."""
        with self._lock:
            if name not in self._sessions:
                self._sessions[name] = Session(self.source.graph(name))
            return self._sessions[name]

    def run(self, step: Step[StepScores]) -> StepScores:
        methods: dict[type, Callable[[Any], Any]] = {FindMentions: self._find_mentions, ScoreLinks: self._score_links}
        return methods[type(step)](step)

    def _find_mentions(self, step: FindMentions) -> FoundMentions:
        finder = self.session(mentions_graph(self.source.schemes.index(step.scheme), step.given is not None))
        arrays = vars(step) | vars(step.batch) | {"states": self.read(step.batch), EMBEDDINGS: self.source.embeddings}
        found = finder.run(arrays)
        columns = {name.removeprefix(COLUMN): found.pop(name) for name in list(found) if name.startswith(COLUMN)}
        found["word_tags"] = np.zeros((len(step.batch.documents), 0), np.float32)
        if step.with_word_tags and WORD_TAGS in self.source.names:
            found |= self.session(WORD_TAGS).run(arrays)
        return FoundMentions(columns=columns, **found)

    def read(self, batch: DocumentBatch[np.ndarray]) -> np.ndarray:
        """[tokens, hidden]. Each window runs alone, so that no other changes its rounding."""
        encoder = self.session(ENCODER)
        embeddings = self.source.embeddings

        def encode(window: slice) -> np.ndarray:
            arrays = {"input_ids": batch.input_ids[None, window], "token_marks": batch.token_marks[None, window]}
            return encoder.run(arrays | {EMBEDDINGS: embeddings})["states"][0]

        windows = [slice(*ends) for ends in pairwise(accumulate(batch.window_lengths, initial=0))]
        threads = self.thread_count()
        # Two batches that shared the cores would end together, and then both leave them idle.
        with self._all_threads if len(windows) >= threads > 1 else nullcontext():
            return np.concatenate(in_threads(encode, windows, threads))

    def _score_links(self, step: ScoreLinks) -> LinkScores:
        linker = self.session(LINKS)
        count = len(step.columns["priors"])
        if not count:
            return LinkScores(np.zeros((0, 1), np.int64), np.zeros((0, 1), np.float32))
        settled = min(step.settled, count - 1)
        arrays = step.columns | {EMBEDDINGS: self.source.embeddings}
        blocks = np.split(np.arange(settled, count), range(_ANAPHORS_PER_BLOCK, count - settled, _ANAPHORS_PER_BLOCK))
        links = in_threads(lambda anaphors: linker.run(arrays | {"anaphors": anaphors}), blocks, self.thread_count())
        candidates = np.concatenate([block["candidates"] for block in links])
        scores = np.concatenate([block["scores"] for block in links])
        skipped_rows = [(settled, 0), (0, 0)]
        return LinkScores(np.pad(candidates, skipped_rows), np.pad(scores, skipped_rows, constant_values=-np.inf))
