"""Which languages a trained model reads."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ...configuration.base import AnaphorConfig
from ...pipelines.languages.guess import UNNAMED, foreign_language, guess_language
from ..texts import join_paragraphs

_MOST_TEXTS = 500  # of each corpus
_ENOUGH_CHARACTERS = 1000  # to tell any language
# Of a corpus. Less is a stray text or a wrong guess, and teaches the model no language.
_MIN_SHARE = 0.03
_MIN_UNNAMED_SHARE = 0.2  # as a model with such a language turns no text away


def languages_of(corpora: Iterable[Sequence[str]]) -> list[str]:
    """The languages of some corpora's texts, the most used first. "und" stands for those that have no name here."""
    characters: Counter[str] = Counter()
    for texts in corpora:
        own = _characters_by_language(texts)
        for language, count in own.items():
            if count >= own.total() * (_MIN_UNNAMED_SHARE if language == UNNAMED else _MIN_SHARE):
                characters[language] += count
    return [language for language, _ in characters.most_common()]


def _characters_by_language(texts: Sequence[str]) -> Counter[str]:
    step = 1 + len(texts) // _MOST_TEXTS
    characters: Counter[str] = Counter()
    untold = []
    for text in texts[::step]:
        if language := _language_of(text):
            characters[language] += step * len(text)
        else:
            untold.append(text)
    for passage in join_paragraphs(untold, _ENOUGH_CHARACTERS):  # short texts may tell together
        if language := _language_of(passage):
            characters[language] += step * len(passage)
    return characters


def _language_of(text: str) -> str | None:
    """As `guess_language`, but "und" for a language that is surely not English and has no name here."""
    return foreign_language(text, ["en"]) or guess_language(text)


@contextmanager
def reading_any_language(config: AnaphorConfig) -> Iterator[None]:
    """Labelled text is scored whatever its language, as a model may be trained on one and tried on another."""
    languages = config.languages
    config.languages = []
    try:
        yield
    finally:
        config.languages = languages
