"""Finds the names, dates and numbers of an English text, which are the nodes of a graph of relations."""

from collections.abc import Iterator

import regex

from .base import Language, NamedPhrase
from .en_descriptions import listed
from .wording import Wording

_MONTH = (
    r"(?:January|February|March|April|May|June|July|August|September|October|November|December"
    r"|(?:Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)\.?(?=\s{1,9}\d))"
)
_DAY = r"(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?\b"
_YEAR = r"(?:1\d|20)\d\d\b"
_GAP = r"\s{1,9}"
_THEN_YEAR = rf"(?:\s?,?{_GAP}\d{{3,4}}\b)"
_DATE = regex.compile(
    rf"""(?<![\w$€£¥]|\d[.,])(?:
        {_YEAR}-\d\d-\d\d
        | {_DAY}{_GAP}(?:of{_GAP})?{_MONTH}{_THEN_YEAR}?
        | {_MONTH}{_GAP}{_DAY}{_THEN_YEAR}?
        | {_MONTH}{_THEN_YEAR}
        | (?<=\b\p{{Ll}}{{1,12}}[\s-]{{1,9}}){_MONTH}(?!{_GAP}\p{{Lu}})
        | (?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day(?!{_GAP}\p{{Lu}})
        | \d\d?(?:st|nd|rd|th)[\s-]{{1,3}}century
        | \d{{1,4}}{_GAP}(?:BCE?|AD|CE)
        | (?:1\d|20)\d0s
        | {_YEAR}
    )(?!\w|[.,]\d)""",
    regex.VERBOSE,
)
_NUMBER = regex.compile(
    r"(?<![\w.,])(?:[$€£¥]\s?)?\d+(?:[.,]\d+)*(?:\s?%|\s(?:thousand|[mb]illion|trillion|per\s?cent)\b|bn\b|m\b)?(?!\w)"
)

_PARTICLES = listed("""& al bin da das de del della den der des di do dos du el ibn la le van von y""")
# A preposition after one of these goes on with the name, as it does not in "Marta Silva of Helios".
_TAKE_A_PREPOSITION = listed(
    """academy act administration agency alliance archdiocese army assembly association bank battle bay board book
    bureau center centre chamber church city college commission committee commonwealth conference confederation
    congress convention council county court department diocese district duchy duke earl empire faculty federation
    festival foundation front fund gallery government gulf hall history house institute institution island isle
    journal kingdom league library medal ministry movement museum office order organisation organization
    parliament party prize award province republic school sea service siege society state states strait treaty
    union university war"""
)
_JOBS = listed(
    """ambassador ceo cfo chairman chairwoman chancellor coach commissioner cto director executive gov. governor
    judge mayor minister officer premier president prof. professor rep. representative secretary sen. senator"""
)
_BEFORE_A_JOB = listed(
    """acting chief defence defense deputy executive finance financial foreign former managing prime vice"""
)
# With function words, these have a capital only because they open a sentence.
_OPENERS = listed(
    """across along although amid around beginning born both despite early earlier eventually following formed former
    founded here however initially instead last late later located many meanwhile much neither next once one
    originally outside several shares such there these this those though throughout today together under unlike
    upon whereas within yesterday yet"""
)
_POSSESSIVES = frozenset(["'s", "’s", "'", "’"])
_LONGEST_TITLE = 8  # words
_LONGEST_NAME = 12  # words; a longer run is a heading, or shouting


def _find_values(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Dates, and then numbers, in characters and with their types. A date holds numbers."""
    yield from ((found.span(), "time") for found in _DATE.finditer(text))
    yield from ((found.span(), "number") for found in _NUMBER.finditer(text))


class _NameFinder:
    """`dated` has the words of dates, which end a name."""

    def __init__(self, language: Language, wording: Wording, dated: frozenset[int]) -> None:
        self.language = language
        self.wording = wording
        self.dated = dated
        self.is_tokenised = " , " in wording.text or wording.text.endswith(" .")  # so its hyphens have spaces too

    def names(self) -> Iterator[NamedPhrase]:
        first = 0
        while first < len(self.wording.forms):
            if end := self._title_end(first):
                yield NamedPhrase(first, end)
            elif self._opens_name(first):
                end = self._name_end(first)
                yield from self._without_job(first, end)
            first = end or first + 1

    def _title_end(self, first: int) -> int | None:
        """Of a work's title in quotation marks, whose small words belong to it."""
        wording = self.wording
        if not self._is_capitalised(first) or wording.form_before(first) not in self.language.quotation_marks:
            return None
        for end in range(first + 1, first + _LONGEST_TITLE + 1):
            if wording.is_quoted_alone(first, end):
                is_title = end - first > 1 and self._is_capitalised(end - 1)
                has_prose = any(len(form) > 4 and form.islower() for form in wording.forms[first:end])
                return end if is_title and not has_prose else None
            if not wording.form_after(end - 1):
                break
        return None

    def _is_capitalised(self, word: int) -> bool:
        form = self.wording.form(word)
        return word not in self.dated and form[:1].isalnum() and form != form.lower()

    def _opens_name(self, word: int) -> bool:
        form = self.wording.form(word)
        if not self._is_capitalised(word) or self.language.is_pronoun(form):
            return False
        if not self.wording.opens_clause(word) or (form.isupper() and len(form) > 1):
            return True
        lower = form.lower()
        is_ordinary = lower in self.language.function_words or lower in _OPENERS
        is_common = lower in self.language.common_words and lower != "new"
        return not is_ordinary and not (is_common and form not in self.wording.within_clauses)

    def _name_end(self, first: int) -> int:
        end = first + 1
        while end - first < _LONGEST_NAME and (length := self._continuation(end)):
            end += length
        return end

    def _continuation(self, end: int) -> int:
        """How many more words a name takes that has reached `end`."""
        wording = self.wording
        last = wording.form(end - 1).lower()
        form = wording.form_after(end - 1)
        if self._is_capitalised(end):
            return bool(form) and (form == "I" or not self.language.is_pronoun(form))
        if form.isdigit() and end not in self.dated and not wording.form_after(end).islower():
            return 1  # Apollo 11
        takes_a_preposition = last in _TAKE_A_PREPOSITION
        joins = form in _PARTICLES or form == "-" or (takes_a_preposition and form in ("of", "for"))
        if form == "-" and self._is_dash(end):
            return 0
        if form in _POSSESSIVES:  # St Mary's College, but not Norway's Helios
            joins = wording.form_after(end).lower() in _TAKE_A_PREPOSITION and wording.form(end + 2) != "of"
        if not joins:
            return 0
        length = 2 + (wording.form_after(end) in ("the", "la", "der", "den"))
        is_in_sentence = wording.form_after(end + length - 2)
        return length if is_in_sentence and self._is_capitalised(end + length - 1) else 0

    def _is_dash(self, word: int) -> bool:
        return bool(self.wording.gap_before(word)) and not self.is_tokenised

    def _without_job(self, first: int, end: int) -> Iterator[NamedPhrase]:
        """*Helios Chief Executive Marta Silva* is two names."""
        wording = self.wording
        lower = [form.lower() for form in wording.forms[first:end]]
        jobs = [at for at, form in enumerate(lower) if form in _JOBS]
        if not jobs or not _TAKE_A_PREPOSITION.isdisjoint(lower[jobs[-1] :]):
            form = wording.form(first)
            may_be_ordinary = wording.opens_clause(first) and form not in wording.within_clauses and form.istitle()
            yield NamedPhrase(first, end, is_doubtful=may_be_ordinary and end - first == 1)
            return
        job_start = jobs[0]
        while job_start and lower[job_start - 1] in _BEFORE_A_JOB:
            job_start -= 1
        for start, stop in (first, first + job_start), (first + jobs[-1] + 1, end):
            if start < stop and self._is_capitalised(start) and self._is_capitalised(stop - 1):
                yield NamedPhrase(start, stop)


def find_named_phrases(language: Language, wording: Wording) -> list[NamedPhrase]:
    firsts = {start: word for word, (start, _) in enumerate(wording.words)}
    ends = {end: word + 1 for word, (_, end) in enumerate(wording.words)}
    values = [
        NamedPhrase(firsts[start], ends[end], kind)
        for (start, end), kind in _find_values(wording.text)
        if start in firsts and end in ends
    ]
    dated = frozenset(word for value in values if value.type == "time" for word in range(value.first, value.end))
    phrases = []
    taken: set[int] = set()
    for phrase in [*_NameFinder(language, wording, dated).names(), *values]:
        if taken.isdisjoint(words := range(phrase.first, phrase.end)):
            taken.update(words)
            phrases.append(phrase)
    return sorted(phrases)
