"""Finds where one work ends and another begins, as in an anthology: few words bridge it, and the cast changes."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator

import numpy as np

from ..languages.wording import Wording
from .document import Document
from .narration import is_first_person, narrators_words
from .segmentation import starts_paragraph

# In words.
_SHORTEST_WORK = 1000
_LONGEST_BRIDGE = 2000
_NEAR = 1500
_FAR = 15_000

_WEIGHT_OF_A_NAME = 3
_SHARE_AT_A_HEADING = 0.5  # of the bridges, that counts there
_FEWEST_NAMES = 8  # uses, for a cast to be known
# Cosines of the names' counts on the two sides. A subplot has another cast nearby, but the old one comes back.
_MOST_LIKENESS_NEAR = 0.1
_MOST_LIKENESS_FAR = 0.15


def find_breaks(document: Document) -> list[int]:
    """The first word of each work but the first."""
    wording = document.wording
    names = _NameUses(document, wording)
    is_narrator = narrators_words(document)
    breaks = []
    for word in _weakest_places(document, wording, _bridges(document, wording, names.forms, is_narrator)):
        before = names.between(word - _NEAR, word)
        after = names.between(word, word + _NEAR)
        sides = (is_narrator[max(0, word - _NEAR) : word], is_narrator[word : word + _NEAR])
        # One narrator may travel on alone, so two are told apart only if each has a cast.
        known = min if all(map(is_first_person, sides)) else max
        if known(before.total(), after.total()) < _FEWEST_NAMES or _cosine(before, after) > _MOST_LIKENESS_NEAR:
            continue
        if _cosine(names.between(word - _FAR, word), names.between(word, word + _FAR)) <= _MOST_LIKENESS_FAR:
            breaks.append(word)
    return breaks


class _NameUses:
    def __init__(self, document: Document, wording: Wording) -> None:
        language = document.language
        counts = Counter(wording.forms)
        self.wording = wording
        self.forms = {
            form
            for form, word in {form: word for word, form in enumerate(wording.forms)}.items()
            if form.istitle() and form in wording.within_clauses and counts[form] > counts[form.lower()]
            if language.stem_of(form).weight and language.traits_of(wording, word, word + 1).name
        }
        self.words = [word for word, form in enumerate(wording.forms) if form in self.forms]

    def between(self, first: int, end: int) -> Counter[str]:
        words = self.words[bisect_left(self.words, first) : bisect_left(self.words, end)]
        return Counter(map(self.wording.form, words))


def _bridges(document: Document, wording: Wording, names: set[str], is_narrator: list[bool]) -> np.ndarray:
    """[words] How firmly repeated stems tie each word to the text before it. A short gap ties more firmly."""
    changes = np.zeros(len(wording.forms) + 1)
    latest: dict[int | None, int] = {}  # by stem; None is the narrator
    for word, form in enumerate(wording.forms):
        entry = document.language.stem_of(form)
        if not entry.weight and not is_narrator[word]:
            continue
        stem = None if is_narrator[word] else entry.stem
        previous = latest.get(stem)
        if previous is not None and word - previous < _LONGEST_BRIDGE:
            strength = math.log(_LONGEST_BRIDGE / (word - previous)) * (_WEIGHT_OF_A_NAME if form in names else 1)
            changes[previous + 1] += strength
            changes[word + 1] -= strength
        latest[stem] = word
    return np.cumsum(changes)[:-1]


def _weakest_places(document: Document, wording: Wording, bridges: np.ndarray) -> Iterator[int]:
    """The sentences, or the paragraphs of a text that has them, with weaker bridges than any other nearby."""
    starts = [word for word in document.sentence_starts if _SHORTEST_WORK < word < len(bridges) - _SHORTEST_WORK]
    starts = [word for word in starts if starts_paragraph(document.text, document.words, word)] or starts
    strengths = bridges[starts] * [_SHARE_AT_A_HEADING if _opens_heading(wording, word) else 1 for word in starts]
    for index, word in enumerate(starts):
        low = bisect_left(starts, word - _SHORTEST_WORK)
        high = bisect_left(starts, word + _SHORTEST_WORK)
        if low + strengths[low:high].argmin() == index:
            yield word


def _opens_heading(wording: Wording, word: int) -> bool:
    """As *THE SISTERS* and *Chapter 1* do."""
    first = wording.form(word)
    second = wording.form(word + 1)
    return any(len(form) > 2 and form.isupper() for form in (first, second)) or (first.istitle() and second.isdigit())


def _cosine(first: Counter[str], second: Counter[str]) -> float:
    shared = sum(count * second[name] for name, count in first.items())
    return shared and shared / (math.hypot(*first.values()) * math.hypot(*second.values()))
