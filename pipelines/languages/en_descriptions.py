"""English phrases that lean on something said before: *the company*, and *this library* under a title."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import regex

from .base import Description, Language, Pronoun, Slot, Title
from .word_tags import Tag
from .wording import Wording


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Descriptions.

_LONGEST_DESCRIPTION = 4  # words
_DETERMINERS = listed("the this that these those")
_CLITICS = listed("'s ’s ' ’")
# *That year* cannot become *1984*, and *the name* is not what bears it.
_NO_STAND_INS = listed(
    """time times moment day night morning afternoon evening week weekend month year season decade century period era
    date way place point case fact reason one ones other others rest same first last most best name term word title
    phrase world public people"""
)
# With a capital they still name no one.
_KINDS = listed(
    """academy act agency agreement army assembly association authority bank board church city college commission
    committee company convention corporation council county court department dynasty empire federation foundation
    government group hospital institute island kingdom league library ministry museum organisation organization park
    party project province republic school society state treaty union university"""
)
_GROUPS = listed("band club couple crew duo family group pair side squad team trio tribe")
_BEFORE_A_PREDICATE = listed("is are was were be been being am become became becomes as called named dubbed all both")
_RESTRICTING_WORDS = listed("of that who whom whose which where")
_NOUN_TAGS = (Tag.NOUN, Tag.PLURAL_NOUN, Tag.NAME, Tag.PLURAL_NAME)


def find_description(language: Language, wording: Wording, first: int, end: int) -> Description | None:
    end += wording.form_after(end - 1) in ("'s", "’s")  # some schemes leave the ending out of the mention
    is_possessive = wording.form(end - 1) in _CLITICS
    noun = end - 1 - is_possessive
    determiner = wording.form(first)
    if determiner.lower() not in _DETERMINERS or not determiner[1:].islower() or noun - first >= _LONGEST_DESCRIPTION:
        return None
    if noun == first:
        is_defined = determiner == "This" and _DEFINITION.match(_words_after(wording, first))
        return Description(first, Pronoun(3, gender="neuter"), False, True, noun=noun) if is_defined else None
    modifiers = wording.forms[first + 1 : noun]
    if not _is_a_common_noun(wording, noun) or not all(_may_modify(language, form) for form in modifiers):
        return None
    if modifiers and not wording.form(noun).islower():
        return None
    if not is_possessive and not _is_a_whole_argument(wording, first, end):
        return None
    is_plural = _is_plural(wording, noun)
    return Description(
        word=end - 1,
        pronoun=Pronoun(3, is_plural, None if is_plural else "neuter"),
        is_possessive=is_possessive,
        opens_sentence=determiner.istitle(),
        length=end - first,
        noun=noun,
        says_more=bool(modifiers),
        takes_a_plural=wording.form(noun) not in _GROUPS or not wording.form_after(end - 1).endswith("s"),
    )


def _may_modify(language: Language, form: str) -> bool:
    return form == "-" or bool(language.facts(form).content_form and form not in _CLITICS)


def _is_a_common_noun(wording: Wording, word: int) -> bool:
    form = wording.form(word)
    if form.istitle():
        return form.lower() in _KINDS
    is_noun = wording.tags is None or wording.chance(word, *_NOUN_TAGS) > 0.5
    return is_noun and form.isalpha() and form.islower() and form not in _NO_STAND_INS


def _is_plural(wording: Wording, noun: int) -> bool:
    if wording.tags is None:
        return wording.form(noun).endswith("s") and not wording.form(noun).endswith(("ss", "us", "is"))
    return wording.chance(noun, Tag.PLURAL_NOUN) > 0.5


def _is_a_whole_argument(wording: Wording, first: int, end: int) -> bool:
    """Not as in *is the capital*, *the city of Bergen*, *the city council* or *the poet Ana Lind*."""
    following = wording.form_after(end - 1)
    if wording.form_before(first).lower() in _BEFORE_A_PREDICATE and "?" not in wording.lower_forms_of_sentence(first):
        return False
    if following in _RESTRICTING_WORDS or following == "(" or (following.istitle() and following != "I"):
        return False
    return not following or wording.chance(end, *_NOUN_TAGS) < 0.5


# Titles.

_LONGEST_TITLE = 4  # words, as spaces part them
_BEFORE_A_SUBTITLE = regex.compile(r"[:|(,\\]|\s[-–—]+\s|[–—]|\s(?:v\d|\d+\.\d)|\s*[^\w\s.+#/&'’-]|\.?\s*$")
SECTION_WORDS = listed(
    """about abstract agenda announcement appendix background changelog changes chapter conclusion configuration
    contents contributing description design development docs documentation example examples faq features getting guide
    guidelines history how install installation installing instructions intro introduction issue licence license manual
    meeting minutes motivation news notes overview part plan policy proposal purpose quick quickstart readme reference
    release report requirements review roadmap section setup status step summary support synopsis testing todo tutorial
    update usage warning welcome what why"""
)
_SIGNS_OF_SOFTWARE = listed("cli github javascript json npm pypi")
_CASED_SIGNS_OF_SOFTWARE = listed("API pip Python")  # Pip is a boy, and a python a snake
_WHOLE_WORKS = listed("library package project")
_WORKS = _WHOLE_WORKS | listed("app application crate framework gem plugin repo repository sdk software toolkit")
_WORKS_OR_PARTS = _WORKS | listed("client extension module program script service tool utility")
_DEFINITION = regex.compile(
    r"is (?:an?|the) (?!(?:\w+ )?(?:fact|honou?r|idea|mistake|pity|pleasure|shame|truth|list|guide|story)\b)"
)
_DEED = regex.compile(r"(?:can |(?!(?:is|was|appears|follows|happens|looks|rains|seems|snows|takes|turns) )[a-z]+s )")


@dataclass(frozen=True)
class _Title(Title):
    first: int
    end: int
    text: str
    references: list[tuple[int, int]]
    apostrophe: str

    def inflected(self, slot: Slot, inner: Mapping[int, str]) -> str | None:
        """A project's name keeps its case, even where it opens a sentence."""
        if slot.pronoun.is_plural:
            return None
        return f"{self.text}{self.apostrophe}s" if slot.is_possessive else self.text


def find_title(language: Language, wording: Wording, first: int, end: int) -> Title | None:
    body = end + (wording.form(end) == ".")
    first = next((word for word in range(first, end) if wording.form(word)[0].isalnum()), end)  # after any emoji
    if first == end:
        return None
    heading = wording.phrase(first, end)
    name = heading[: next(_BEFORE_A_SUBTITLE.finditer(heading)).start()].rstrip()
    if not _may_be_a_title(language, name.split()):
        return None
    end = next(word + 1 for word in range(first, end) if len(wording.phrase(first, word + 1)) >= len(name))
    is_software = any(map(_is_a_sign_of_software, wording.vocabulary))
    opening = min((word for word in wording.sentence_starts if word >= body), default=len(wording.forms))
    pronoun = language.pronouns.get(wording.form(opening).lower())
    if pronoun and pronoun.is_for_one_person:
        return None
    references = [*_opening_pronouns(wording, opening, is_software)]
    references += _self_descriptions(language, wording, opening, is_software)
    if not references and not is_software:
        return None
    return _Title(first, end, " ".join(name.split()), references, wording.apostrophe)


def _is_a_sign_of_software(form: str) -> bool:
    return form in _CASED_SIGNS_OF_SOFTWARE or form.lower() in _SIGNS_OF_SOFTWARE


def _may_be_a_title(language: Language, words: list[str]) -> bool:
    """A name, and not a label such as *Quick start* or a phrase such as *Choosing a parser*."""
    lower = [word.lower() for word in words]
    if not 0 < len(words) <= _LONGEST_TITLE or not any(map(str.isalpha, words[0])):
        return False
    if not (SECTION_WORDS | language.function_words).isdisjoint(lower):
        return False
    return len(words) == 1 or (not any(map(str.islower, words)) and not lower[0].endswith("ing"))


def _opening_pronouns(wording: Wording, opening: int, is_software: bool) -> Iterator[tuple[int, int]]:
    """*It is a parser*, right under the title, or after a line such as *A fast parser.*"""
    if is_software and wording.form(opening) in ("A", "An"):
        opening = min((word for word in wording.sentence_starts if word > opening), default=opening)
    subject = wording.form(opening)
    predicate = _words_after(wording, opening)
    is_defined = _DEFINITION.match(predicate) and (subject == "It" or (subject == "This" and is_software))
    if is_defined or (subject == "It" and _DEED.match(predicate)):
        yield opening, opening + 1


def _self_descriptions(
    language: Language, wording: Wording, opening: int, is_software: bool
) -> Iterator[tuple[int, int]]:
    """*This library*. So is *the library*, unless the text speaks of others too."""
    nouns = _WORKS if is_software else frozenset()
    if wording.form(opening) == "This":
        nouns |= _WORKS_OR_PARTS & {wording.form(opening + 1)}
    only_ones = {noun for noun in nouns & _WHOLE_WORKS if language.stem(noun) not in _plural_stems(language, wording)}
    for word in range(opening, len(wording.forms)):
        determiner = wording.form(word).lower()
        noun = wording.form_after(word)
        if (determiner == "this" and noun in nouns) or (determiner == "the" and noun in only_ones):
            following = wording.form_after(word + 1)
            if following in ("'s", "’s"):
                yield word, word + 3
            elif _ends_a_phrase(language, following):
                yield word, word + 2


def _plural_stems(language: Language, wording: Wording) -> set[str]:
    return {language.stem(form) for form in wording.vocabulary if form.endswith("s")}


def _ends_a_phrase(language: Language, following: str) -> bool:
    """Not as in *this package manager*. Clusters must not depend on word tags, which are made only on demand."""
    if following in _RESTRICTING_WORDS or following == "-":
        return False
    is_a_noun = following.isalpha() and following not in language.function_words | language.common_words
    return not is_a_noun or following.endswith(("s", "ed", "ly"))


def _words_after(wording: Wording, word: int) -> str:
    return "".join(f"{form} " for form in wording.forms[word + 1 : word + 5])
