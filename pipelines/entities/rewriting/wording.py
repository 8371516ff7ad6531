"""A text's words, with all that the rules of rewriting ask about them."""

from bisect import bisect_right
from functools import cached_property

from ...text.prose import Prose
from ...text.quotations import number_quotations
from ...text.spans import Span
from ...text.turns import infer_speakers
from .word_tags import WordTags

OPENING_QUOTES = frozenset(['"', "'", "“", "‘", "«", "``", "`"])
CLOSING_QUOTES = frozenset(['"', "'", "”", "’", "»", "''"])


class Wording:
    """Words are counted by index, and spans are ranges of words. `tags` is None for a model without a tagger."""

    def __init__(self, prose: Prose, tags: WordTags | None) -> None:
        self.prose = prose
        self.document = prose.clean
        self.forms = prose.clean.forms
        self.tags = tags
        self.sentence_starts = set(prose.clean.sentence_starts)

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
        return self.document.text[self.document.words[word - 1][1] : self.document.words[word][0]]

    def sentence_of(self, word: int) -> int:
        return bisect_right(self.document.sentence_starts, word) - 1

    def opens_clause(self, word: int) -> bool:
        """Whether a word would have a capital whatever it is."""
        before = self.form_before(word)
        return not before or before in OPENING_QUOTES or before in (":", "]", ".", "!", "?", "-", "•")

    def is_quoted_alone(self, span: Span) -> bool:
        """As a title is, or a word that is spoken of."""
        closing = span[1] + (self.form(span[1]) in (",", "."))
        return self.form(span[0] - 1) in OPENING_QUOTES and self.form(closing) in CLOSING_QUOTES

    def voice(self, word: int) -> tuple[int, str]:
        """Equal for two words in which *I* is the same person."""
        return self._quotations[word], self._speakers[self.sentence_of(word)] if self._speakers else ""

    @cached_property
    def within_clauses(self) -> set[str]:
        """The forms of the words whose case is their own."""
        return {form for word, form in enumerate(self.forms) if not self.opens_clause(word)}

    @cached_property
    def apostrophe(self) -> str:
        return "’" if self.document.text.count("’") > self.document.text.count("'") else "'"

    @cached_property
    def _quotations(self) -> list[int]:
        return number_quotations(self.document)

    @cached_property
    def _speakers(self) -> list[str]:
        offsets = [self.document.words[first][0] for first in self.document.sentence_starts]
        return self.document.speakers or infer_speakers(self.document.text, offsets)
