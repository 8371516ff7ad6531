"""What a language's file fills in. The rest of the package knows no language."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import ClassVar, Literal, NamedTuple
from zlib import crc32

import regex

from .wording import Wording

TRIGRAMS = 12  # of a word's opening, which the event model compares
Gender = Literal["feminine", "masculine", "neuter"]
# The titles that tell relatives apart. Every language gives its own these names.
FamilyTitle = Literal["", "mr", "mrs", "miss", "aunt", "uncle", "lady", "lord"]
# The epithets that do so.
ELDER = "elder"
YOUNGER = "younger"


class SentenceMarks(NamedTuple):
    full_stops: frozenset[str]  # end a sentence if white space follows
    unspaced_full_stops: frozenset[str]  # end it whatever follows
    closers: frozenset[str]  # may follow the full stop within its sentence
    continuers: frozenset[str]  # never open a sentence


class Pronoun(NamedTuple):
    person: int
    is_plural: bool = False
    gender: Gender | None = None
    is_reflexive: bool = False

    @property
    def is_replaceable(self) -> bool:
        """A name for *I* would not agree with its verb, and one for a reflexive would be another person."""
        return self.person == 3 and not self.is_reflexive

    @property
    def is_for_one_person(self) -> bool:
        return self.gender in ("feminine", "masculine")


class ProperName(NamedTuple):
    """In lower case."""

    words: tuple[str, ...]
    title: FamilyTitle = ""
    needs_title: bool = False  # whether the surname alone would be someone else: Mrs Lind is not Lind
    initials: str = ""  # the acronym, or the like, that it could have
    epithet: str = ""  # what goes with a surname that is too common to be a name alone: 老王, 王医生


class Traits(NamedTuple):
    """What a mention's own words say of its entity."""

    pronoun: Pronoun | None = None
    gender: Gender | None = None  # only where a pronoun, a title or a noun states it
    name: ProperName | None = None
    name_words: tuple[int, int] | None = None  # where the text has its name, with any titles
    leaning: float | None = None  # the log odds that its first name is feminine, where no model need guess them
    counts_characters: bool = False  # whether `name_words` does, so that its length shows no title

    def is_named_first(self, first_word: str) -> bool:
        """Whether the mention's first word is that of its name, with no title or article before it."""
        return self.name is not None and self.name.words[0] == first_word.lower()


class NamedPhrase(NamedTuple):
    """A name, a date or a number, in words."""

    first: int
    end: int
    type: str = ""  # "time" or "number"; a name's words do not tell its type
    is_doubtful: bool = False  # whether its place in the sentence would explain its capital


class DatePart(NamedTuple):
    unit: str  # such as "weekday"
    value: str


class WordFacts(NamedTuple):
    """What a model is told of a word, beside its tokens."""

    spelling: str
    form: int  # a hash that ignores case; never 0
    content_form: int  # 0 for a function word or punctuation
    word_class: int
    breaks_phrase: bool
    capitalised: bool
    all_capitals: bool


class Stem(NamedTuple):
    stem: int  # a hash; never 0
    weight: float  # how much the word says of a text's topic
    trigrams: tuple[int, ...]


@dataclass(frozen=True)
class Slot:
    """A pronoun that stands where a name could."""

    word: int
    pronoun: Pronoun
    is_possessive: bool
    opens_sentence: bool
    length: int = 1  # in words, of which `word` is the last

    @property
    def words(self) -> tuple[int, int]:
        return self.word + 1 - self.length, self.word + 1


@dataclass(frozen=True, kw_only=True)
class Description(Slot):
    """A short noun phrase that does so, as *the company* does. Its `pronoun` is one that could take its place."""

    noun: int
    says_more: bool = False  # than its noun, as *the Swedish company* does
    takes_a_plural: bool = True  # though it is singular; *the band is* cannot become *the Beatles is*


class Name(ABC):
    """The words of a mention that would be said again in the place of a pronoun."""

    first: int
    end: int

    @property
    @abstractmethod
    def is_indefinite(self) -> bool:
        """Whether it brings in something new, so that no pronoun before it can be replaced."""

    @abstractmethod
    def inflected(self, slot: Slot, inner: Mapping[int, str]) -> str | None:
        """As it would stand in a slot, or None if it cannot. `inner` has what replaces its own pronouns, by word."""

    def renamed(self, slot: Slot, inner: Mapping[int, str], renaming: tuple[str, str]) -> str | None:
        """As `inflected`, with the second of `renaming` in the place of the first."""
        phrase = self.inflected(slot, inner)
        return phrase and phrase.replace(*renaming, 1)

    def spells_out(self, description: Description) -> bool:
        """Whether it tells a reader more than the description does."""
        return True


class Title(Name):
    """The name in a text's first heading, as a README has its project's."""

    text: str
    references: list[tuple[int, int]]  # the words that mean it, whatever a model says: *this library*

    @property
    def is_indefinite(self) -> bool:
        return False

    def is_spelled(self, phrase: str) -> bool:
        """In any case, as *numpy* is *NumPy*. But *requests* is an ordinary word, even under *Requests*."""
        may_be_ordinary = self.text.replace(" ", "").isalpha() and (self.text.istitle() or self.text.isupper())
        return phrase.casefold() == self.text.casefold() and not (may_be_ordinary and phrase.islower())


class Language(ABC):
    """A checkpoint depends on its language's words, word classes and stems: change those only with the format."""

    code: ClassVar[str]  # ISO 639

    # Words and sentences.
    word_pattern: ClassVar[regex.Pattern[str]]
    word_separator: ClassVar[str]  # what joins words that were given without their text
    words_per_english_word: ClassVar[int] = 1  # stretches the limits that count words
    sentence_marks: ClassVar[SentenceMarks]
    quotation_marks: ClassVar[Mapping[str, str]]  # the closing mark of each opening one
    # A whole quotation in marks that are also apostrophes, for a language that has such.
    single_quotation_pattern: ClassVar[regex.Pattern[str] | None] = None
    turn_pattern: ClassVar[regex.Pattern[str]]  # what opens a line of a transcript; its group `name` is the speaker
    clause_openers: ClassVar[frozenset[str]] = frozenset()  # marks that a capital follows, beside those of any language
    plain_marks: ClassVar[Mapping[int, str]] = {}  # for `str.translate`: an English mark for each that only it has
    punctuates_after_marks: ClassVar[bool] = False  # whether the comma before a tag may follow the closing mark

    # Kinds of words, all in lower case.
    pronouns: ClassVar[Mapping[str, Pronoun]]  # the personal ones
    word_classes: ClassVar[Mapping[str, int]]  # of all pronouns: from 1, and equal for the forms of one
    phrase_breaks: ClassVar[frozenset[str]]  # end the core of a noun phrase, as prepositions do
    function_words: ClassVar[frozenset[str]]
    clitics: ClassVar[frozenset[str]] = frozenset()  # are written against the word before, unless by a corpus
    common_words: ClassVar[frozenset[str]] = frozenset()  # content words that say nothing of a topic
    calendar_words: ClassVar[frozenset[str]] = frozenset()  # names that mean another time in another story
    articles: ClassVar[frozenset[str]] = frozenset()  # the definite ones, where some are pronouns too
    place_marks: ClassVar[frozenset[str]] = frozenset()  # come before the name of a place
    place_ranks: ClassVar[Mapping[str, str]] = {}  # by name; a place lies in no other of its rank, such as "country"
    name_endings: ClassVar[frozenset[str]] = frozenset()  # that one firm's name may have or lack
    indefinite_words: ClassVar[frozenset[str]] = frozenset()  # open a phrase that brings in something new
    definite_words: ClassVar[frozenset[str]] = frozenset()  # open a phrase for something known
    speech_verbs: ClassVar[frozenset[str]] = frozenset()  # tie a quotation to its speaker
    listener_marks: ClassVar[frozenset[str]] = frozenset()  # come before the one whom something is said to
    speaker_weights: ClassVar[Mapping[str, float]] = {}  # of the cues to a quotation's speaker
    borrows_speaker_weights: ClassVar[bool] = False  # from another language, so that a sure link counts for more
    greetings: ClassVar[frozenset[str]] = frozenset()  # may come right before a vocative
    conjunctions: ClassVar[frozenset[str]] = frozenset()  # close a list
    list_word: ClassVar[str] = "&"  # comes before the last of a list that is meant as a whole
    floating_words: ClassVar[frozenset[str]] = frozenset()  # follow a plural pronoun: "they both"
    group_words: ClassVar[frozenset[str]] = frozenset()  # make the "you" before them plural
    introductions: ClassVar[tuple[str, ...]] = ()  # come before one's own name; with a space before each word
    speaker_roles: ClassVar[frozenset[str]] = frozenset()  # stand for a speaker's name in a transcript
    field_labels: ClassVar[frozenset[str]] = frozenset()  # open a line as a speaker's name does, and are none
    section_words: ClassVar[frozenset[str]] = frozenset()  # make a heading a label, as in "Quick start"
    possessive_particle: ClassVar[str | None] = None  # a word of its own, which a pronoun's mention may take in
    tags_are_clauses: ClassVar[bool] = False  # whether a speaker opens a quotation's tag, far from its verb
    linking_words: ClassVar[frozenset[str]] = frozenset()  # may come before the speaker there
    turn_form: ClassVar[str] = "{}: "  # how a speaker's name is put before a turn
    possessive_ending: ClassVar[str] = ""  # of a name that a model reads in the place of a possessive pronoun
    aside_form: ClassVar[str] = " ({})"  # how a name is put after a description
    spacy_model: ClassVar[str]  # for the methods that need a parse

    @abstractmethod
    def looks_like_name(self, phrase: str) -> bool: ...

    @abstractmethod
    def without_possessive(self, phrase: str) -> str:
        """*Ravi*, for *Ravi's*."""

    @abstractmethod
    def slot_at(self, wording: Wording, word: int) -> Slot | None:
        """None if a word is no pronoun that a name can replace, and in any doubt."""

    @abstractmethod
    def name_in(self, wording: Wording, first: int, end: int) -> Name | None:
        """None for a mention that cannot be said again."""

    def description_at(self, wording: Wording, first: int, end: int) -> Description | None:
        """None if a mention is no description that a name can replace, and in any doubt."""
        return None

    def title_in(self, wording: Wording, first: int, end: int) -> Title | None:
        """None unless the heading of those words names what the text is about."""
        return None

    def without_genitive(self, wording: Wording, name: str) -> str:
        """As `without_possessive`, for a language in which only the text can show what is an ending."""
        return self.without_possessive(name)

    def speech_in(self, wording: Wording, marked: list[tuple[int, int]]) -> list[tuple[int, int]]:
        """The words of each stretch of speech, given those of the quotations in marks."""
        return marked

    def subject_of(self, wording: Wording, verb: int) -> int | None:
        """For a verb of speech, the first word of a subject after it, or the last of one before it.

        None is for the order of English, where the verb may come first only right after a quotation.
        """
        return None

    def named_phrases(self, wording: Wording) -> list[NamedPhrase] | None:
        """All of a text's, in order and without overlap. None from a language that has no rules for them."""
        return None

    def traits_of(self, wording: Wording, first: int, end: int) -> Traits:
        phrase = wording.phrase(first, end)
        if pronoun := self.pronouns.get(phrase.lower()):
            return Traits(pronoun, pronoun.gender)
        name = ProperName((self.without_possessive(phrase).lower(),)) if self.looks_like_name(phrase) else None
        return Traits(name=name, name_words=(first, end) if name else None)

    def is_description(self, phrase: str) -> bool:
        """Whether it surely leans on an earlier phrase, for a language in which that may be a name with no sign."""
        return False

    def name_goes_on(self, wording: Wording, first: int, end: int) -> bool:
        """Whether some words are a part of a longer name, where no capital shows that."""
        return False

    def tag_for(self, text: str) -> str:
        """What a web page calls a text's language."""
        return self.code

    def date_at(self, wording: Wording, word: int) -> DatePart | None:
        """What a word says of a date. Two events that differ in one unit are two."""
        return None

    def spelling(self, word: str) -> str:
        """What the encoder reads, where people spell one word or mark in several ways."""
        return word

    def stand_apart(self, words: Sequence[str]) -> list[bool]:
        """In running text, which words share no token with a neighbour."""
        return [self.facts(word).word_class > 0 for word in words]

    def stem(self, word: str) -> str:
        return word.lower()

    def is_pronoun(self, phrase: str) -> bool:
        return phrase.lower() in self.word_classes

    @lru_cache(maxsize=2**15)  # noqa: B019 (a language lives as long as the program)
    def facts(self, word: str) -> WordFacts:
        spelling = self.spelling(word).encode(errors="replace").decode()  # tokenizers refuse lone surrogates
        lower = spelling.lower()
        form = _hash(lower)
        is_content = lower not in self.function_words and any(map(str.isalnum, lower))
        return WordFacts(
            spelling=spelling,
            form=form,
            content_form=form if is_content else 0,
            word_class=self.word_classes.get(lower, 0),
            breaks_phrase=lower in self.phrase_breaks,
            capitalised=spelling[:1].isupper(),
            all_capitals=len(spelling) > 1 and spelling.isupper(),
        )

    @lru_cache(maxsize=2**15)  # noqa: B019
    def stem_of(self, word: str) -> Stem:
        facts = self.facts(word)
        lower = facts.spelling.lower()
        weight = 0.0
        if facts.content_form and lower not in self.common_words and (len(lower) > 1 or lower.isdigit()):
            weight = 1.5 if facts.capitalised else 1.0
        padded = f" {lower[:TRIGRAMS]} "
        trigrams = [_hash(padded[at : at + 3]) for at in range(len(padded) - 2)]
        return Stem(_hash(self.stem(lower)), weight, (*trigrams, *[0] * (TRIGRAMS - len(trigrams))))


def _hash(text: str) -> int:
    return 1 + crc32(text.encode())
