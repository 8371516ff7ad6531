"""Writes a tokenised corpus out as people type it, so that a model sees in training what it will see in use."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import regex

from ...pipelines.languages.table import LANGUAGES
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span, WordRange

PARAGRAPH = "\n\n"
_OPENING = frozenset("([¿¡„")
_CLOSING = regex.compile(r"[,;:!?)\]”…]|\.+")
_SPACED_IN_FRENCH = frozenset(";:!?«»")
_GUILLEMETS = {"de": ("»", "«")}  # the opening one first
_LOOSE_AT_THE_START = regex.compile(r"[\s,;:.!?)\]|–—-]*")
_LOOSE_AT_THE_END = regex.compile(r"(?r)(?:[\s,;:!?(\[|–—-]|(?<!\b\p{Lu}\p{Ll}?|\.\w)\.)*")
_PAIRS = ("()", "«»", "»«", '""')


def written_out(
    name: str, code: str, words: Sequence[str], gaps: Mapping[int, str], clusters: Iterable[Iterable[WordRange]]
) -> Document:
    """`gaps` has what comes before some of the words. The custom of the language spaces the others."""
    text, spans = joined(code, words, gaps)
    by_characters = ([(spans[first][0], spans[end - 1][1]) for first, end in cluster] for cluster in clusters)
    return raw_document(name, code, text, by_characters)


def joined(code: str, words: Sequence[str], gaps: Mapping[int, str]) -> tuple[str, list[Span]]:
    """The text, and where it has each word."""
    opening, closing = _GUILLEMETS.get(code, ("«", "»"))
    pieces = []
    spans = []
    length = 0
    is_open = True  # whether the word before leans on the next
    is_quoting = False
    for index, word in enumerate(words):
        is_quoting = is_quoting and "\n" not in gaps.get(index, "")
        opens = word in _OPENING or word == opening
        closes = bool(_CLOSING.fullmatch(word)) or word == closing
        if word == '"':
            is_quoting = not is_quoting and not _ends_paragraph(words, gaps, index)
            opens = is_quoting
            closes = not is_quoting
        if code == "fr" and word in _SPACED_IN_FRENCH:
            opens = closes = False
        gap = gaps.get(index, "" if is_open or closes else " ") if index else ""
        pieces += [gap, word]
        length += len(gap) + len(word)
        spans.append((length - len(word), length))
        is_open = opens
    return "".join(pieces), spans


def _ends_paragraph(words: Sequence[str], gaps: Mapping[int, str], index: int) -> bool:
    return index + 1 == len(words) or "\n" in gaps.get(index + 1, "")


def raw_document(name: str, code: str, text: str, clusters: Iterable[Iterable[Span]]) -> Document:
    """A mention loses the punctuation around it, and one that two clusters have stays in the first."""
    seen: set[Span] = set()
    kept = []
    for cluster in clusters:
        own = {span for mention in cluster if (span := _without_loose_marks(text, mention))} - seen
        seen |= own
        kept.append(sorted(own))
    return replace(Document.from_text(text, LANGUAGES[code]), clusters=sorted(filter(None, kept)), id=name)


def _without_loose_marks(text: str, span: Span) -> Span | None:
    phrase = text[slice(*span)]
    if not any(map(str.isalnum, phrase)):
        return None
    start = span[0] + len(_LOOSE_AT_THE_START.findall(phrase)[0])
    end = span[1] - len(_LOOSE_AT_THE_END.findall(phrase)[0])
    phrase = text[start:end]
    for pair in _PAIRS:
        is_unpaired = sum(map(phrase.count, set(pair))) == 1
        if phrase[-1] in pair and (is_unpaired or phrase[0] + phrase[-1] == pair):
            return _without_loose_marks(text, (start + (not is_unpaired), end - 1))
        if phrase[0] in pair and is_unpaired:
            return _without_loose_marks(text, (start + 1, end))
    return start, end
