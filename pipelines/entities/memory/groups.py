"""Whom *they both* and a company's *we* stand for, where the links do not tell."""

from collections.abc import Sequence

from ....modeling.batch import WordBounds
from ...text.document import Document
from .entity import Entity
from .offers import Offer
from .speaker_cues import Placed

LISTS_REACH = 40  # words
_EMPLOYERS_REACH = 8  # words from a speaker's name


def counts_a_group(document: Document, offer: Offer) -> bool:
    """As *they* does in *they both* and *them all*."""
    pronoun = offer.traits.pronoun
    is_they = pronoun is not None and pronoun.is_plural and pronoun.person == 3
    return is_they and document.wording.form_after(offer.words.first).lower() in document.language.floating_words


def list_before(document: Document, word: int, placed: Sequence[Placed]) -> WordBounds | None:
    """The latest list of people, such as *Ana, Bo and the nurse*, if it is near."""
    near = [each for each in placed if word - LISTS_REACH <= each.words.last < word]
    people = sorted(each.words for each in near if each.entity.seems_human and not each.traits.pronoun)
    by_last = {words.last: words for words in people}  # the shortest
    wording = document.wording
    for last_member in reversed(people):
        if wording.form_before(last_member.first) != document.language.list_word:
            continue
        first = last_member.first - (wording.form(last_member.first - 2) == ",")
        members = 1
        while (member := by_last.get(first - 2)) and (members == 1 or wording.form_before(first) == ","):
            first = member.first
            members += 1
        if members > 1:
            return WordBounds(first, last_member.last)
    return None


def is_we(offer: Offer) -> bool:
    pronoun = offer.traits.pronoun
    return pronoun is not None and pronoun.is_plural and pronoun.person == 1


def is_organization(entity: Entity) -> bool:
    return bool(entity.names) and entity.type == "organization" and not entity.is_person


def company_of(we: Offer, speaker: Entity, placed: Sequence[Placed]) -> Entity | None:
    """The organisation that a quotation's *we* stands for, if there is one."""
    if is_organization(speaker):
        return speaker
    return _employer_of(speaker, placed) if we.guess.type == "organization" else None


def _employer_of(speaker: Entity, placed: Sequence[Placed]) -> Entity | None:
    """The one organisation that is named right by a speaker's name: *Ana Lind, the head of Acme*."""
    employers = {
        each.entity
        for each in placed
        if each.traits.name_words and is_organization(each.entity)
        if not speaker.named_at.isdisjoint(
            range(each.words.first - _EMPLOYERS_REACH, each.words.last + _EMPLOYERS_REACH)
        )
    }
    return employers.pop() if len(employers) == 1 else None
