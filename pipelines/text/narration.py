"""Tells whether a text's writer says *I*."""

from collections.abc import Sequence

from .document import Document

_MOST_WORDS_PER_I = 100  # a third-person text may have an aside, or a quotation whose marks do not pair up


def narrators_words(document: Document) -> list[bool]:
    """For each word, whether it is a form of *I* outside any quotation."""
    forms = {form for form, each in document.language.pronouns.items() if each.person == 1 and not each.is_plural}
    words = zip(document.wording.forms, document.quotation_numbers, strict=True)
    return [not quotation and form.lower() in forms for form, quotation in words]


def is_first_person(is_narrator: Sequence[bool]) -> bool:
    """Of some words, as `narrators_words` gives them."""
    return sum(is_narrator) * _MOST_WORDS_PER_I > len(is_narrator)
