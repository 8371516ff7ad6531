"""What a model reads of a document: its prose, without markup and layout."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial, reduce
from itertools import pairwise
from typing import Self

import numpy as np

from ..languages.base import Language, Title
from .document import Document, Turn
from .edits import Edit, EditedText
from .inline_markup import (
    addresses,
    character_references,
    code_and_tags,
    defined_labels,
    emphasis,
    images,
    links,
    references,
)
from .layout import double_spacing, quotation_marks_of_mail
from .markup import blocks, underlines, unmarked_code
from .spans import Span, WordRange
from .time_stamps import time_stamps
from .turns import among_headings, speakers_of, turns_of, with_turns


@dataclass(frozen=True)
class Prose:
    """Two documents with the same words and sentences, and what may not be done to some of those words."""

    in_place: Document  # at the source's offsets, with spaces in the place of markup
    clean: Document  # as it would have been typed without markup
    code: frozenset[int] = frozenset()  # words that are code or an address
    locked: frozenset[int] = frozenset()  # words that must not change, as a link or a program depends on them
    added: frozenset[int] = (
        frozenset()
    )  # the full stops after headings and the colons of turns, which the source does not have
    headings: Sequence[WordRange] = ()

    @classmethod
    def of(cls, document: Document, given_spans: Sequence[Span] = ()) -> Self:
        """Each given span starts and ends with a word of the prose, even within a word or a block of code."""
        edited = _without_markup(document.text, document.language, given_spans) if document.is_raw else None
        offsets = sorted({offset for span in given_spans for offset in span})
        if edited is None or not (edited.removed or edited.code or edited.unescaped):
            plain = _cut_at(document, offsets)
            plain = with_turns(plain, plain.turns) if plain.turns else plain
            return cls(plain, plain, locked=_words_in(plain, edited.locked if edited else []))
        clean = Document.from_text(edited.text, document.language)
        clean = _cut_at(clean, np.searchsorted(edited.origins, offsets).tolist())
        bounds = np.array(clean.words, dtype=np.int64).reshape(-1, 2)
        starts = edited.origins[bounds[:, 0]]
        lasts = edited.origins[bounds[:, 1] - 1]
        ends = lasts + edited.widths[lasts]
        spaces = {(start, end): " " * (end - start) for start, end in edited.removed}
        in_place = replace(
            document,
            text=reduce(_filled, [edited.unescaped, spaces, edited.added], document.text),
            words=list(zip(starts.tolist(), ends.tolist(), strict=True)),
            sentence_starts=clean.sentence_starts,
            speakers=speakers_of(clean),
            is_raw=False,
            unspaced_starts=frozenset(starts[1:][bounds[1:, 0] == bounds[:-1, 1]].tolist()),
            turns=among_headings([_in_source(turn, edited) for turn in turns_of(clean)], edited.headings, edited.code),
        )
        escaped = _words_in(in_place, list(edited.unescaped)) - _words_in(in_place, edited.code)
        in_place = replace(in_place, spellings={in_place.words[word]: clean.wording.form(word) for word in escaped})
        if document.turns:
            in_place = with_turns(in_place, document.turns)
            clean = replace(clean, sentence_starts=in_place.sentence_starts)
        return cls(
            in_place,
            clean,
            code=_words_in(in_place, edited.code),
            locked=_words_in(in_place, edited.locked),
            added=_words_in(in_place, list(edited.added)),
            headings=[words for words in map(in_place.word_range, sorted(edited.headings)) if words[0] < words[1]],
        )

    @cached_property
    def title(self) -> Title | None:
        """What the first heading names, unless a sentence ends before it."""
        if not self.headings:
            return None
        document = self.in_place
        wording = document.wording
        first, end = self.headings[0]
        last_words = {wording.form(start - 1) for start in document.sentence_starts if start <= first}
        if last_words & document.language.sentence_marks.full_stops:
            return None
        return document.language.title_in(wording, first, end - (end - 1 in self.added))

    def phrase(self, span: Span) -> str:
        """What a span of the source says, without its markup."""
        if self.clean is self.in_place:
            return self.clean.text[slice(*span)]
        first, end = self.in_place.word_range(span)
        pieces = []
        for index in range(first, end):
            if index > first:
                pieces.append(self.clean.text[self.clean.words[index - 1][1] : self.clean.words[index][0]])
            document = self.in_place if index in self.code else self.clean
            pieces.append(document.text[slice(*document.words[index])])
        return "".join(pieces)

    def may_be_mention(self, words: WordRange) -> bool:
        """Code is none by itself, and a mention starts and ends with words of the source."""
        first, end = words
        return self.added.isdisjoint((first, end - 1)) and not self.code.issuperset(range(first, end))


def _without_markup(source: str, language: Language, protected: Sequence[Span]) -> EditedText:
    """Each step reads what the last one left, so markup within code is none, and a quoted mail may hold a list."""
    edited = EditedText(source, protected)
    shortcuts = partial(references, labels=defined_labels(source))
    steps: list[Callable[[str], Iterable[Edit]]] = [partial(time_stamps, language=language)]
    steps += [quotation_marks_of_mail, double_spacing, underlines, blocks]
    steps += [code_and_tags, images, links, shortcuts, addresses, emphasis, emphasis]
    steps += [character_references, unmarked_code]  # what a reference stands for is no markup
    for find_edits in steps:
        edited.apply(find_edits(edited.text))
    return edited


def _in_source(turn: Turn, edited: EditedText) -> Turn:
    label = edited.source_span(*turn.label) if turn.label else None
    start, end = turn.content
    return turn._replace(label=label, content=(int(edited.origins[start]), int(edited.origins[end])))


def _cut_at(document: Document, offsets: list[int]) -> Document:
    """Cuts each word in which one of the sorted offsets falls."""
    if not offsets:
        return document
    words: list[Span] = []
    first_pieces = []
    for start, end in document.words:
        first_pieces.append(len(words))
        inner = offsets[bisect_right(offsets, start) : bisect_left(offsets, end)]
        words += pairwise([start, *dict.fromkeys(inner), end])
    sentence_starts = [first_pieces[index] for index in document.sentence_starts]
    return replace(document, words=words, sentence_starts=sentence_starts, is_raw=False)


def _filled(text: str, fillings: Mapping[Span, str]) -> str:
    """Each filling is as long as its span."""
    pieces = []
    done = 0
    for (start, end), filling in sorted(fillings.items()):
        if end > done:
            pieces += [text[done:start], filling[max(0, done - start) :]]
            done = end
    return "".join(pieces) + text[done:]


def _words_in(document: Document, spans: list[Span]) -> frozenset[int]:
    return frozenset(index for span in spans for index in range(*document.word_range(span)))
