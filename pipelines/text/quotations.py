"""Finds quoted speech, where "I" and "you" are not the narrator's."""

from collections.abc import Iterable
from itertools import groupby

from ..languages.base import Language
from ..languages.wording import Wording
from .segmentation import starts_paragraph
from .spans import WordRange

_LONGEST_QUOTATION = 400  # words; a mark that was never closed must not turn the rest of a book inside out


def quotation_ranges(numbers: Iterable[int], others: Iterable[WordRange]) -> list[WordRange]:
    """The outermost, with their marks. `others` are those that `number_quotations` does not find."""
    ranges = list(others)
    first = 0
    for number, words in groupby(numbers):
        end = first + len(list(words))
        if number:
            ranges.append((first, end))
        first = end
    outermost: list[WordRange] = []
    for first, end in sorted(ranges, key=lambda each: (each[0], -each[1])):
        if not outermost or first >= outermost[-1][1]:
            outermost.append((first, end))
    return outermost


def number_quotations(wording: Wording, language: Language) -> list[int]:
    """For each word, which quotation it is in, from 1, or 0."""
    text = wording.text
    words = wording.words
    closers = language.quotation_marks  # by opening mark
    numbers: list[int] = []
    count = 0
    closer = ""  # of the open quotation
    opened_at = 0
    longest = _LONGEST_QUOTATION * language.words_per_english_word
    for index, word in enumerate(wording.forms):
        if closer and (index - opened_at > longest or starts_paragraph(text, words, index)):
            closer = ""
        if word != closer and word not in closers:
            numbers.append(count if closer else 0)
            continue
        start, end = words[index]
        # A straight quote opens or closes by the side that it leans on; tokenised text only lets it alternate.
        space_before = not text[start - 1 : start].strip()
        space_after = not text[end : end + 1].strip()
        leans_left = word == '"' and space_after and not space_before
        leans_right = word == '"' and space_before and not space_after
        if leans_left or (word == closer and not leans_right):
            numbers.append(count if closer else 0)
            closer = ""
            continue
        if not closer or closers[word] == closer:  # other marks inside a quotation are nested ones
            count += 1
            closer = closers[word]
            opened_at = index
        numbers.append(count)
    return numbers
