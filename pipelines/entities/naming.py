"""What an entity is called: its names, and the one phrase that stands for it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ..languages.base import Language, ProperName
from ..languages.wording import Wording
from ..text.prose import Prose
from ..text.spans import Span
from .memory.entity import is_acronym_of

_CLEAR_LEAD = 2  # uses of a noun phrase over those of the first
_FAMILIAR = 20  # uses of a name, from which a fuller form must recur, and is too formal to repeat
_LEAST_SHARE = 0.005  # of a familiar name's uses, that a fuller form needs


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
        self.wording = wording or Wording(prose.clean.text, prose.clean.words, prose.clean.sentence_starts, tags=None)

    def uses(self, spans: Iterable[Span]) -> list[Use]:
        return list(map(self.use, spans))

    def use(self, span: Span) -> Use:
        phrase = self._phrase(span)
        first, end = self.prose.in_place.word_range(span)
        if first >= end or self.language.is_pronoun(phrase):
            return Use(span, phrase)
        traits = self.language.traits_of(self.wording, first, end)
        if traits.name_words is None:
            return Use(span, phrase)
        name_first, name_end = traits.name_words
        name = self.language.without_possessive(self._phrase(self.prose.in_place.character_span(traits.name_words)))
        before = self.wording.forms[first:name_first]
        is_bare = name_end == end and phrase.endswith(name) and all(map(self._is_article, before))
        return Use(span, phrase, name, traits.name or ProperName((name.lower(),)), is_bare)

    def _phrase(self, span: Span) -> str:
        return " ".join(self.prose.phrase(span).split())

    def _is_article(self, form: str) -> bool:
        return form.lower() in self.language.function_words and not self.language.is_pronoun(form)


def name_entity(uses: Sequence[Use], language: Language) -> Naming:
    """The fullest name in common use stands for it, else its first noun phrase, else its most used pronoun."""
    named = [use for use in uses if use.name]
    if not named:
        return Naming(_best_description(uses, language).phrase, [])
    spellings: dict[str, list[Use]] = defaultdict(list)
    for use in named:
        spellings[use.name.casefold()].append(use)
    names = [_plainest(own).name for own in sorted(spellings.values(), key=len, reverse=True)]
    best = _plainest(_fullest(_by_name(named)))
    return Naming(best.phrase if best.is_bare else best.name, names)


def use_to_repeat(uses: Sequence[Use], language: Language) -> Use:
    """The mention that a pronoun becomes: the representative's, but a short form where that is familiar."""
    groups = _by_name(uses)
    if not groups:
        return _best_description(uses, language)
    usual = groups[_usual_name(groups)]
    return _plainest(usual if len(usual) >= _FAMILIAR else _fullest(groups))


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


def _fullest(groups: dict[ProperName, list[Use]]) -> list[Use]:
    usual = _usual_name(groups)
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


def _best_description(uses: Sequence[Use], language: Language) -> Use:
    nouns = [use for use in uses if not language.is_pronoun(use.phrase)]
    if not nouns:
        counts = Counter(use.phrase for use in uses)
        return max(uses, key=lambda use: counts[use.phrase])
    candidates = [use for use in nouns if language.without_possessive(use.phrase) == use.phrase] or nouns
    candidates = [use for use in candidates if not use.phrase.isupper()] or candidates
    counts = Counter(use.phrase.lower() for use in candidates)
    most_used = max(candidates, key=lambda use: counts[use.phrase.lower()])
    has_clear_lead = counts[most_used.phrase.lower()] >= counts[candidates[0].phrase.lower()] + _CLEAR_LEAD
    return most_used if has_clear_lead else candidates[0]
