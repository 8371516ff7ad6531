"""Keeps the texts that a recipe excludes out of its training data."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from ...configuration.errors import AnaphorError
from ..recipe import Recipe, Source
from ..texts import NAMES, PLAIN_SUFFIXES, read_texts
from .overlap import ScoredTexts


class Exclusion:
    """A recipe's `exclude`. `read_labelled` gives the texts of a source that is in the form of the task's own data."""

    def __init__(
        self, recipe: Recipe, read_labelled: Callable[[Source], Iterable[str]], data_dir: str | None, encoding: str
    ) -> None:
        self.texts = [text for source in recipe.exclude for text in _read(source, read_labelled, data_dir, encoding)]
        self.dropped: list[str] = []

    def apply(
        self,
        train: list[Any],
        dev: list[Any],
        field: str,
        hold_out: Callable[[Any], tuple[Any, Any]],
        text_of: Callable[[Any], str] = lambda item: item.text,
    ) -> None:
        """Changes the corpora of `train`, and those of `dev` that were held out of them. `field` has their items."""
        if not self.texts:
            return
        excluded = ScoredTexts(self.texts)

        def without_excluded(corpus: Any) -> Any:
            items = getattr(corpus, field)
            copied = set(filter(excluded.overlap, set(map(text_of, items))))
            self.dropped += sorted(copied)
            return replace(corpus, **{field: [item for item in items if text_of(item) not in copied]})

        train[:] = map(without_excluded, train)
        if train and not any(getattr(corpus, field) for corpus in train):
            raise AnaphorError(f"{', '.join(corpus.name for corpus in train)}: `exclude` leaves nothing to train on")
        for index, corpus in enumerate(dev):
            if corpus.split == "held-out":
                dev[index] = without_excluded(corpus)
                if not getattr(dev[index], field):
                    train[index], dev[index] = hold_out(train[index])

    def digest(self) -> str:
        return sha256(ascii(self.dropped).encode()).hexdigest()

    def notes(self) -> list[str]:
        return [f"`exclude` leaves out {len(self.dropped):,} of the training texts"] if self.dropped else []


def _read(
    source: Source, read_labelled: Callable[[Source], Iterable[str]], data_dir: str | None, encoding: str
) -> list[str]:
    """A file or a folder may hold labelled texts, plain ones or both."""
    if source.corpus in NAMES:
        return list(read_texts(source, "test", data_dir, encoding))
    plain: list[str] = []
    path = Path(source.corpus).expanduser()
    # A damaged file of another kind must not pass for plain text, as it would then exclude nothing.
    if path.is_dir() or path.suffix.lower() in PLAIN_SUFFIXES:
        with suppress(AnaphorError):
            plain = list(read_texts(source, "test", data_dir, encoding))
    try:
        return [*plain, *read_labelled(source)]
    except AnaphorError:
        if not plain:
            raise
        return plain
