"""Tells a text's language from its script and its most common words, in a time that does not grow with its length."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import regex

from .language_signs import ALSO_IN_ENGLISH, COMMON_WORDS, SCRIPTS

UNNAMED = "und"  # ISO 639's code for a language that is not determined

_WORDS = {language: frozenset(words.split()) for language, words in COMMON_WORDS.items()}
_LANGUAGES_OF = {
    word: [language for language in _WORDS if word in _WORDS[language]] for words in _WORDS.values() for word in words
}
_KNOWN = frozenset(_WORDS).union(*SCRIPTS.values())

_SAMPLES = 16
_SAMPLE_CHARACTERS = 500
_MIN_VOTES = 2  # a common word is one vote
_MIN_VOTES_PER_WORD = 0.12
_MAJORITY = 3  # times the votes of a readable language
_VOTES_PER_SCRIPT_LETTER = {"Han": 0.3, "Hiragana": 0.2, "Katakana": 0.1, "Hangul": 0.2}
_VOTES_PER_LETTER = 0.1
_MIN_WORDS_OF_UNNAMED = 20

_CODE = regex.compile(r"```.*?```|`[^`\n]*`", regex.DOTALL)
_QUOTATION = regex.compile(r"""(?<!\w)"[^"]*"|“[^“”]*”|«[^«»]*»|(?<!\w)['‘][^'‘’]*['’](?!\w)|^>.*""", regex.MULTILINE)
# Not a part of an identifier, a path, an address or a compound.
_LATIN_WORD = regex.compile(
    r"(?<![\p{Latin}\d_./\\@=<$-])(?>\p{Latin}+)(?:'(?=\p{Latin})|(?![\d_/\\@=(]|[.-]\p{Latin}))"
)
_SCRIPT_RUN = regex.compile("|".join(rf"(?P<{script}>\p{{{script}}}[\p{{{script}}}\p{{M}}]*)" for script in SCRIPTS))
_SENTENCE_OPENING = regex.compile(r"(?:^|[.!?:\n\"“„«»¿¡])\W*(\p{Lu})")
_ENGLISH_SPELLING = regex.compile(r"[a-z]{3,}(?:ed|ly|ness|ful)|[a-z]*(?:ght|ough|tch)[a-z]*|wh[a-z]+")
_FOREIGN_SPELLING = regex.compile(r"[^a-z']|[aijouvz]$|aa|ii|uu|^(?:dd|ll|ng)")


def guess_language(text: str) -> str | None:
    """The ISO 639-1 code of the text's language, or None if that cannot be told."""
    language = _evidence_in(text).language
    return None if language == UNNAMED else language


def foreign_language(text: str, readable: Collection[str]) -> str | None:
    """The text's language if it is surely none of `readable`, and "und" if that language has no name here.

    Any text may be in a language that has no signs here, so with one of those, or with none, all are readable.
    """
    if not readable or not _KNOWN.issuperset(readable):
        return None
    evidence = _evidence_in(text)
    if evidence.language is None:
        return None
    return evidence.language if all(map(evidence.rules_out, readable)) else None


@dataclass
class _Evidence:
    words: Counter[str]  # those in Latin letters that are no names, in lower case
    scripts: Counter[str]  # the votes of each other script
    letters: Counter[str]  # of those scripts

    def __post_init__(self) -> None:
        self.language = self._script_language() or self._latin_language()

    def rules_out(self, other: str) -> bool:
        """Whether the signs of the text's language far outweigh those of another."""
        if other == self.language:
            return False
        if self.language == UNNAMED:
            return other not in _WORDS or self._votes(other, against="en") < _MIN_VOTES_PER_WORD * self.words.total()
        if self.language in _WORDS:
            own = self._votes(self.language, against=other)
        elif any(other in languages and self.language in languages for languages in SCRIPTS.values()):
            return False  # a few letters are too little to part the languages of one script
        elif (self.language, other) == ("zh", "ja") and self.scripts["Han"] < _MIN_VOTES:
            return False  # a few words of Japanese may have no kana
        else:
            return self.scripts.total() > _MAJORITY * self._votes(other, against=self.language)
        return own >= _MIN_VOTES and own > _MAJORITY * self._votes(other, against=self.language)

    def _votes(self, language: str, against: str | None = None) -> float:
        """The signs of a language that are not signs of another too."""
        if language not in _WORDS:
            return sum(votes for script, votes in self.scripts.items() if language in SCRIPTS[script])
        own = (self.words.keys() & _WORDS[language]) - _WORDS.get(against or "", frozenset())
        unlisted = self.words.keys() - _LANGUAGES_OF.keys()
        if language == "en":
            own |= set(filter(_ENGLISH_SPELLING.fullmatch, unlisted))
        if against != "en":
            return sum(self.words[word] for word in own)
        clear = own - ALSO_IN_ENGLISH
        hints = (own - clear) | {word for word in unlisted if not word.isascii()}
        if not clear:
            return 0
        return sum(self.words[word] for word in clear) + sum(self.words[word] for word in hints) / 2

    def _script_language(self) -> str | None:
        if not self.scripts:
            return None
        votes = self.scripts.total()
        if votes <= self._votes("en") or votes <= _MIN_VOTES_PER_WORD * self.words.total():
            return None
        script = max(self.scripts, key=self.scripts.__getitem__)
        if script == "Han" and self.scripts["Hiragana"] > self.scripts["Han"] / 10:
            return "ja"
        first, *others = SCRIPTS[script]
        for language in reversed(others):
            if sum(self.letters[letter] for letter in SCRIPTS[script][language]) > self.letters.total() / 200:
                return language
        return first

    def _latin_language(self) -> str | None:
        counts: Counter[str] = Counter()
        for word, count in self.words.items():
            for language in _LANGUAGES_OF.get(word, ()):
                counts[language] += count
        enough = _MIN_VOTES_PER_WORD * self.words.total()
        best = max((language for language in _WORDS if language != "en"), key=counts.__getitem__)
        foreign = self._votes(best, against="en")
        english = self._votes("en", against=best)
        if foreign >= max(_MIN_VOTES, enough) and foreign > english and counts[best] >= enough:
            return best
        if self._is_unnamed():
            return UNNAMED
        return "en" if english > foreign else None

    def _is_unnamed(self) -> bool:
        """Whether there are many words, hardly any of them English, and many spelled as English words are not."""
        total = self.words.total()
        if total < _MIN_WORDS_OF_UNNAMED:
            return False
        english = sum(count for word, count in self.words.items() if _LANGUAGES_OF.get(word) == ["en"])
        if english > total / 25:
            return False
        return sum(1 for word in self.words if _FOREIGN_SPELLING.search(word)) > len(self.words) / 4


def _evidence_in(text: str) -> _Evidence:
    """A text's language is that of its own words. What it quotes counts only if those do not tell."""
    samples = [_CODE.sub(" ", sample) for sample in _samples(text)]
    unquoted = [_QUOTATION.sub("\n", sample) for sample in samples]
    evidence = _gather("\n".join(unquoted))
    if evidence.language is None and unquoted != samples:
        return _gather("\n".join(samples))
    return evidence


def _samples(text: str) -> list[str]:
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return [text]
    starts = (index * len(text) // _SAMPLES for index in range(_SAMPLES))
    return [text[start : start + _SAMPLE_CHARACTERS] for start in starts]


def _gather(text: str) -> _Evidence:
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    if text.isupper():
        text = text.lower()
    openings = {match.start(1) for match in _SENTENCE_OPENING.finditer(text)}
    words: Counter[str] = Counter()
    for match in _LATIN_WORD.finditer(text):
        word = match[0].lower()
        may_be_name = match[0] != word and not (match.start() in openings and word in _LANGUAGES_OF)
        if not may_be_name or _LANGUAGES_OF.get(word) == ["en"]:
            words[word] += 1
    scripts: Counter[str] = Counter()
    letters: Counter[str] = Counter()
    for match in () if text.isascii() else _SCRIPT_RUN.finditer(text):
        run = match[0]
        if len(run) > 1 and not run[0].isupper():  # one letter is a symbol, and a capital may open a name
            scripts[match.lastgroup] += len(run) * _VOTES_PER_SCRIPT_LETTER.get(match.lastgroup, _VOTES_PER_LETTER)
            letters.update(run)
    return _Evidence(words, scripts, letters)
