"""The one form that text takes between a reader or a caller and the featuriser."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple, Self

from ..languages.base import Language
from ..languages.table import DEFAULT_LANGUAGE, language_of
from ..languages.wording import Wording
from .quotations import number_quotations, quotation_ranges
from .segmentation import find_sentence_starts, find_words
from .spans import Span, WordRange


class Turn(NamedTuple):
    """What one speaker of a transcript says at a time."""

    speaker: str
    label: Span | None  # where the text names the speaker
    content: Span
    listener: str | None = None  # where that is given


@dataclass(frozen=True)
class Document:
    """A text with its words, sentences and clusters. Offsets count characters; ends are exclusive.

    Example:
        >>> document = Document.from_text("Marta left. She didn’t return.")
        >>> document.forms[3:6], document.sentence_starts
        (['She', 'did', 'n’t'], [0, 3])
    """

    text: str
    words: list[Span]
    sentence_starts: list[int]  # index of each sentence's first word
    speakers: list[str] = field(default_factory=list)  # one per sentence ("" if unknown), or none
    clusters: list[list[Span]] = field(default_factory=list)
    id: str = ""
    is_raw: bool = field(default=False, compare=False, kw_only=True)  # no one gave its words, so it may hold markup
    turns: list[Turn] | None = field(default=None, compare=False, kw_only=True, repr=False)  # None: not looked for yet
    language: Language = field(default=DEFAULT_LANGUAGE, compare=False, kw_only=True, repr=False)  # whose rules hold
    # The words that read otherwise than the text has them, as `&rsquo;s` does.
    spellings: dict[Span, str] = field(default_factory=dict, compare=False, kw_only=True, repr=False)
    # Where the words start that have no space before them, though the text may have some in the place of markup.
    unspaced_starts: frozenset[int] = field(default=frozenset(), compare=False, kw_only=True, repr=False)

    @classmethod
    def from_text(cls, text: str, language: Language | None = None) -> Self:
        """Finds the words and sentences of raw text, which is kept as it is. Its language is guessed unless given."""
        language = language or language_of(text)
        words = find_words(text, language)
        return cls(text, words, find_sentence_starts(text, words, language), is_raw=True, language=language)

    @classmethod
    def from_sentences(
        cls, sentences: Sequence[Sequence[str]], speakers: Sequence[str] = (), language: Language | None = None
    ) -> Self:
        """Joins given words as their language does, in English by spaces. An empty sentence is left out."""
        forms = [word for sentence in sentences for word in sentence]
        language = language or language_of(" ".join(forms))
        starts = accumulate((len(form) + len(language.word_separator) for form in forms), initial=0)
        first_words = list(accumulate(map(len, sentences), initial=0))
        kept = [index for index, sentence in enumerate(sentences) if sentence]
        return cls(
            text=language.word_separator.join(forms),
            words=[(start, start + len(form)) for start, form in zip(starts, forms, strict=False)],
            sentence_starts=[first_words[index] for index in kept],
            speakers=[speakers[index] for index in kept] if any(speakers) else [],
            language=language,
        )

    @property
    def forms(self) -> list[str]:
        """The text of each word."""
        return [self.spellings.get(word) or self.text[word[0] : word[1]] for word in self.words]

    @cached_property
    def wording(self) -> Wording:
        """Its words as a language's rules see them."""
        return Wording(self.text, self.words, self.forms, self.sentence_starts, self.language.clause_openers)

    @cached_property
    def quotation_numbers(self) -> list[int]:
        """For each word, which quotation in unambiguous marks it is in, from 1, or 0. Models are trained on these."""
        return number_quotations(self.wording, self.language)

    @cached_property
    def quotations(self) -> list[WordRange]:
        """With their marks. Those in marks that are also apostrophes count too, and so does speech after a dash."""
        pattern = self.language.single_quotation_pattern
        single = [self.word_range(found.span()) for found in pattern.finditer(self.text)] if pattern else []
        return self.language.speech_in(self.wording, quotation_ranges(self.quotation_numbers, single))

    @property
    def sentence_ranges(self) -> list[WordRange]:
        """Each sentence as a range of word indices."""
        return list(pairwise([*self.sentence_starts, len(self.words)]))

    def word_range(self, span: Span) -> WordRange:
        """The range of the words that a character span touches; empty if it touches none."""
        return (
            bisect_right(self.words, span[0], key=lambda word: word[1]),
            bisect_left(self.words, span[1], key=lambda word: word[0]),
        )

    def character_span(self, word_range: WordRange) -> Span:
        """The characters from the first to the last word of a range."""
        return self.words[word_range[0]][0], self.words[word_range[1] - 1][1]

    def with_word_clusters(self, clusters: Iterable[Iterable[WordRange]]) -> Self:
        """A copy with clusters that are given as word ranges."""
        return replace(self, clusters=[[self.character_span(span) for span in spans] for spans in clusters])

    def as_raw_text(self) -> Self:
        """The same text and clusters, without the words, sentences and speakers that a corpus gave."""
        return replace(self.from_text(self.text, self.language), clusters=self.clusters, id=self.id, turns=self.turns)
