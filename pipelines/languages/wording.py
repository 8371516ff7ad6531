"""A text's words, as a language's rules see them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Self

from .word_tags import Tag, WordTags

_OPENING_QUOTES = frozenset(['"', "'", "“", "‘", "«", "``", "`", "「", "『"])
_CLOSING_QUOTES = frozenset(['"', "'", "”", "’", "»", "''", "」", "』"])
_LONGEST_TITLE = 6  # words
_REACH = 40  # words


class Wording:
    """Words are counted by index. It has `tags` only from a model with a word tagger."""

    def __init__(
        self,
        text: str,
        words: Sequence[tuple[int, int]],
        forms: list[str],
        sentence_starts: Iterable[int],
        clause_openers: frozenset[str] = frozenset(),
    ) -> None:
        self.text = text
        self.words = words
        self.forms = forms
        self.sentence_starts = set(sentence_starts)
        self.clause_openers = _OPENING_QUOTES | clause_openers
        self.tags: WordTags | None = None
        self.is_lone_name = False

    def with_tags(self, tags: WordTags | None) -> Self:
        tagged = copy(self)
        tagged.tags = tags
        return tagged

    def as_lone_name(self) -> Self:
        """For a text that is nothing but a name, whose capitals are all its own."""
        named = copy(self)
        named.within_clauses = self.vocabulary
        named.is_lone_name = True
        return named

    def form(self, word: int) -> str:
        """Empty outside the text."""
        return self.forms[word] if 0 <= word < len(self.forms) else ""

    def form_after(self, word: int) -> str:
        """Within its sentence."""
        return "" if word + 1 in self.sentence_starts else self.form(word + 1)

    def form_before(self, word: int) -> str:
        """Within its sentence."""
        return "" if word in self.sentence_starts else self.form(word - 1)

    def gap_before(self, word: int) -> str:
        return self.text[self.words[word - 1][1] : self.words[word][0]]

    def phrase(self, first: int, end: int) -> str:
        return self.text[self.words[first][0] : self.words[end - 1][1]]

    def chance(self, word: int, *tags: Tag) -> float:
        """That a word has one of the tags; 0 without a tagger."""
        return 0.0 if self.tags is None else self.tags.chance(word, *tags)

    def opens_clause(self, word: int) -> bool:
        """Whether a word would have a capital whatever it is."""
        before = self.form_before(word)
        return not before or before in self.clause_openers or before in (":", "]", ".", "!", "?", "-", "•")

    def is_quoted_alone(self, first: int, end: int) -> bool:
        """As a title is, or a word that is spoken of."""
        closing = end + (self.form(end) in (",", "."))
        return self.form(first - 1) in _OPENING_QUOTES and self.form(closing) in _CLOSING_QUOTES

    def lower_forms_of_sentence(self, word: int) -> set[str]:
        """Of the words near one, within its sentence."""
        near = range(max(0, word - _REACH), min(len(self.forms), word + _REACH))
        first = max((at for at in near if at <= word and at in self.sentence_starts), default=near.start)
        end = min((at for at in near if at > word and at in self.sentence_starts), default=near.stop)
        return {form.lower() for form in self.forms[first:end]}

    def is_in_short_quotation(self, word: int) -> bool:
        """One with no punctuation of its own, as a title has none: *the song "Tell her now"*."""
        first = word
        while word - first < _LONGEST_TITLE and self.form(first - 1)[:1].isalnum():
            first -= 1
        end = word + 1
        while end - first <= _LONGEST_TITLE and self.form(end)[:1].isalnum():
            end += 1
        is_closed = self.form(end) in _CLOSING_QUOTES and not self.gap_before(end)
        return is_closed and self.form(first - 1) in _OPENING_QUOTES and not self.gap_before(first)

    @cached_property
    def vocabulary(self) -> set[str]:
        return set(self.forms)

    @cached_property
    def within_clauses(self) -> set[str]:
        """The forms of the words whose case is their own."""
        return {form for word, form in enumerate(self.forms) if not self.opens_clause(word)}

    @cached_property
    def words_before(self) -> defaultdict[str, set[str]]:
        """For each form, those that the text has right before it."""
        return _grouped(pairwise(reversed(self.forms)))

    @cached_property
    def words_after(self) -> defaultdict[str, set[str]]:
        return _grouped(pairwise(self.forms))

    @cached_property
    def apostrophe(self) -> str:
        """The one that the text uses most."""
        return "’" if self.text.count("’") > self.text.count("'") else "'"


def _grouped(pairs: Iterable[tuple[str, str]]) -> defaultdict[str, set[str]]:
    groups = defaultdict(set)
    for form, neighbour in pairs:
        groups[form].add(neighbour)
    return groups
