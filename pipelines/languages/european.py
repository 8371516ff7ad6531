"""What Spanish, French, German, Dutch and Norwegian share: how a name is told, and how one is said again.

Their pronouns agree with a noun and not with what it names (*la victime … elle*, *der Tisch … er*), so only titles and
nouns state an entity's gender. A word that is also an article (*la*, *het*) has a word class, but no person or gender.
"""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import ClassVar

import regex

from .base import FamilyTitle, Gender, Language, Name, Pronoun, ProperName, SentenceMarks, Slot, Traits
from .en import English
from .en_speakers import SPEAKER_WEIGHTS
from .european_speech import SpeechStyle
from .european_words import DASHES, PRONOUN_OF_KIND, Kind, listed
from .wording import Wording

_LONGEST_NAME = 6  # words
_LONGEST_DESCRIPTION = 6  # words that are said again
_ASIDES = DASHES | listed(", ( [ ; :")
_PLAIN_MARKS = str.maketrans(
    dict.fromkeys("’‘‚`", "'") | dict.fromkeys("“”„«»", '"') | {"—": "--", "–": "-", "…": "..."}
)
_CIVIL_TITLES = ("mr", "mrs", "miss")  # the particle after one is a surname's: *M. de Rênal*, but *le roi de France*
_NAME_PARTICLES = listed("de del la las los le du des d' l' da di van von vom zu der den ter ten af")
# Names whose last letter is no genitive ending.
_NAMES_IN_S = listed(
    """agnes anders andreas boris carlos charles chris claus cornelis dennis doris elias frans hannes hans ines iris
    jacques james jens johannes jonas jos julius kees klaas klaus lars loes louis lucas lukas mads magnus marcus marius
    markus marlies mathias mats matthias nicolaas niels niklas nikolaus nils paris rasmus thijs thomas tobias truls"""
)


@dataclass(frozen=True)
class Repeated(Name):
    """A name or a definite noun phrase, as it stands in the middle of a sentence."""

    language: "European"
    wording: Wording
    first: int
    end: int
    text: str  # without its article
    article: str = ""  # definite, and in lower case
    is_proper: bool = False
    is_list: bool = False
    gender: Gender | None = None  # as a title states it
    needs_capital: bool = False  # whether it opened a sentence, and its own case is not known

    @property
    def is_indefinite(self) -> bool:
        return self.wording.form(self.first).lower() in self.language.indefinite_words

    @property
    def phrase(self) -> str:
        space = " " * self.article[-1:].isalpha()
        return self.article + space + self.text

    def inflected(self, slot: Slot, inner: Mapping[int, str]) -> str | None:
        if self.needs_capital and not (slot.opens_sentence and slot.length == 1):
            return None
        if slot.pronoun.is_for_one_person and self.gender not in (None, slot.pronoun.gender):
            return None
        if self.text.endswith(".") and self.wording.form_after(slot.word) == ".":
            return None
        phrase = self.language.put(self, slot)
        return phrase[0].upper() + phrase[1:] if phrase and slot.opens_sentence else phrase

    def renamed(self, slot: Slot, inner: Mapping[int, str], renaming: tuple[str, str]) -> str | None:
        """Elision and endings depend on the name that is put."""
        return replace(self, text=self.text.replace(*renaming, 1)).inflected(slot, inner)


class European(Language):
    word_separator = " "
    sentence_marks = SentenceMarks(
        full_stops=frozenset(".!?"),
        unspaced_full_stops=frozenset("。！？"),
        closers=frozenset("\"'”’)]»"),
        continuers=frozenset(".!?,;:”)]»"),
    )
    quotation_marks: ClassVar[Mapping[str, str]] = {"«": "»", "“": "”", '"': '"'}
    turn_pattern = English.turn_pattern
    clause_openers = DASHES | listed("„ » ¿ ¡")
    plain_marks: ClassVar[Mapping[int, str]] = dict.fromkeys(map(ord, "„“«»"), '"') | dict.fromkeys(map(ord, "¿¡"), "(")
    punctuates_after_marks = True
    speaker_weights = SPEAKER_WEIGHTS  # no cue is a word
    borrows_speaker_weights = True

    # What each language fills in, all in lower case.
    personal_pronouns: ClassVar[Mapping[Kind, str]]
    other_pronouns: ClassVar[Mapping[Kind, str]]  # with those that are articles too
    definite_forms: ClassVar[Mapping[str, str]]  # of each word that opens a noun phrase which can be said again
    prepositions: ClassVar[frozenset[str]]
    relatives: ClassVar[frozenset[str]]
    other_function_words: ClassVar[frozenset[str]]
    speech_style: ClassVar[SpeechStyle]
    masculine_titles: ClassVar[frozenset[str]]
    feminine_titles: ClassVar[frozenset[str]]
    other_titles: ClassVar[frozenset[str]]
    family_titles: ClassVar[Mapping[FamilyTitle, str]]
    titles_with_article: ClassVar[frozenset[str]] = frozenset()  # go without one only in address
    masculine_nouns: ClassVar[frozenset[str]]
    feminine_nouns: ClassVar[frozenset[str]]
    role_pattern: ClassVar[regex.Pattern[str]]  # a word before a name that is said of its bearer: *président*, *cher*
    has_genitive: ClassVar[bool] = False  # in -s

    def __init_subclass__(cls) -> None:
        personal = {form: kind for kind, forms in cls.personal_pronouns.items() for form in listed(forms)}
        others = {form: kind for kind, forms in cls.other_pronouns.items() for form in listed(forms)}
        cls.pronouns = {form: PRONOUN_OF_KIND[kind] for form, kind in personal.items()}
        cls.word_classes = {form: int(kind) for form, kind in (personal | others).items()}
        cls.phrase_breaks = cls.prepositions | cls.relatives | listed(", ( ; : --")
        cls.function_words = cls.phrase_breaks.union(
            cls.word_classes, cls.articles, cls.indefinite_words, cls.conjunctions, cls.other_function_words
        )
        cls.speech_verbs = cls.speech_style.verbs
        cls.speaker_roles = cls.speaker_roles | English.speaker_roles
        cls.field_labels = cls.field_labels | listed("bcc cc email e-mail fax ps re tel")

    def __init__(self) -> None:
        self.titles = self.masculine_titles | self.feminine_titles | self.other_titles
        self._family_title_of = {form: title for title, forms in self.family_titles.items() for form in listed(forms)}

    @abstractmethod
    def put(self, name: Repeated, slot: Slot) -> str | None:
        """What replaces all the words of a slot, or None unless that is surely grammatical."""

    def spelling(self, word: str) -> str:
        return word.translate(_PLAIN_MARKS)

    def is_pronoun(self, phrase: str) -> bool:
        is_acronym = phrase.isalpha() and len(phrase) > 1 and phrase.isupper()
        return not is_acronym and phrase.lower() in self.word_classes

    def speech_in(self, wording: Wording, marked: list[tuple[int, int]]) -> list[tuple[int, int]]:
        return self.speech_style.speech_in(wording, marked)

    def subject_of(self, wording: Wording, verb: int) -> int | None:
        return self.speech_style.subject_of(wording, verb)

    # What a mention says of its entity.

    def looks_like_name(self, phrase: str) -> bool:
        words = phrase.split()
        if not 0 < len(words) <= _LONGEST_NAME or words[0].lower() in self.function_words:
            return False
        return words[0][0].isupper() and words[-1][0].isupper()

    def without_possessive(self, phrase: str) -> str:
        return regex.sub(r"(?<=\w)['’]s?$", "", phrase) if self.has_genitive else phrase

    def without_genitive(self, wording: Wording, name: str) -> str:
        """A bare -s is an ending where the text also has the name without it."""
        name = self.without_possessive(name)
        last = name.rpartition(" ")[2]
        return name[:-1] if self.may_be_genitive(last) and last[:-1] in wording.vocabulary else name

    def may_be_genitive(self, form: str) -> bool:
        return self.has_genitive and len(form) > 2 and form.endswith("s") and form.lower() not in _NAMES_IN_S

    def pronoun_at(self, wording: Wording, word: int) -> Pronoun | None:
        return self.pronouns.get(wording.form(word).lower())

    def traits_of(self, wording: Wording, first: int, end: int) -> Traits:
        if end - first == 1 and self.is_pronoun(wording.form(first)):
            return Traits(self.pronoun_at(wording, first))
        end = self._end_of_naming(wording, first, self._end_of_core(wording, first, end))
        if not self.conjunctions.isdisjoint(wording.forms[first:end]):
            return Traits()
        titled, start = self._name_bounds(wording, first, end)
        before = [_key(form) for form in wording.forms[first:start]]
        gender = next(filter(None, map(self._gender_of, before)), None)
        titles = (self._family_title_of[form] for form in before if form in self._family_title_of)
        title: FamilyTitle = next(titles, "")
        has_particle = start < end and wording.form(start) in _NAME_PARTICLES
        if start == end or (has_particle and title not in _CIVIL_TITLES):
            return Traits(gender=gender)
        if not self.names_its_bearer(wording, first, titled, start, end):
            return Traits(gender=gender or self._gender_of(_key(wording.form(end - 1))))
        *others, last = (form for form in wording.forms[start:end] if form[0].isalnum())
        words = [_key(form) for form in (*others, self.without_genitive(wording, last))]
        while len(words) > 1 and titled < start and words[0] in _NAME_PARTICLES:
            del words[0]
        initials = "".join(word[0] for word in words if word not in _NAME_PARTICLES) if len(words) > 1 else ""
        name = ProperName(tuple(words), title, title in ("mrs", "miss", "aunt", "lady"), initials)
        return Traits(gender=gender, name=name, name_words=(titled, end))

    def names_its_bearer(self, wording: Wording, first: int, titled: int, start: int, end: int) -> bool:
        """Whether a mention is what its last words name, as *le président Roux* is and *la famille Roux* is not.

        Its titles begin at `titled`, and the name itself at `start`.
        """
        before = [_key(form) for form in wording.forms[first:titled]]
        if before and before[0] in self.indefinite_words:
            return False
        if titled < start or any(map(self.is_role, before)):
            return True
        if before:
            return self.articles.issuperset(before)
        return end - first > 1 or self.is_name_alone(wording, first)

    def is_name_alone(self, wording: Wording, word: int) -> bool:
        """For one capitalised word."""
        form = wording.form(word)
        if form in wording.within_clauses or not wording.opens_clause(word):
            return True
        return form.lower() not in wording.vocabulary

    def is_role(self, key: str) -> bool:
        return self._gender_of(key) is not None or self.role_pattern.fullmatch(key) is not None

    def _gender_of(self, key: str) -> Gender | None:
        if key in self.feminine_titles or key in self.feminine_nouns:
            return "feminine"
        return "masculine" if key in self.masculine_titles or key in self.masculine_nouns else None

    def _end_of_core(self, wording: Wording, first: int, end: int) -> int:
        """Where a relative clause, an apposition or another aside starts. The commas of a list part nothing."""
        for word in range(first + 1, end):
            form = wording.form(word)
            is_in_list = form == "," and self.list_word in wording.forms[word + 2 : min(end, word + 5)]
            if (form in _ASIDES and not is_in_list) or form in self.relatives:
                return word - (word - 1 > first and wording.form(word - 1) in self.prepositions)
        return end

    def _end_of_naming(self, wording: Wording, first: int, end: int) -> int:
        """Where a preposition or an article brings in another noun, unless it is a particle within a name."""
        has_noun = False
        for word in range(first, end):
            form = wording.form(word)
            before = wording.form(word - 1)
            follows_name = before[:1].isupper() or before in self.titles or before in _NAME_PARTICLES
            is_in_name = form in _NAME_PARTICLES and follows_name and wording.form(end - 1)[0].isupper()
            if has_noun and (form in self.prepositions or form in self.articles) and not is_in_name:
                return word
            has_noun = has_noun or form.lower() not in self.function_words
        return end

    def _name_bounds(self, wording: Wording, first: int, end: int) -> tuple[int, int]:
        """Where the titles of the name that ends a phrase begin, and where the name does. Both are `end` for none."""
        if not wording.form(end - 1)[0].isupper() and not (self.has_genitive and wording.form(end - 1) in "'’"):
            return end, end
        titled = end
        while titled > first and self._may_be_in_name(wording.form(titled - 1)):
            titled -= 1
        while titled < end and self._is_before_name(wording, titled, end):
            titled += 1
        start = titled
        while start < end and (_key(wording.form(start)) in self.titles or self._is_role_before(wording, start, end)):
            start += 1
        return (titled, start) if any(form[0].isupper() for form in wording.forms[start:end]) else (end, end)

    def _may_be_in_name(self, form: str) -> bool:
        return form[0].isupper() or form in _NAME_PARTICLES or _key(form) in self.titles or form in ("'", "’", "&")

    def _is_before_name(self, wording: Wording, word: int, end: int) -> bool:
        """As an article or a job is, whatever its case."""
        form = wording.form(word)
        key = _key(form)
        if key in self.titles:
            return False
        is_own_capital = form[0].isupper() and (not wording.opens_clause(word) or form in wording.within_clauses)
        if key in self.function_words and not (is_own_capital and (key in _NAME_PARTICLES or form.isupper())):
            return form.lower() in self.function_words and (self.is_pronoun(form) or key not in self.word_classes)
        is_ordinary = not is_own_capital and (key in wording.vocabulary or key in self.common_words)
        return is_ordinary or not form[0].isalnum() or self.is_role(key)

    def _is_role_before(self, wording: Wording, word: int, end: int) -> bool:
        """Between a title and a name: *Frau Ministerin Roth*. After a title, the last word is a surname."""
        key = _key(wording.form(word))
        return self.role_pattern.fullmatch(key) is not None or (word < end - 1 and self.is_role(key))

    # Which words of a mention are said again.

    def name_in(self, wording: Wording, first: int, end: int) -> Name | None:
        end = self._end_of_core(wording, first, end)
        lower = [form.lower() for form in wording.forms[first:end]]
        if any(form in self.pronouns and form not in self.articles and self.is_pronoun(form) for form in lower[1:]):
            return None
        if self.list_word in lower:
            return self._list_of_names(wording, first, end)
        traits = self.traits_of(wording, first, end)
        if traits.name and traits.name_words:
            return self._proper_name(wording, first, traits.name_words, traits.gender)
        return self.noun_phrase(wording, first, end) if end - first <= _LONGEST_DESCRIPTION else None

    def noun_phrase(self, wording: Wording, first: int, end: int) -> Repeated | None:
        article = self.definite_forms.get(self.spelling(wording.form(first)).lower())
        if article is None or end - first < 2 or wording.form(first + 1).lower() in self.function_words:
            return None
        article = article.replace("'", wording.apostrophe)
        return Repeated(self, wording, first, end, _on_one_line(wording, first + 1, end), article)

    def lacks_its_article(self, wording: Wording, first: int) -> bool:
        """Whether a name's article is outside its mention, as in *del [Gobierno]*."""
        return wording.form_before(first).lower() in self.articles

    def _proper_name(
        self, wording: Wording, first: int, words: tuple[int, int], gender: Gender | None
    ) -> Repeated | None:
        """With its article, but without a job."""
        titled, end = words
        opening = wording.form(titled)
        if titled == first + 1 and wording.form(first).lower() in self.articles:
            with_article = self.noun_phrase(wording, first, end)
            return with_article and replace(with_article, is_proper=True, gender=gender)
        if _key(opening) in self.titles_with_article or (titled == first and self.lacks_its_article(wording, first)):
            return None
        written = _on_one_line(wording, titled, end)
        text = self.without_genitive(wording, written)
        if text == written and self.may_be_genitive(wording.form(end - 1)) and not self._ends_phrase(wording, end - 1):
            return None
        if _key(opening) in self.titles and wording.opens_clause(titled):
            text = self.title_within_sentence(opening) + text.removeprefix(opening)
        return Repeated(self, wording, titled, end, text, is_proper=True, gender=gender)

    def title_within_sentence(self, title: str) -> str:
        return title.lower()

    def _ends_phrase(self, wording: Wording, word: int) -> bool:
        """Whether the text somewhere shows that no noun depends on a word."""
        known = (self.function_words, self.common_words, self.speech_verbs)
        following = wording.words_after[wording.form(word)]
        return any(not form[:1].isalnum() or any(form in words for words in known) for form in following)

    def _list_of_names(self, wording: Wording, first: int, end: int) -> Repeated | None:
        members = [word for word in range(first, end) if wording.form(word) not in (",", self.list_word)]
        if not all(self.traits_of(wording, word, word + 1).name for word in members):
            return None
        return Repeated(self, wording, first, end, _on_one_line(wording, first, end), is_proper=True, is_list=True)

    # Where they are said.

    def slot_of(self, wording: Wording, word: int, kind: Kind, is_possessive: bool = False, length: int = 1) -> Slot:
        opens_sentence = wording.form(word + 1 - length)[0].isupper()
        return Slot(word, PRONOUN_OF_KIND[kind], is_possessive, opens_sentence, length)

    def is_plain_pronoun(self, wording: Wording, word: int) -> bool:
        """Not in a title, in *il ou elle*, or with a word that only a pronoun takes: *ellos dos*, *han som*."""
        form = wording.form(word)
        if not form.islower() and not (form.istitle() and wording.opens_clause(word)):
            return False
        for side in -1, 1:
            is_alternative = wording.form(word + side) in (self.conjunctions - {self.list_word}) | {"/"}
            if is_alternative and wording.form(word + 2 * side).lower() in self.pronouns:
                return False
        return wording.form_after(word) not in self.floating_words


def genitive_of(name: str, apostrophe: str) -> str:
    """In German, Dutch and Norwegian."""
    return name + (apostrophe if name.lower().endswith(("s", "ß", "x", "z", "ce")) else "s")


def clause_after(wording: Wording, word: int, conjunctions: frozenset[str]) -> list[str]:
    """The words that follow one, up to punctuation or a conjunction."""
    forms: list[str] = []
    while (form := wording.form_after(word + len(forms)))[:1].isalnum() and form not in conjunctions:
        forms.append(form)
    return forms


def finite_verb_near(wording: Wording, word: int, language: European, subordinators: frozenset[str]) -> str:
    """Of a subject in German or Dutch, where the verb is second in a main clause and last in any other."""
    before = wording.form_before(word).lower()
    if before in subordinators:
        return ["", *clause_after(wording, word, language.conjunctions)][-1]
    return wording.form_after(word) if not before[:1].isalnum() or before in language.conjunctions else before


def _key(form: str) -> str:
    """As the lists have a word, and as names are compared."""
    return form.lower().replace(".", "")


def _on_one_line(wording: Wording, first: int, end: int) -> str:
    return " ".join(wording.phrase(first, end).split())
