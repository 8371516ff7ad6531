"""The corpora that a run trains on, tunes on and is tested on."""

from collections.abc import Callable
from typing import Generic

from ...configuration.errors import AnaphorError
from ..corpora.corpus import HELD_OUT
from ..corpora.holding_out import HoldOutRule
from ..recipe import Recipe, Source
from .exclusion import AnyCorpus, Exclusion
from .overlap import ScoredTexts


class Splits(Generic[AnyCorpus]):
    """`read` takes a source, and the split to read unless the source names its own."""

    def __init__(self, recipe: Recipe, read: Callable[[Source, str], AnyCorpus], rule: HoldOutRule) -> None:
        self.train = [read(source, "train") for source in recipe.train]
        self.dev = [read(source, "dev") for source in recipe.dev]
        self.test = [read(source, "test") for source in recipe.test]
        self.rule = rule

    def __getitem__(self, split: str) -> list[AnyCorpus]:
        return {"train": self.train, "dev": self.dev, "test": self.test}[split]

    def ensure_dev(self) -> None:
        """Without dev data, a part of each training corpus is held out."""
        if not self.dev:
            parts = [corpus.hold_out(self.rule) for corpus in self.train]
            self.train = [kept for kept, _ in parts]
            self.dev = [held_out for _, held_out in parts]

    def drop_scored(self, scored: ScoredTexts) -> None:
        """Public corpora draw on the same sources. What users label themselves loses only what they exclude."""
        self.train = [corpus.without_texts(scored.overlap) if corpus.is_public else corpus for corpus in self.train]

    def drop_excluded(self, exclusion: Exclusion) -> None:
        """From the training data, and from what was held out of it."""
        if not exclusion.texts:
            return
        self.train = [exclusion.drop_from(corpus) for corpus in self.train]
        if self.train and not any(corpus.documents for corpus in self.train):
            names = ", ".join(corpus.name for corpus in self.train)
            raise AnaphorError(f"{names}: `exclude` leaves nothing to train on")
        for index, corpus in enumerate(self.dev):
            if corpus.split == HELD_OUT:
                self.dev[index] = exclusion.drop_from(corpus)
                if not self.dev[index].documents:
                    self.train[index], self.dev[index] = self.train[index].hold_out(self.rule)
