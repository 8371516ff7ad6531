"""Cuts a text where its subject changes, into runs of sentences that a model can read at once.

The cuts make the words most likely, if each story reuses its own (Eisenstein and Barzilay 2008). A story is of bounded
length, so time is in proportion to the text's.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .document import Document
from .segmentation import starts_paragraph
from .spans import WordRange

# Weights are in nats, and were chosen on Re-DocRED's training articles, joined.
_NEW_WORDS = 300  # the larger, the longer a story goes on expecting new words
_UNSEEN_COUNT = 0.3  # what a word counts for before its first use
_SHARED_ENTITY = 2  # for each entity that a sentence takes up from its story
_CUT = 1
_CUT_IN_PARAGRAPH = 3  # in a text that has paragraphs
_CUT_BEFORE_PRONOUN = 6  # which comes before any name in its sentence
_CUT_BEFORE_NO_NAME = 6  # as a story usually opens with one


class Sentence(NamedTuple):
    words: WordRange
    tokens: int
    entities: frozenset[int]
    first_name: int | None  # the word at which it starts


def find_stories(document: Document, sentences: Sequence[Sentence], max_tokens: int) -> list[range]:
    """Of the sentences. Only a story of one sentence has more than `max_tokens`."""
    forms = document.wording.forms
    stems = [_content_stems(document, forms[slice(*sentence.words)]) for sentence in sentences]
    opens_paragraph = [starts_paragraph(document.text, document.words, sentence.words[0]) for sentence in sentences]
    has_paragraphs = any(opens_paragraph[1:])
    best = [0.0] + [-math.inf] * len(sentences)  # for the sentences before each
    openings = [0] * len(best)  # of the last story in that
    for first, opening in enumerate(sentences):
        is_in_paragraph = has_paragraphs and not opens_paragraph[first]
        score = best[first] - _cost_of_cut(document, opening) - _CUT_IN_PARAGRAPH * is_in_paragraph
        story = _Story()
        for last in range(first, len(sentences)):
            score += story.add(sentences[last], stems[last])
            if story.tokens > max_tokens and last > first:
                break
            if score > best[last + 1]:
                best[last + 1] = score
                openings[last + 1] = first
    stories = []
    end = len(sentences)
    while end:
        stories.append(range(openings[end], end))
        end = openings[end]
    return stories[::-1]


class _Story:
    def __init__(self) -> None:
        self.counts: Counter[int] = Counter()
        self.words = 0
        self.tokens = 0
        self.entities: set[int] = set()

    def add(self, sentence: Sentence, stems: set[int]) -> float:
        """How much likelier the sentence is here than with no story before it."""
        gain = float(_SHARED_ENTITY * len(sentence.entities & self.entities))
        for stem in stems:
            gain += math.log1p(self.counts[stem] / _UNSEEN_COUNT) - math.log1p(self.words / _NEW_WORDS)
            self.counts[stem] += 1
            self.words += 1
        self.tokens += max(sentence.tokens, 1)
        self.entities |= sentence.entities
        return gain


def _content_stems(document: Document, forms: list[str]) -> set[int]:
    return {entry.stem for entry in map(document.language.stem_of, forms) if entry.weight}


def _cost_of_cut(document: Document, sentence: Sentence) -> float:
    language = document.language
    first, end = sentence.words
    opening = document.wording.forms[first : end if sentence.first_name is None else sentence.first_name]
    pronouns = (language.pronouns.get(form.lower()) for form in opening)
    has_pronoun = any(pronoun and pronoun.person == 3 for pronoun in pronouns)
    opens_with_name = sentence.first_name is not None and all(
        form.lower() in language.definite_words for form in opening
    )
    return _CUT + _CUT_BEFORE_PRONOUN * has_pronoun + _CUT_BEFORE_NO_NAME * (not opens_with_name)
