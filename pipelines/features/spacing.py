"""Which words are read with a space before them: those that would have one if a person had typed the text."""

import numpy as np

from ..text.document import Document

_CLOSING = frozenset([*",.;:!?)]}%", "..."])
_OPENING = frozenset("([{¿¡")
_SEGMENTED_SHARE = 0.3  # of the words of a language without spaces; so many have one only where a segmenter put it


def spaces_before(document: Document, spellings: list[str]) -> np.ndarray:
    """[words]"""
    ends = [0, *(end for _, end in document.words)]
    gaps = [
        "" if start in document.unspaced_starts else document.text[end:start]
        for end, (start, _) in zip(ends, document.words, strict=False)
    ]
    is_spaced = np.array([any(map(str.isspace, gap)) for gap in gaps], dtype=bool)
    if document.language.word_separator:
        is_idle = _set_apart_by_a_corpus(document, spellings)
    else:
        is_idle = _between_characters(document, gaps, spellings)
    is_spaced &= ~is_idle
    is_spaced[:1] = True
    return is_spaced


def _set_apart_by_a_corpus(document: Document, spellings: list[str]) -> np.ndarray:
    """[words] as the comma and the clitic are in `no , he did n't`, and the word after `l'` or an opening mark."""
    clitics = document.language.clitics
    leans_left = np.array([word in _CLOSING or word.lower() in clitics for word in spellings], dtype=bool)
    leans_right = np.array([word in _OPENING or _is_elided(word) for word in spellings], dtype=bool)
    quotations = np.array(document.quotation_numbers, dtype=np.int64)
    is_mark = np.array([word == '"' for word in spellings], dtype=bool) & (quotations > 0)
    opens = is_mark & (np.diff(quotations, prepend=0) != 0)
    leans_left |= is_mark & ~opens
    leans_left[1:] |= (leans_right | opens)[:-1]
    leans_left[document.sentence_starts] = False
    return leans_left


def _is_elided(word: str) -> bool:
    return word.endswith("'") and word[:-1].isalpha()


def _between_characters(document: Document, gaps: list[str], spellings: list[str]) -> np.ndarray:
    """[words] the spaces that a segmenter or the wrapping of lines left. Those between Latin words count."""
    is_idle = np.array(["\n" in gap or "\r" in gap for gap in gaps], dtype=bool)
    is_idle[document.sentence_starts] = False
    if gaps.count(" ") > _SEGMENTED_SHARE * len(gaps):
        is_idle |= np.array([gap == " " for gap in gaps])
    is_latin = np.array([word.isascii() and word.isalnum() for word in spellings], dtype=bool)
    is_idle[1:] &= ~(is_latin[1:] & is_latin[:-1])
    return is_idle
