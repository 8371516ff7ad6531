"""What an entity is called: its names, and the one phrase that stands for it."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..languages.base import Language, ProperName
from ..languages.wording import Wording
from ..text.prose import Prose
from ..text.spans import Span
from .memory.entity import is_acronym_of

_CLEAR_LEAD = 2  # uses of a noun phrase over those of the first, or of a short name over those of the full one
_FAMILIAR = 20  # uses of a name, from which a fuller form must recur
_LEAST_SHARE = 0.005  # of a familiar name's uses, that a fuller form needs
_LARGE = 100  # mentions of a cluster, from which wrong links explain a name or a phrase that is rare in it
_LEAST_SHARE_OF_A_PHRASE = 0.05  # in a large cluster


class Use(NamedTuple):
    """How one mention puts it."""

    span: Span
    phrase: str  # on one line, and without markup
    name: str = ""  # as it is written, with its titles
    parts: ProperName | None = None
    is_bare: bool = False  # whether the phrase is the name, but for an article


class Naming(NamedTuple):
    representative: str
    names: list[str]  # the most used first


class UseReader:
    """Reads the mentions of one text."""

    def __init__(self, prose: Prose, wording: Wording | None = None) -> None:
        self.prose = prose
        self.language = prose.clean.language
        self.wording = wording or prose.clean.wording

    def uses(self, spans: Iterable[Span]) -> list[Use]:
        return list(map(self.use, spans))

    def use(self, span: Span) -> Use:
        phrase = self._phrase(span)
        first, end = self.prose.in_place.word_range(span)
        if first >= end or self.language.is_pronoun(phrase):
            return Use(span, phrase)
        if (title := self.prose.title) and title.is_spelled(phrase):
            return Use(span, phrase, phrase, ProperName(tuple(phrase.lower().split())), is_bare=True)
        traits = self.language.traits_of(self.wording, first, end)
        if traits.name_words is None:
            return Use(span, phrase)
        name_first, name_end = traits.name_words
        written = self._phrase(self.prose.in_place.character_span(traits.name_words))
        name = self.language.without_genitive(self.wording, written)
        before = self.wording.forms[first:name_first]
        is_bare = name_end == end and phrase.endswith(name) and all(map(self._is_article, before))
        return Use(span, phrase, name, traits.name or ProperName((name.lower(),)), is_bare)

    def _phrase(self, span: Span) -> str:
        return " ".join(self.prose.phrase(span).split())

    def _is_article(self, form: str) -> bool:
        if form.lower() in self.language.articles:
            return True
        return form.lower() in self.language.function_words and not self.language.is_pronoun(form)


def name_entity(uses: Sequence[Use], language: Language) -> Naming:
    """The fullest name in common use stands for it, else its first noun phrase, else its most used pronoun."""
    spellings: dict[str, list[Use]] = defaultdict(list)
    for use in uses:
        if use.name:
            spellings[use.name.casefold()].append(use)
    names = [_plainest(own).name for own in sorted(spellings.values(), key=len, reverse=True)]
    best = _best_use(uses, language, may_be_short=False)
    return Naming(best.name if best.name and not best.is_bare else best.phrase, names)


def use_to_repeat(uses: Sequence[Use], language: Language) -> Use:
    """The mention that a pronoun becomes: the representative's, but a short form where that is clearly used more."""
    return _best_use(uses, language, may_be_short=True)


def _best_use(uses: Sequence[Use], language: Language, may_be_short: bool) -> Use:
    groups = _by_name(uses)
    size = sum(not _takes_up_a_name(use, language) for use in uses)
    if not groups or max(map(len, groups.values())) < math.sqrt(size / _LARGE):
        return _best_description(uses, size, language)
    usual = _usual_name(groups)
    familiar = _plainest(groups[usual])
    fullest = _fullest(usual, groups)
    if may_be_short and len(groups[usual]) >= min(_FAMILIAR, len(fullest) + _CLEAR_LEAD):
        return familiar
    # One who mostly goes without a title needs none in full.
    untitled = [use for use in fullest if not _has_title(use) and not use.name.isupper()]
    return _plainest(fullest if _has_title(familiar) or not untitled else untitled)


def _takes_up_a_name(use: Use, language: Language) -> bool:
    """As any number of *she* may. But a name that many an *I* or *we* is linked to would recur, if it were theirs."""
    pronoun = language.pronouns.get(use.phrase.lower())
    return pronoun is not None and pronoun.person == 3 and not pronoun.is_plural


def _has_title(use: Use) -> bool:
    return use.parts is not None and not use.name.lower().replace(".", "").startswith(use.parts.words[0])


def _by_name(uses: Iterable[Use]) -> dict[ProperName, list[Use]]:
    """Titles aside."""
    groups = defaultdict(list)
    for use in uses:
        if use.parts:
            groups[ProperName(use.parts.words, initials=use.parts.initials)].append(use)
    return groups


def _usual_name(groups: dict[ProperName, list[Use]]) -> ProperName:
    """One wrong link may put a stranger first, so uses decide, with those of its other forms."""
    most_used = sorted(groups, key=lambda name: -len(groups[name]))[:_FAMILIAR]

    def support(name: ProperName) -> tuple[int, int, bool]:
        forms = [other for other in most_used if other == name or _extends(name, other) or _extends(other, name)]
        # Its own count twice, as a surname is a form of all its bearers' names.
        uses = len(groups[name]) + sum(len(groups[form]) for form in forms)
        return uses, len(groups[name]), not _is_in_capitals(groups[name])

    return max(most_used, key=support)


def _fullest(usual: ProperName, groups: dict[ProperName, list[Use]]) -> list[Use]:
    count = len(groups[usual])
    least = max(2, _LEAST_SHARE * count) if count >= _FAMILIAR else 1
    allows_capitals = _is_in_capitals(groups[usual])
    fuller = [
        name
        for name, own in groups.items()
        if _extends(name, usual) and len(own) >= least and (allows_capitals or not _is_in_capitals(own))
    ]
    return groups[max(fuller, key=lambda name: (len(groups[name]), len(name.words)), default=usual)]


def _extends(name: ProperName, shorter: ProperName) -> bool:
    is_longer = len(name.words) > len(shorter.words)
    return is_longer and (set(shorter.words) <= set(name.words) or is_acronym_of(name, shorter))


def _is_in_capitals(uses: Iterable[Use]) -> bool:
    return all(use.name.isupper() for use in uses)


def _plainest(uses: Sequence[Use]) -> Use:
    """Of the uses of one name: not a heading, in the usual spelling, and with no other words if there is such a one."""
    counts = Counter(use.name for use in uses)
    return max(uses, key=lambda use: (not use.name.isupper(), counts[use.name], use.is_bare))


def _best_description(uses: Sequence[Use], size: int, language: Language) -> Use:
    counts = Counter(use.phrase.lower() for use in uses)
    nouns = [use for use in uses if not language.is_pronoun(use.phrase)]
    if size > _LARGE:
        nouns = [use for use in nouns if counts[use.phrase.lower()] >= _LEAST_SHARE_OF_A_PHRASE * size]
    if not nouns:
        return max(uses, key=lambda use: counts[use.phrase.lower()])
    candidates = [use for use in nouns if language.without_possessive(use.phrase) == use.phrase] or nouns
    candidates = [use for use in candidates if not use.phrase.isupper()] or candidates
    candidates = [use for use in candidates if not language.is_description(use.phrase)] or candidates
    most_used = max(candidates, key=lambda use: counts[use.phrase.lower()])
    has_clear_lead = counts[most_used.phrase.lower()] >= counts[candidates[0].phrase.lower()] + _CLEAR_LEAD
    return most_used if has_clear_lead else candidates[0]
