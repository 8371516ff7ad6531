"""Finds the words and sentences of raw text, as character offsets."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import regex

from ..languages.base import Language
from .spans import Span

_PARAGRAPH_BREAK = regex.compile(r"\n[^\n]*\n|\r[^\n\r]*\r|[\f\u2029]")
_LINE_END = regex.compile(r"[\r\n\f\u2029]")
_WRAPPED_LINES = 0.5  # line ends within sentences, for each one between them
_SHORTEST_WRAPPED_LINE = 25  # characters, where there are no capitals to go by
_LINE = regex.compile(r"[^\r\n]+")
_LIST_ITEM = regex.compile(r"[ \t]*(?:[-*•#>]+|\d{1,3}[.)])[ \t]")

_NOTE_MARKS = regex.compile(r"(?:\[[^\[\]\r\n]{1,30}\])++(?=\s)")  # as in Wikipedia: [2], [citation needed]


def find_words(text: str, language: Language) -> list[Span]:
    return [match.span() for match in language.word_pattern.finditer(text)]


def starts_paragraph(text: str, words: Sequence[Span], index: int) -> bool:
    """Whether a blank line comes before a word. One line break is not enough: text may be hard-wrapped."""
    return index == 0 or bool(_PARAGRAPH_BREAK.search(text, words[index - 1][1], words[index][0]))


def paragraph_numbers(text: str, words: list[Span], sentence_starts: list[int]) -> list[int]:
    """For each sentence. A line is a paragraph too, as in a chat or a list, unless the text is wrapped."""
    gaps = [text[words[first - 1][1] : words[first][0]] for first in sentence_starts[1:]]
    between_sentences = sum(_LINE_END.search(gap) is not None for gap in gaps)
    is_wrapped = len(_LINE.findall(text.strip())) - 1 > (1 + _WRAPPED_LINES) * between_sentences
    pattern = _PARAGRAPH_BREAK if is_wrapped else _LINE_END
    return list(accumulate((pattern.search(gap) is not None for gap in gaps), initial=0))[: len(sentence_starts)]


def _fresh_lines(text: str, language: Language) -> Iterator[int]:
    """Where the text starts on each line that is a turn or a list item, or that follows a heading."""
    for before, line in pairwise(_LINE.finditer(text)):
        opening = line[0].lstrip()
        heading = before[0].strip()
        # Wrapping would not have ended a line at half the length of the next.
        is_heading = 2 * len(heading) < len(opening) and heading[-1:].isalnum() and opening[0].isupper()
        is_heading = is_heading if language.word_separator else not _is_wrapped(heading, line[0])
        is_turn = language.turn_pattern.match(text, line.start())
        if is_heading or heading[:1] == "#" or _LIST_ITEM.match(line[0]) or is_turn:
            yield line.end() - len(opening)


def _is_wrapped(before: str, line: str) -> bool:
    """Whether a line of a script without capitals goes on from the one before. A paragraph may be indented."""
    is_full = len(before) >= _SHORTEST_WRAPPED_LINE and before[-1].isalnum()
    is_cut = before.endswith(("，", "、")) or line[0] in "。，、；：！？”’」』）"
    return (is_full or is_cut) and not line.startswith("\u3000")


def find_sentence_starts(text: str, words: list[Span], language: Language) -> list[int]:
    """The index of each sentence's first word. In doubt it does not split, as no mention crosses a split."""
    starts: list[int] = []
    stop = ""  # the full stop just passed, if only closing marks have followed it
    fresh_lines = set(_fresh_lines(text, language))
    marks = language.sentence_marks
    is_unspaced = not language.word_separator
    is_quoted = False  # by a straight mark, which only its turn shows to close where there are no spaces
    notes_end = 0
    for index, (start, end) in enumerate(words):
        word = text[start:end]
        if stop and word == "[" and words[index - 1][1] == start and (notes := _NOTE_MARKS.match(text, start)):
            notes_end = notes.end()
        if start < notes_end:
            continue
        if start in fresh_lines or starts_paragraph(text, words, index):
            starts.append(index)
            is_quoted = False
        elif stop and word not in marks.continuers and not (is_quoted and word == '"'):
            spaced = words[index - 1][1] < start
            # A lower-case word opens a sentence only in text that is written that way.
            cased = is_unspaced or not word[0].islower() or text[words[starts[-1]][0]].islower()
            if cased and (spaced or stop in marks.unspaced_full_stops):
                starts.append(index)
        is_quoted ^= is_unspaced and word == '"'
        is_list_number = starts[-1] == index - 1 and text[slice(*words[index - 1])].isdigit()
        if (word in marks.full_stops and not is_list_number) or word in marks.unspaced_full_stops:
            stop = word
        elif word not in marks.closers or starts[-1] == index:
            stop = ""
    return starts
