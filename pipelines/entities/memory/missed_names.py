"""Finds the uses of a known person's name that are in no mention."""

from collections.abc import Iterator
from itertools import groupby

from ....modeling.batch import WordBounds
from ...text.document import Document
from ..known_names import is_whole_name
from .entity import Entity
from .names import NameIndex

_FEWEST_USES = 3  # of a name, for it to be known


def missed_names(
    document: Document, words: range, is_read: bytearray, index: NameIndex
) -> Iterator[tuple[WordBounds, Entity]]:
    """`is_read` marks the words that are a mention, or a mention's name."""
    if not any(each.is_person for each in index.entities()):
        return
    wording = document.wording
    language = document.language
    capitalised = [word for word in words if wording.forms[word][0].isupper()]
    for _, run in groupby(enumerate(capitalised), key=lambda each: each[1] - each[0]):
        own = [word for _, word in run]
        if is_read[own[-1]] or wording.forms[own[-1]].lower() not in index.bearers:
            continue
        first = max(word for word in own if word == own[0] or word in wording.sentence_starts)
        traits = language.traits_of(wording, first, own[-1] + 1)
        if traits.name is None or traits.name_words is None or any(is_read[slice(*traits.name_words)]):
            continue
        bearers = [each for each in index.sharing(traits.name) if each.names[traits.name] >= _FEWEST_USES]
        found = WordBounds.of_range(traits.name_words)
        if len(bearers) == 1 and bearers[0].is_person and _is_a_phrase(document, found):
            yield found, bearers[0]


def _is_a_phrase(document: Document, words: WordBounds) -> bool:
    """Not *another Ana*, *the Lind farm* or *Ana-like*. Schemes differ on where *Ana's* ends, so that is left too."""
    wording = document.wording
    language = document.language
    following = wording.form_after(words.last)
    is_cut = following == "-" or language.without_possessive(following) != following
    has_article = wording.form_before(words.first).lower() in language.indefinite_words | language.definite_words
    return not is_cut and not has_article and is_whole_name(wording, *words.as_range(), language)
