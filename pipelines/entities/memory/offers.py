"""The spans that a model offers as mentions, and which of them the memory reads."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from ....modeling.batch import WordBounds
from ...languages.base import Traits
from ...text.document import Document
from .guesses import Guess


class Offer(NamedTuple):
    row: int  # in the links
    words: WordBounds
    probability: float
    traits: Traits
    guess: Guess
    twins: tuple[int, ...] = ()  # the rows of the spans that it stands for


def offer_of(document: Document, row: int, words: WordBounds, probability: float, guess: Guess) -> Offer:
    traits = document.language.traits_of(document.wording, *words.as_range())
    if traits.leaning is not None:
        guess = guess._replace(leaning=traits.leaning)
    elif not traits.is_named_first(document.wording.form(words.first)):
        guess = guess._replace(leaning=0.0)  # a job, or a surname after a title, says nothing of gender
    return Offer(row, words, probability, traits, guess)


def without_twins(offers: Iterable[Offer]) -> list[Offer]:
    """One of the spans around each name or pronoun: of *Ana* and *Ana, who left*, or of *they* and *they both*."""
    by_core: dict[Hashable, list[Offer]] = defaultdict(list)
    for offer in offers:
        own_word = (offer.words.first, offer.words.first + 1)
        by_core[own_word if offer.traits.pronoun else offer.traits.name_words or offer.row].append(offer)
    kept = (
        own[0] if len(own) == 1 else max(own, key=_rank)._replace(twins=tuple(each.row for each in own))
        for own in by_core.values()
    )
    return sorted(kept, key=lambda offer: offer.row)


def _rank(offer: Offer) -> tuple[bool, float]:
    """A model is often wrong about where an aside ends. One more word, as in *Ana's*, is for it to judge."""
    name_words = offer.traits.name_words
    return name_words is None or offer.words.last <= name_words[1], offer.probability
