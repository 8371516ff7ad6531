"""Keeps the texts that a recipe excludes out of its training data."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from ...configuration.errors import AnaphorError
from ..corpora.corpus import Corpus
from ..corpora.unseen_occupations import WINOBIAS_UNSEEN, mentions_unseen_occupation
from ..digest import digest_of
from ..recipe import Recipe, Source
from ..texts import NAMES, PLAIN_SUFFIXES, read_texts
from .overlap import ScoredTexts

AnyCorpus = TypeVar("AnyCorpus", bound=Corpus)


class Exclusion:
    """A recipe's `exclude`. `read_labelled` reads a split of a source that is in the form of the task's own data."""

    def __init__(
        self, recipe: Recipe, read_labelled: Callable[[Source, str], Corpus], data_dir: str | None, encoding: str
    ) -> None:
        self.texts = [text for source in recipe.exclude for text in _read(source, read_labelled, data_dir, encoding)]
        self.excluded = ScoredTexts(self.texts)
        self.spares_occupations = any(source.corpus == WINOBIAS_UNSEEN for source in recipe.exclude)
        self.dropped: list[str] = []

    def covers(self, text: str) -> bool:
        return self.excluded.overlap(text) or self.has_spared_occupation(text)

    def has_spared_occupation(self, text: str) -> bool:
        return self.spares_occupations and mentions_unseen_occupation(text)

    def drop_from(self, corpus: AnyCorpus) -> AnyCorpus:
        """The rest of the corpus. What it loses is remembered."""
        rest = corpus.without_texts(self.covers)
        self.dropped += sorted(set(corpus.texts) - set(rest.texts))
        return rest

    def digest(self) -> str:
        return digest_of([self.dropped])

    def notes(self) -> list[str]:
        return [f"`exclude` leaves out {len(self.dropped):,} of the training texts"] if self.dropped else []


def _read(
    source: Source, read_labelled: Callable[[Source, str], Corpus], data_dir: str | None, encoding: str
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
        return [*plain, *read_labelled(source, "test").texts]
    except AnaphorError:
        if not plain:
            raise
        return plain
