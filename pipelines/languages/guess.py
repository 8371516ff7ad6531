"""Tells a text's language from its script and its most common words, in a time that does not grow with its length."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator

import regex

from .signs import ALSO_IN_ENGLISH, COMMON_WORDS, ENGLISH_SPELLING, FOREIGN_SPELLING, SCRIPTS

UNNAMED = "und"  # ISO 639's code for a language that is not determined

_WORDS = {language: frozenset(words.split()) for language, words in COMMON_WORDS.items()}
_LANGUAGES_OF = {
    word: [language for language in _WORDS if word in _WORDS[language]] for words in _WORDS.values() for word in words
}
_KNOWN = frozenset(_WORDS).union(*SCRIPTS.values())

_SAMPLES = 16
_SAMPLE_CHARACTERS = 400

# A language's common word is one vote for it, and a weaker hint half of one.
_MIN_VOTES = 1.5
_MIN_SCRIPT_VOTES = 2  # beside Latin words; fewer may be a name or two
_MIN_COMMON_SHARE = 0.12  # of a language's running words; most have far more
_MAJORITY = 3  # the times by which a language must outvote another to rule it out
_VOTES_PER_SYLLABLE = {"Han": 0.3, "Hiragana": 0.2, "Hangul": 0.2}
_VOTES_PER_LETTER = 0.1
_MOST_HAN_WITHOUT_KANA = 20  # characters, in Japanese
# Different words: those that show a text to be foreign, and the common ones that must then show which language it is.
_MIN_WORDS_OF_UNNAMED = 15
_MIN_WORDS_OF_NAMED = 4
_MOST_ENGLISH_OF_UNNAMED = 0.03  # a share of its running words

_CODE = regex.compile(r"```.*?```|`[^`\n]*`|://\S+", regex.DOTALL)
_QUOTATION = regex.compile(r"""(?<!\w)"[^"]*"|“[^“”]*”|«[^«»]*»|(?<!\w)['‘][^'‘’]*['’](?!\w)|^>.*""", regex.MULTILINE)
# Not a part of an identifier, a path, an address or a compound.
_LATIN_WORD = regex.compile(
    r"(?<![\p{Latin}\d_./\\@=<$-])(?>\p{Latin}+)(?:'(?=\p{Latin})|(?![\d_/\\@=(]|[.-]\p{Latin}))"
)
_SCRIPT_RUN = regex.compile("|".join(rf"(?P<{script}>\p{{{script}}}[\p{{{script}}}\p{{M}}]*)" for script in SCRIPTS))
_BETWEEN_CHARACTERS = regex.compile(r"(?<=\p{Han}) (?=\p{Han})")  # as where a corpus has one for each word
_SENTENCE_OPENING = regex.compile(r"(?:^|[.!?:\n\"“„«»¿¡])\W{0,8}(\p{Lu})")


def guess_language(text: str) -> str | None:
    """The ISO 639-1 code of the text's language, or None if that cannot be told."""
    language = next((signs.language for signs in _views(text) if signs.language), None)
    return None if language == UNNAMED else language


def foreign_language(text: str, readable: Collection[str]) -> str | None:
    """The text's language if it is surely none of `readable`, or "und" if that language has no name here.

    All text is readable if `readable` is empty, or has a language that cannot be told here.
    """
    if not readable or not _KNOWN.issuperset(readable):
        return None
    language = None
    for signs in _views(text):
        if signs.language and not all(map(signs.rule_out, readable)):
            return None
        language = language or signs.language
    return language


def _views(text: str) -> Iterator["_Signs"]:
    """The signs of a text's own words, and then of those together with all that it quotes."""
    samples = [_CODE.sub(" ", sample) for sample in _samples(text)]
    whole = "\n".join(samples)
    unquoted = "\n".join(_QUOTATION.sub("\n", sample) for sample in samples)
    if unquoted != whole:
        yield _Signs(unquoted)
    yield _Signs(whole)


def _samples(text: str) -> list[str]:
    if len(text) <= _SAMPLES * _SAMPLE_CHARACTERS:
        return [text]
    starts = (index * len(text) // _SAMPLES for index in range(_SAMPLES))
    return [text[start : start + _SAMPLE_CHARACTERS] for start in starts]


class _Signs:
    """What a short text shows of its language. Names show nothing, so capitalised words hardly count."""

    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFC", text).replace("’", "'")
        if text.isupper():
            text = text.lower()
        words = Counter(_latin_words(text))
        self.word_count = words.total()
        self.common = {word: count for word, count in words.items() if word in _LANGUAGES_OF}
        self.others = [word for word in words if word not in _LANGUAGES_OF]
        self.scripts: dict[str, float] = {}  # the votes of each that is not Latin
        self.letters: Counter[str] = Counter()  # of those scripts
        for match in () if text.isascii() else _SCRIPT_RUN.finditer(_BETWEEN_CHARACTERS.sub("", text)):
            script = str(match.lastgroup)
            if len(match[0]) > 1 and not match[0][0].isupper():  # a letter alone is a symbol
                votes = len(match[0]) * _VOTES_PER_SYLLABLE.get(script, _VOTES_PER_LETTER)
                self.scripts[script] = self.scripts.get(script, 0) + votes
                self.letters.update(match[0])
        self.language = self._script_language() or self._latin_language()

    def rule_out(self, other: str) -> bool:
        """Whether the signs of the text's language far outweigh those of another."""
        if self.language is None or self.language == other:
            return False
        if self.language == UNNAMED:
            return other == "en" or self._uses(other) < self.word_count * _MIN_COMMON_SHARE / 2
        if self.language == "ja" and other == "zh":
            return self.scripts.get("Hiragana", 0) >= _MIN_VOTES
        if self.language == "zh" and other == "ja":
            return "Hiragana" not in self.scripts and self.letters.total() > _MOST_HAN_WITHOUT_KANA
        if any(other in languages and self.language in languages for languages in SCRIPTS.values()):
            return False  # a few letters are too little to part the languages of one script
        own = self._votes(self.language, against=other)
        if self.word_count and own < (_MIN_VOTES if self.language in _WORDS else _MIN_SCRIPT_VOTES):
            return False
        return own > _MAJORITY * self._votes(other, against=self.language)

    def _uses(self, language: str) -> int:
        return sum(count for word, count in self.common.items() if language in _LANGUAGES_OF[word])

    def _votes(self, language: str, against: str) -> float:
        """For one language, where the choice is between it and another."""
        if language not in _WORDS:
            return sum(votes for script, votes in self.scripts.items() if language in SCRIPTS[script])
        own = [word for word in self.common if word in _WORDS[language] and against not in _LANGUAGES_OF[word]]
        if language == "en":
            return sum(self.common[word] for word in own) + self._spelled(ENGLISH_SPELLING)
        if against != "en":
            return sum(self.common[word] for word in own)
        clear = [word for word in own if word not in ALSO_IN_ENGLISH]
        if not clear:
            return (len(own) - 1) / 2  # English has up to three, as in "van der Berg" and "de la Cruz"
        hints = len(self.common.keys() & _WORDS[language]) - len(clear) + self._spelled(FOREIGN_SPELLING)
        return sum(self.common[word] for word in clear) + hints / 2

    def _spelled(self, spelling: re.Pattern[str]) -> int:
        return sum(1 for word in self.others if spelling.search(word))

    def _script_language(self) -> str | None:
        votes = sum(self.scripts.values())
        if not votes or votes <= max(self._votes("en", against=UNNAMED), self.word_count * _MIN_COMMON_SHARE):
            return None
        script = max(self.scripts, key=self.scripts.__getitem__)
        if script == "Han":
            return "ja" if self.scripts.get("Hiragana", 0) > self.scripts["Han"] / 10 else "zh"
        first, *others = SCRIPTS[script]
        for language in reversed(others):
            if sum(self.letters[letter] for letter in SCRIPTS[script][language]) > self.letters.total() / 200:
                return language
        return first

    def _latin_language(self) -> str | None:
        uses: Counter[str] = Counter()
        for word, count in self.common.items():
            uses.update(dict.fromkeys(_LANGUAGES_OF[word], count))
        rival = max((language for language in _WORDS if language != "en"), key=uses.__getitem__)
        foreign = self._votes(rival, against="en")
        english = self._votes("en", against=rival)
        is_rival = foreign >= _MIN_VOTES and foreign > english and uses[rival] >= self.word_count * _MIN_COMMON_SHARE
        is_by_chance = len(self.common.keys() & _WORDS[rival]) < _MIN_WORDS_OF_NAMED
        if self._is_unnamed() and (is_by_chance or not is_rival):
            return UNNAMED
        if is_rival:
            return rival
        return "en" if english > max(foreign, 0) else None

    def _is_unnamed(self) -> bool:
        """Whether there are many words, hardly any of them English, and many spelled as English words are not."""
        # Any language has some of the shortest English words.
        english = sum(count for word, count in self.common.items() if len(word) > 2 and word in _WORDS["en"])
        if len(self.others) < _MIN_WORDS_OF_UNNAMED or english > self.word_count * _MOST_ENGLISH_OF_UNNAMED:
            return False
        return self._spelled(FOREIGN_SPELLING) > len(self.others) / 4


def _latin_words(text: str) -> Iterator[str]:
    """In lower case. One with a capital must be a common word: of English, or at the start of a sentence."""
    openings = {match.start(1) for match in _SENTENCE_OPENING.finditer(text)}
    for match in _LATIN_WORD.finditer(text):
        word = match[0].lower()
        languages = _LANGUAGES_OF.get(word)
        if word == match[0] or languages == ["en"] or (languages and match.start() in openings):
            yield word
