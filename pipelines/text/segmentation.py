"""Finds the words and sentences of raw text, as character offsets."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from .spans import Span
from .turns import TURN

_ABBREVIATIONS = (
    "Mr Mrs Ms Mx Messrs Mme Mlle Dr Prof Rev Hon Fr St Mt Ft Jr Sr Gen Col Capt Lt Sgt Maj Adm Gov Sen Rep "
    "Pres Inc Ltd Co Corp Bros Dept Ave Blvd Jan Feb Aug Sep Sept Oct Nov Dec Fig Vol Ph.D "
    "mr mrs dr prof vs v etc al cf ca pp approx"
)
_LETTER = r"[[\w\u00ad]--[\p{Han}\p{Hiragana}\p{Katakana}]]"  # those scripts have a word per character
_CLITIC = rf"['’](?i:s|m|d|re|ve|ll)(?!{_LETTER})"
_NEGATION = rf"(?i:n['’]t)(?!{_LETTER})"
_WORD = regex.compile(
    "|".join(
        [
            r"(?:https?://|www\.)[\w/.~%?=&#+:-]*[\w/]",
            r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+",
            r"\L<abbreviations>\.(?!\.)",
            r"(?:[A-Za-z]\.){2,}",  # U.S.
            r"(?!I)\p{Lu}\.(?=\s+\p{Lu})",  # an initial
            rf"\d+(?:[.,:]\d+)+{_LETTER}*",
            _NEGATION,
            _CLITIC,
            rf"{_LETTER}+(?={_NEGATION})",
            rf"{_LETTER}+(?:(?!{_CLITIC})['’&]{_LETTER}+)*",  # O'Brien, AT&T
            r"\.{2,}|-{2,}|``|''",
            r"(?![\s\u200b\ufeff\p{Cc}])\X",
        ]
    ),
    regex.VERSION1,
    abbreviations=_ABBREVIATIONS.split(),
)
_PARAGRAPH_BREAK = regex.compile(r"\n[^\n]*\n|\r[^\n\r]*\r|[\f\u2029]")
_LINE = regex.compile(r"[^\r\n]+")
_LIST_ITEM = regex.compile(r"[ \t]*(?:[-*•#>]+|\d{1,3}[.)])[ \t]")
_FULL_STOPS = frozenset(".!?")
_UNSPACED_FULL_STOPS = frozenset("。！？")
_CLOSERS = frozenset("\"'”’)]»")
_CONTINUERS = frozenset(".!?,;:”’)]»")


def find_words(text: str) -> list[Span]:
    """Words as treebanks cut them: punctuation, hyphens and clitics (`did|n’t`, `Tomas|’s`) stand alone."""
    return [match.span() for match in _WORD.finditer(text)]


def starts_paragraph(text: str, words: list[Span], index: int) -> bool:
    """Whether a blank line comes before a word. One line break is not enough: text may be hard-wrapped."""
    return index == 0 or bool(_PARAGRAPH_BREAK.search(text, words[index - 1][1], words[index][0]))


def _fresh_lines(text: str) -> Iterator[int]:
    """Where the text starts on each line that is a turn or a list item, or that follows a heading."""
    for before, line in pairwise(_LINE.finditer(text)):
        opening, heading = line[0].lstrip(), before[0].strip()
        # Wrapping would not have ended a line at half the length of the next.
        is_heading = 2 * len(heading) < len(opening) and heading[-1:].isalnum() and opening[0].isupper()
        if is_heading or heading[:1] == "#" or _LIST_ITEM.match(line[0]) or TURN.match(text, line.start()):
            yield line.end() - len(opening)


def find_sentence_starts(text: str, words: list[Span]) -> list[int]:
    """The index of each sentence's first word. In doubt it does not split, as no mention crosses a split."""
    starts: list[int] = []
    stop = ""  # the full stop just passed, if only closing marks have followed it
    fresh_lines = set(_fresh_lines(text))
    for index, (start, end) in enumerate(words):
        word = text[start:end]
        if start in fresh_lines or starts_paragraph(text, words, index):
            starts.append(index)
        elif stop and word not in _CONTINUERS:
            spaced = words[index - 1][1] < start
            # A lower-case word opens a sentence only in text that is written that way.
            cased = not word[0].islower() or text[words[starts[-1]][0]].islower()
            if cased and (spaced or stop in _UNSPACED_FULL_STOPS):
                starts.append(index)
        is_list_number = starts[-1] == index - 1 and text[slice(*words[index - 1])].isdigit()
        if (word in _FULL_STOPS and not is_list_number) or word in _UNSPACED_FULL_STOPS:
            stop = word
        elif word not in _CLOSERS or starts[-1] == index:
            stop = ""
    return starts
