"""Puts names in the place of pronouns, and takes offsets in that text back to the original."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from typing import Any

from ..configuration.errors import AnaphorError
from .document import Document
from .lexicon import is_pronoun, look_up
from .results import looks_like_name, representative
from .segmentation import Span

# "I" and "you" stay, as their verbs would no longer agree; so do reflexives, which a name would make another person.
_PLAIN = frozenset({"he", "him", "she", "it", "they", "them"})
_POSSESSIVE = frozenset({"his", "hers", "its", "their", "theirs"})
_NOT_OWNED = frozenset(
    """up out back down off away so but if again too all because before after through than no some any now then not
    very well once still alone home what how why while until since today tomorrow yesterday tonight twice around
    is was are were has had will would be go come do get feel know leave see say take stay""".split()  # noqa: SIM905
)
_ADVERB = re.compile(r"(?!family|daily|early|only|lovely|elderly|weekly|belly|reply|ally|supply)\w{3,}ly")
_CLITIC = re.compile(r"\s*['’]s?$")
# A comma opens an apposition, unless it parts adjectives or the members of a list.
_AFTERTHOUGHT = re.compile(r"\s*\(|,?\s+(?:who|whom|whose|which|that)\s|,\s+(?:an?|the|\d+)\b(?!.*\b(?:and|or)\s)")
_PLURAL_CONTRACTION = re.compile(r"['’](?:re|ve)\b", re.IGNORECASE)
_OWNED_OR_NOT = frozenset({"back", "home", "will", "stay", "say", "leave", "take", "very", "then"})  # after "her"
_INDEFINITE = re.compile(r"an?(?=\s)", re.IGNORECASE)
_OPENERS = frozenset({"some", "many", "several", "both", "all", "two", "three", "four", "every", "another"})


def can_be_owned(word: str) -> bool:
    """Whether a "her" before it is likelier a possessive than an object."""
    word = word.lower()
    return bool(word and look_up(word).content_form) and word not in _NOT_OWNED and not _ADVERB.fullmatch(word)


def rewrite(document: Document, clusters: list[list[Span]]) -> dict[str, Any]:
    """A result's `resolved_text` and `replacements`."""
    rewriter = _Rewriter(document, clusters)
    pieces, replacements, done, length = [], [], 0, 0
    for start, end in rewriter.pronouns:
        if (name := rewriter.replacement((start, end), frozenset())) is not None:
            pieces += [document.text[done:start], name]
            length += start - done
            replacements.append(
                {"start": start, "end": end, "resolved_start": length, "resolved_end": length + len(name)}
            )
            done, length = end, length + len(name)
    return {"resolved_text": "".join(pieces) + document.text[done:], "replacements": replacements}


def original_span(result: Mapping[str, Any], start: int, end: int) -> Span:
    """Takes a span of a result's `resolved_text` to its `text`. Part of an inserted name gives the whole pronoun."""
    if (replacements := result.get("replacements")) is None:
        raise AnaphorError("the result has no resolved text; call the pipeline with resolve=True")

    def moved(offset: int, passed: int, side: str) -> int:
        if not passed:
            return offset
        last = replacements[passed - 1]
        return last[side] if offset < last["resolved_end"] else offset - last["resolved_end"] + last["end"]

    starts = [each["resolved_start"] for each in replacements]
    return moved(start, bisect_right(starts, start), "start"), moved(end, bisect_left(starts, end), "end")


class _Rewriter:
    def __init__(self, document: Document, clusters: list[list[Span]]) -> None:
        self.document, self.text = document, document.text
        self.forms, self.openings = set(document.forms), set(document.sentence_starts)
        self.apostrophe = "’" if self.text.count("’") > self.text.count("'") else "'"
        self.names: dict[Span, Span] = {}  # by pronoun, the mention that names it best
        for cluster in clusters:
            phrases = [self.text[start:end] for start, end in cluster]
            if not is_pronoun(best := representative(phrases)) and best.strip():
                replaced = (span for span, phrase in zip(cluster, phrases, strict=True) if _is_replaced(phrase))
                self.names |= dict.fromkeys(filter(self._is_word, replaced), cluster[phrases.index(best)])
        self.pronouns = sorted(self.names)

    def replacement(self, pronoun: Span, within: frozenset[Span]) -> str | None:
        """`within` has the names that are being spelled out, as one may hold a pronoun for another."""
        name, word = self.names[pronoun], self.text[slice(*pronoun)]
        if name in within or len(within) > 2 or name[0] <= pronoun[0] < self._core_end(name):
            return None
        if (is_possessive := self._is_possessive(pronoun)) is None or _PLURAL_CONTRACTION.match(self.text, pronoun[1]):
            return None
        spelled = self._spelled(name, within | {name})
        if is_possessive and not _CLITIC.search(spelled):
            is_plural = word.lower().startswith("their") and spelled.endswith("s")
            spelled += self.apostrophe + ("" if is_plural else "s")
        if word.isupper():
            return spelled.upper()
        return spelled[0].upper() + spelled[1:] if word[0].isupper() and not spelled[1:2].isupper() else spelled

    def _spelled(self, name: Span, within: frozenset[Span]) -> str:
        """As it would stand in the middle of a later sentence."""
        start, end = name[0], self._core_end(name)
        spelled, done = "", start
        for pronoun in self.pronouns[bisect_left(self.pronouns, (start,)) : bisect_left(self.pronouns, (end,))]:
            if (inner := self.replacement(pronoun, within)) is not None:
                spelled, done = spelled + self.text[done : pronoun[0]] + inner, pronoun[1]
        spelled = " ".join((spelled + self.text[done:end]).split())
        if not self._closes_phrase(end):  # as "McDonald's" may, where the ending is part of the name
            spelled = _CLITIC.sub("", spelled) or spelled
        if looks_like_name(spelled) and not spelled.lower().startswith("the "):
            return spelled
        if found := _INDEFINITE.match(spelled):
            return "the" + spelled[found.end() :]
        first, *rest = spelled.split(" ")
        is_common = not look_up(first).content_form or first.lower() in _OPENERS
        # A sentence's first word is no name if the text also has it in lower case.
        is_common |= self._opens_sentence(start) and first.lower() in self.forms and all(map(str.islower, rest))
        return spelled[0].lower() + spelled[1:] if is_common and not first[1:].isupper() else spelled

    def _core_end(self, name: Span) -> int:
        found = _AFTERTHOUGHT.search(self.text, name[0] + 1, name[1])
        return found.start() if found and self.text[name[0] : found.start()].strip() else name[1]

    def _opens_sentence(self, offset: int) -> bool:
        return self.document.word_range((offset, offset + 1))[0] in self.openings

    def _is_word(self, span: Span) -> bool:
        return self.document.words[self.document.word_range(span)[0]] == span

    def _closes_phrase(self, offset: int) -> bool:
        """Whether no noun follows, as far as a word's ending tells."""
        following = self._word_after(offset)
        return not can_be_owned(following) or following.endswith("ed")

    def _word_after(self, offset: int) -> str:
        """Within its sentence."""
        after = self.document.word_range((offset - 1, offset))[1]
        is_last = after == len(self.document.words) or after in self.openings
        return "" if is_last else self.text[slice(*self.document.words[after])]

    def _is_possessive(self, pronoun: Span) -> bool | None:
        """None if the next word does not tell."""
        if (word := self.text[slice(*pronoun)].lower()) != "her":
            return word in _POSSESSIVE
        following = self._word_after(pronoun[1])
        return None if following in _OWNED_OR_NOT or following.istitle() else can_be_owned(following)


def _is_replaced(phrase: str) -> bool:
    return phrase.lower() in _PLAIN or phrase.lower() in _POSSESSIVE or phrase.lower() == "her"
