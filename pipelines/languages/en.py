"""English: its words and sentences, its pronouns, and how one of its names is said again."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, get_args

import regex

from .base import (
    DatePart,
    Description,
    FamilyTitle,
    Gender,
    Language,
    Name,
    NamedPhrase,
    Pronoun,
    ProperName,
    SentenceMarks,
    Slot,
    Title,
    Traits,
)
from .en_descriptions import SECTION_WORDS, find_description, find_title
from .en_events import MONTHS, NAME_ENDINGS, PLACE_MARKS, PLACE_RANKS, WEEKDAYS, find_date
from .en_names import find_named_phrases
from .en_speakers import SPEAKER_WEIGHTS
from .word_tags import Tag
from .wording import Wording


def _words(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


# Words, as treebanks cut them: punctuation, hyphens and clitics (`did|n’t`, `Tomas|’s`) stand alone.

_ABBREVIATIONS = _words(
    """Mr Mrs Ms Mx Messrs Mme Mlle Dr Prof Rev Hon Fr St Mt Ft Jr Sr Gen Col Capt Lt Sgt Maj Adm Gov Sen Rep
    Pres Inc Ltd Co Corp Bros Dept Ave Blvd Jan Feb Aug Sep Sept Oct Nov Dec Fig Vol Ph.D
    mr mrs dr prof vs v etc al cf ca pp approx"""
)
_LETTER = r"[[\w\u00ad]--[\p{Han}\p{Hiragana}\p{Katakana}]]"  # those scripts have a word per character
_CLITIC = rf"['’](?i:s|m|d|re|ve|ll)(?!{_LETTER})"
_NEGATION = rf"(?i:n['’]t)(?!{_LETTER})"
_WORD_SHAPES = [
    r"(?:https?://|www\.)[\w/.~%?=&#+:-]*[\w/]",
    r"[\w.+-]{1,64}@[\w-]{1,64}(?:\.[\w-]{1,64})+",
    r"\L<abbreviations>\.(?!\.)",
    r"(?:(?<=\()(?:[bcdr]|fl)|No)\.(?= \d)",  # (d. 420), No. 1
    r"(?:[A-Za-z]\.){2,}",  # U.S.
    r"(?!I)\p{Lu}\.(?=\s+\p{Lu})",  # an initial
    rf"\d+(?:[.,:]\d+)+{_LETTER}*",
    _NEGATION,
    _CLITIC,
    rf"{_LETTER}+(?={_NEGATION})",
    rf"{_LETTER}+(?:(?!{_CLITIC})['’&]{_LETTER}+)*",  # O'Brien, AT&T
    r"\.{2,}|-{2,}|``|''",
    r"(?![\s\u200b\ufeff\p{Cc}])\X",
]
_TREEBANK_SPELLINGS = {"``": '"', "''": '"', "/.": ".", "/?": "?", "/-": "-"} | {
    f"-{side}{kind}B-": bracket
    for kind, pair in {"R": "()", "S": "[]", "C": "{}"}.items()
    for side, bracket in zip("LR", pair, strict=True)
}
_PLAIN_MARKS = str.maketrans({"’": "'", "‘": "'", "`": "'", "“": '"', "”": '"', "—": "--", "–": "-", "…": "..."})

# It closes after punctuation, which an apostrophe does not: 'The girls' room,' she said.
_SINGLE_QUOTATION = (
    r"(?<![^\s(—–\ufeff-])['‘](?!(?i:tis|twas|em|cause|til)\b)\p{L}"
    r"(?:(?!\s['‘]\p{Lu}|\n\s*\n|['’](?!\w)(?<=[.,;:!?…—–-].))(?s:.)){0,3000}+"
    r"(?:['’]|(?<=[.!?:])(?=\s*\n\s*\n\s*['‘]))"
)

# Turns: `Ana:`, with or without a time stamp.

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?i: ?[ap]m)?[\])]?"
_SPEAKER = r"\p{L}[\w.'’-]{0,30}(?: (?:(?:de|del|da|di|la|van|von|der) ){0,2}#?[\p{Lu}\d][\w.'’-]{0,30}){0,3}"
_ASIDE = r"\([^()\r\n]{1,40}\)"
TURN_OPENING = rf"(?<![^\r\n\ufeff])[ \t]{{0,8}}(?:{_TIME} )?(?P<name>{_SPEAKER})(?: {_TIME}| {_ASIDE})?"
_SPEAKER_ROLES = _words(
    """agent all assistant bot both caller chair client customer developer doctor everybody everyone function guest host
    human interviewee interviewer man me moderator narrator operator participant patient respondent speaker student
    ai model system teacher tool unknown user voice woman you"""
)
_FIELD_LABELS = _words(
    """abstract address agenda attachment attachments attendees author background bcc caution cc conclusion conclusions
    cons date description directions edit email error example examples fax from hint important ingredients input
    instructions keywords location method methods name note notes objective output phone price problem pros ps rating
    re reply-to result results review sent solution source status subject summary tags tel time tip title to topic
    update usage version warning"""
)

# Pronouns. Each line is a word class of the models, so their order must stay.

_PRONOUN_CLASSES: dict[str, Pronoun | None] = {
    "i me my mine myself": Pronoun(1),
    "we us our ours ourselves 's": Pronoun(1, is_plural=True),
    "you your yours yourself yourselves ya": Pronoun(2),
    "thou thee thy thine thyself ye": Pronoun(2),
    "he him his himself": Pronoun(3, gender="masculine"),
    "she her hers herself": Pronoun(3, gender="feminine"),
    "it its itself": Pronoun(3, gender="neuter"),
    "they them their theirs themselves themself em": Pronoun(3, is_plural=True),
    "this": None,
    "that": None,
    "these those": None,
    "there here": None,
    "one oneself": None,
    "who whom whose which": None,
}
_CLIPPED_PRONOUNS = _words("'s em")  # parts of "let's" and "'em"
_POSSESSIVE_PRONOUNS = _words("his hers its their theirs")
_ACRONYMS = _words("EM IT ITS US WHO")
_PHRASE_BREAKS = _words(
    """of in on at to for from with by about as between among over under near into without against like
    who whom whose which that where when , ( ; : --"""
)

# Stems and topics, for events.

_IRREGULAR = """beat:beaten become:became begin:began,begun blow:blew,blown break:broke,broken bring:brought
    build:built buy:bought catch:caught child:children choose:chose,chosen come:came die:died,dies,dying,dead,death
    do:did,done,does draw:drew,drawn drive:drove,driven fall:fell,fallen feel:felt fight:fought find:found flee:fled
    fly:flew,flown get:got give:gave,given go:went,gone,goes,going hold:held keep:kept know:knew,known lead:led
    leave:left lose:lost,loss make:made man:men meet:met pay:paid rise:rose,risen run:ran say:said see:saw,seen
    sell:sold,sale send:sent shake:shook,shaken shoot:shot sink:sank,sunk slay:slain speak:spoke,spoken
    steal:stole,stolen strike:struck take:took,taken tell:told think:thought throw:threw,thrown win:won
    woman:women write:wrote,written"""
_BASE_FORMS = {form: entry.split(":")[0] for entry in _IRREGULAR.split() for form in entry.split(":")[1].split(",")}
_COMMON_WORDS = _words(
    """is are was were be been being am has have had having do does did will would can could may might must shall
    should not n't no but if so than then also more most some any all both each other such only just very up down
    out off after before while during since until through because what how why now new said says say told according
    get got go last first two year time day people http https www com html news"""
)

_CALENDAR_WORDS = WEEKDAYS | MONTHS

_SPEECH_VERBS = _words(
    """say says said ask asks asked tell tells told reply replies replied answer answers answered add adds added cry
    cried exclaimed continued whispered muttered murmured shouted called remarked observed returned repeated began
    explained explains declared demanded inquired enquired interrupted suggested offered protested agreed admitted
    insisted sighed laughed screamed snapped gasped groaned retorted rejoined resumed urged pleaded responded
    announced thought wrote writes recalled recalls yelled stammered growled roared went"""
)

_LONGEST_NAME = 6  # words
_POSSESSIVE_ENDING = regex.compile(r"\s*['’]s?$")


class English(Language):
    code = "en"

    word_pattern = regex.compile("|".join(_WORD_SHAPES), regex.VERSION1, abbreviations=sorted(_ABBREVIATIONS))
    word_separator = " "
    sentence_marks = SentenceMarks(
        full_stops=frozenset(".!?"),
        unspaced_full_stops=frozenset("。！？"),
        closers=frozenset("\"'”’)]»"),
        continuers=frozenset(".!?,;:”’)]»"),
    )
    quotation_marks: ClassVar[Mapping[str, str]] = {"“": "”", "``": "''", "«": "»", "‘": "’", '"': '"'}
    single_quotation_pattern = regex.compile(_SINGLE_QUOTATION)
    turn_pattern = regex.compile(TURN_OPENING + r":\s")

    pronouns: ClassVar[Mapping[str, Pronoun]] = {
        form: pronoun._replace(is_reflexive="sel" in form)
        for forms, pronoun in _PRONOUN_CLASSES.items()
        for form in _words(forms) - _CLIPPED_PRONOUNS
        if pronoun
    }
    word_classes: ClassVar[Mapping[str, int]] = {
        form: number for number, forms in enumerate(_PRONOUN_CLASSES, 1) for form in forms.split()
    }
    phrase_breaks = _PHRASE_BREAKS
    function_words = _PHRASE_BREAKS | set(word_classes) | _words("the a an and or")
    clitics = _words("'s 'm 'd 're 've 'll n't")
    common_words = _COMMON_WORDS
    calendar_words = _CALENDAR_WORDS
    place_marks = PLACE_MARKS
    place_ranks = PLACE_RANKS
    name_endings = NAME_ENDINGS
    indefinite_words = _words("a an another any each every no some")
    definite_words = _words("the this that")
    speech_verbs = _SPEECH_VERBS
    listener_marks = _words("to")
    speaker_weights = SPEAKER_WEIGHTS
    greetings = _words("hi hey hello thanks bye oh okay ok sorry morning dear dearest")
    conjunctions = _words("and or")
    list_word = "and"
    possessive_ending = "'s"
    floating_words = _words("all both each")
    group_words = _words("all both two three guys folks people boys girls kids ladies lot")
    introductions = (" i am", " i 'm", " my name is", " my name 's")
    speaker_roles = _SPEAKER_ROLES
    field_labels = _FIELD_LABELS
    section_words = SECTION_WORDS
    spacy_model = "en_core_web_sm"

    def spelling(self, word: str) -> str:
        return _TREEBANK_SPELLINGS.get(word, word).translate(_PLAIN_MARKS)

    def stem(self, word: str) -> str:
        word = _BASE_FORMS.get(word.lower(), word.lower())
        word = regex.sub(r"(?<=..)i(es|ed)$", "y", word)
        word = regex.sub(r"(?<=..[^su])s$", "", word)
        word = regex.sub(r"(?<=...)(ing|ed|e)$", "", word)
        return regex.sub(r"(?<=..)([^aeiou\d])\1$", r"\1", word)

    def is_pronoun(self, phrase: str) -> bool:
        return phrase not in _ACRONYMS and phrase.lower().translate(_PLAIN_MARKS) in self.word_classes

    def looks_like_name(self, phrase: str) -> bool:
        words = phrase.split()
        return 0 < len(words) <= _LONGEST_NAME and words[0][0].isupper() and words[-1][0].isupper()

    def without_possessive(self, phrase: str) -> str:
        return _POSSESSIVE_ENDING.sub("", phrase)

    def traits_of(self, wording: Wording, first: int, end: int) -> Traits:
        pronoun = self.pronouns.get(wording.form(first).lower())
        if end - first == 1 and self.is_pronoun(wording.form(first)):
            return Traits(pronoun, pronoun.gender if pronoun else None)
        if end - first == 2 and pronoun and pronoun.is_plural and wording.form(first + 1) in self.floating_words:
            return Traits(pronoun)
        forms = _naming_words(wording, first, end)
        if not forms or "and" in forms:
            return Traits()
        name_start = next((at for at, form in enumerate(forms) if _opens_name(wording, first + at, form)), len(forms))
        if name_start == len(forms) or not forms[-1][0].isupper() or forms[0].lower() in _NOT_BEFORE_A_NAME:
            return Traits(gender=_gender_of_noun(wording.form(_head(wording, first, first + len(forms)))))
        traits = _traits_of_name(forms[name_start:])
        if name_start and traits.name and not traits.gender:  # "my aunt Lind" is not Mr Lind
            traits = traits._replace(gender=_gender_of_noun(forms[name_start - 1]))
        is_named = traits.name or (traits.gender and "of" in forms[name_start:])  # as the Duke of York is
        return traits._replace(name_words=(first + name_start, first + len(forms))) if is_named else traits

    def slot_at(self, wording: Wording, word: int) -> Slot | None:
        form = wording.form(word)
        lower = form.lower()
        pronoun = self.pronouns.get(lower)
        if pronoun is None or not pronoun.is_replaceable or form not in (lower, lower.title()):  # IT is no pronoun
            return None
        if _is_in_title(wording, word) or _is_in_set_phrase(wording, word):
            return None
        is_possessive = _is_her_possessive(wording, word) if lower == "her" else lower in _POSSESSIVE_PRONOUNS
        return None if is_possessive is None else Slot(word, pronoun, is_possessive, opens_sentence=form != lower)

    def description_at(self, wording: Wording, first: int, end: int) -> Description | None:
        return find_description(self, wording, first, end)

    def date_at(self, wording: Wording, word: int) -> DatePart | None:
        return find_date(wording, word)

    def title_in(self, wording: Wording, first: int, end: int) -> Title | None:
        return find_title(self, wording, first, end)

    def named_phrases(self, wording: Wording) -> list[NamedPhrase]:
        return find_named_phrases(self, wording)

    def name_in(self, wording: Wording, first: int, end: int) -> Name | None:
        core_end = _core_end(wording, first, end)
        if core_end - first > _LONGEST_OWNER:
            core_end = _before_preposition(wording, first, core_end)
        was_restricted = core_end < end and wording.form(core_end).isalpha()
        had_clitic = core_end - first > 1 and wording.form(core_end - 1) in _POSSESSIVE_CLITICS
        core_end -= had_clitic
        name = _NounPhrase(wording, first, core_end, _head(wording, first, core_end), was_restricted, had_clitic)
        return name if name.picks_one_out() else None


_ENGLISH = English()

# What a mention says of its entity. A job says nothing of gender, and neither does a first name.

_MASCULINE_TITLES = _words(
    "mr sir lord master monsieur herr signor don king prince duke earl count uncle father brother"
)
_FEMININE_TITLES = _words(
    """mrs miss ms lady dame madam madame mme mademoiselle mlle frau signora queen princess duchess countess aunt
    mother sister mistress"""
)
_OTHER_TITLES = _words(
    """dr doctor prof professor president senator judge justice captain colonel general major lieutenant sergeant
    inspector comrade reverend rev"""
)
_FAMILY_TITLES: dict[str, FamilyTitle] = {title: title for title in get_args(FamilyTitle)}
_FAMILY_TITLES |= {"madame": "mrs", "mademoiselle": "miss"}
_MASCULINE_NOUNS = (_MASCULINE_TITLES - _words("count master don")) | _words(
    """man boy gentleman husband son grandson grandfather grandpa nephew dad daddy papa widower groom bridegroom
    boyfriend lad monk emperor businessman policeman salesman"""
)
_FEMININE_NOUNS = _FEMININE_TITLES | _words(
    """woman girl wife daughter granddaughter grandmother grandma niece mom mum mommy mamma mama widow bride
    girlfriend waitress actress hostess empress goddess heiress nun businesswoman policewoman saleswoman"""
)
_NOT_BEFORE_A_NAME = _words("a an another every each no any some one two both all other")
_ENDEARMENTS = _words("dear dearest poor")
_NAME_PARTICLES = _words("of the for de van von la le du da di")


def _naming_words(wording: Wording, first: int, end: int) -> list[str]:
    """A mention's words up to any aside or preposition, and without a possessive ending."""
    forms = wording.forms[first : _core_end(wording, first, end)]
    for at in range(1, len(forms)):
        is_in_name = forms[at] in _NAME_PARTICLES and forms[at - 1][0].isupper() and forms[-1][0].isupper()
        if _breaks_phrase(forms[at]) and not is_in_name:
            return forms[:at]
    return forms[:-1] if forms[-1] in _POSSESSIVE_CLITICS else forms


def _opens_name(wording: Wording, word: int, form: str) -> bool:
    if not form[0].isupper() or _ENGLISH.is_pronoun(form) or form.lower() == "the":
        return False
    if form.lower() in _ENDEARMENTS and wording.form(word + 1)[:1].isupper():
        return False
    if not wording.opens_clause(word) or form in wording.within_clauses:
        return True
    return form.lower() not in wording.within_clauses and (not form.endswith("s") or wording.form(word + 1).istitle())


def _gender_of_noun(form: str) -> Gender | None:
    lower = form.lower().rstrip(".")
    return "masculine" if lower in _MASCULINE_NOUNS else "feminine" if lower in _FEMININE_NOUNS else None


def _traits_of_name(forms: list[str]) -> Traits:
    if not all(form[0].isupper() or form in _NAME_PARTICLES or not form.isalpha() for form in forms):
        return Traits()  # "French and Italian food"
    words = [form.lower().replace(".", "") for form in forms if form[0].isalnum()]
    titles = []
    while words and words[0] in _MASCULINE_TITLES | _FEMININE_TITLES | _OTHER_TITLES:
        titles.append(words.pop(0))
    gender: Gender | None = None
    if not _FEMININE_TITLES.isdisjoint(titles):
        gender = "feminine"
    elif not _MASCULINE_TITLES.isdisjoint(titles):
        gender = "masculine"
    if not words or (titles and words[0] == "of"):  # "the Duke of York" is not York
        return Traits(gender=gender)
    initials = "".join(word[0] for word in words if word not in _NAME_PARTICLES) if len(words) > 1 else ""
    title: FamilyTitle = next((_FAMILY_TITLES[each] for each in titles if each in _FAMILY_TITLES), "")
    return Traits(
        gender=gender, name=ProperName(tuple(words), title, title in ("mrs", "miss", "aunt", "lady"), initials)
    )


# Where a name can take a pronoun's place.

_SURE = 0.9  # of a word's tag
_ENDS_CLAUSE = _words(". , ; : ! ? ) ” ’ » ''")
_HESITATIONS = _words("uh um er")
_IDIOM = regex.compile(
    r"(?i)\b(?:on (?:his|her|its|their) own|(?:his|her|its|their) (?:best|utmost|way)"
    r"|it (?:seem(?:s|ed)|appear(?:s|ed)|turn(?:s|ed) out|follows) (?:that|as|like))\b"
)
_UGLY_AFTER_A_NAME = regex.compile(r"(?i)['’](?:re|ve|ll|d)")
_FLOATING_WORDS = _words("all both each who whom")  # "ate them all", "he who waits"
_NEGATIONS = _words("n't n’t not")


def _is_in_title(wording: Wording, word: int) -> bool:
    """As in *She Loves You*, *Her Majesty* and *Death Becomes Her*."""
    if not wording.form(word).istitle():
        return False
    follows_a_word = wording.form_before(word).isalpha() and wording.gap_before(word) == " "
    return follows_a_word or wording.form_after(word).istitle()


def _is_in_set_phrase(wording: Wording, word: int) -> bool:
    """As in *they're*, *them all*, *his or her*, *on her own*, and the tag in *…, isn't it?*"""
    following = wording.form_after(word)
    may_be_possessive = wording.form(word).lower() in _POSSESSIVE_PRONOUNS | {"her"}
    if _UGLY_AFTER_A_NAME.fullmatch(following) or (following in _FLOATING_WORDS and not may_be_possessive):
        return True
    for side in -1, 1:
        other = _ENGLISH.pronouns.get(wording.form(word + 2 * side).lower())
        if wording.form(word + side) in ("or", "/") and other and other.is_replaceable:
            return True
    around = " ".join(wording.forms[max(0, word - 1) : word + 4])
    if (idiom := _IDIOM.search(around)) and idiom.start() <= len(wording.form(word - 1)) + 1:
        return True
    if wording.form(word) == "them" and following and wording.chance(word + 1, Tag.PLURAL_NOUN) > 0.5:
        return True  # "them boots"
    verb = word - 1 - (wording.form(word - 1) in _NEGATIONS)
    end = word + 1 + (wording.form(word + 1) in _NEGATIONS)
    return wording.form(verb - 1) == "," and wording.form(end) == "?"


def _is_her_possessive(wording: Wording, word: int) -> bool | None:
    """None if that cannot be told."""
    following = wording.form_after(word)
    closes_quotation = following in ('"', "'") and not wording.gap_before(word + 1)
    if following in _ENDS_CLAUSE or closes_quotation or not wording.form(word + 1):
        return None if wording.form(word + 2) in _HESITATIONS else False
    if not following[:1].isalnum():  # a line, a pause or a quotation may come before her noun
        return None
    if wording.chance(word, Tag.POSSESSIVE) >= _SURE:
        return True
    return False if wording.chance(word, Tag.PRONOUN) >= _SURE else None


# Which words of a mention are said again.

_LONGEST_OWNER = 6  # words before an ending that belongs to all of them: "the man in the yellow hat's"
_RELATIVES = _words("who whom whose which that where")
_ASIDES = _words("( [ ; : — --")
_POSSESSIVE_CLITICS = _words("'s ’s ' ’")
_NOUNS = (Tag.NOUN, Tag.PLURAL_NOUN, Tag.NAME, Tag.PLURAL_NAME)


def _breaks_phrase(form: str) -> bool:
    return form != "," and _ENGLISH.facts(form).breaks_phrase


def _core_end(wording: Wording, first: int, end: int) -> int:
    """Where a relative clause, an apposition or another aside starts."""
    for word in range(first + 1, end):
        form = wording.form(word)
        after_preposition = word - 1 > first and _ENGLISH.facts(wording.form(word - 1)).breaks_phrase
        if form in _RELATIVES and after_preposition and form != "that":
            return word - 1  # "the house in which ..."
        if form in _ASIDES or (form in _RELATIVES and not after_preposition):
            return word
        if (form == "," and _opens_aside(wording, word, end)) or _opens_bare_clause(wording, word):
            return word
    return end


def _opens_aside(wording: Wording, comma: int, end: int) -> bool:
    """A comma does, unless it parts adjectives or the members of a list."""
    rest = wording.forms[comma + 1 : end]
    if not rest or rest[0] in _RELATIVES:
        return True
    if "and" in rest and not any(map(_breaks_phrase, rest[: rest.index("and")])):
        return False
    follows_a_noun = wording.chance(comma - 1, *_NOUNS) > 0.5 or wording.form(comma - 1).istitle()
    return follows_a_noun or wording.form(comma - 1).isdigit() or rest[0] in ("a", "an", "the")


def _opens_bare_clause(wording: Wording, word: int) -> bool:
    """One without a relative pronoun: *the robe I brought*, *people hurt by the flood*."""
    follows_a_noun = wording.chance(word - 1, Tag.NOUN, Tag.PLURAL_NOUN, Tag.NAME) >= _SURE
    return follows_a_noun and wording.form(word).isalpha() and wording.chance(word, Tag.PRONOUN, Tag.VERB) > _SURE


def _before_preposition(wording: Wording, first: int, end: int) -> int:
    """Where a long phrase can end early. What follows *of* is needed."""
    for word in range(first + 2, end):
        form = wording.form(word)
        if form.isalpha() and form != "of" and _breaks_phrase(form) and wording.form(word - 1).isalpha():
            return word
    return end


def _head(wording: Wording, first: int, end: int) -> int:
    """The last word before any preposition, and in a list that of its first member."""
    for word in range(first + 1, end):
        ends_member = wording.form(word) == "and" and wording.chance(word - 1, *_NOUNS) > 0.5
        if ends_member or (_breaks_phrase(wording.form(word)) and wording.form(word - 1) != "-"):
            return word - 1
    return end - 1


# How they are said again.

# These name no one in particular, so saying them twice says something else.
_QUANTIFIERS = _words(
    """no none nobody nothing neither either every everyone everybody everything each any anyone anybody anything
    someone somebody something whoever whatever whichever what which who another all most many much more few fewer
    several some one such half lot lots bit couple number plenty"""
)
_EMPTY_NOUNS = _words("thing things other others one ones")
_BEFORE_A_QUANTIFIER = _words("a an not almost nearly")
_NUMERAL = regex.compile(r"(?i)\d[\d,]*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty")
_INDEFINITE_ARTICLES = _words("a an one some")
_VERBS_WITHOUT_NUMBER = _words("can could did had may might must should will would")


@dataclass(frozen=True)
class _NounPhrase(Name):
    wording: Wording
    first: int
    end: int
    head: int
    was_restricted: bool  # by words that are cut off, as in "people who smoke"
    had_clitic: bool

    @property
    def forms(self) -> list[str]:
        return self.wording.forms[self.first : self.end]

    @property
    def is_indefinite(self) -> bool:
        article, *rest = self.forms
        has_article = article.lower() in _INDEFINITE_ARTICLES and bool(rest) and rest[0] not in ("of", "to")
        return has_article and not self._is_proper()

    def picks_one_out(self) -> bool:
        lower = [form.lower() for form in self.forms]
        opening = lower[1] if lower[0] in _BEFORE_A_QUANTIFIER and len(lower) > 1 else lower[0]
        is_a_name = self.forms[0] in _ACRONYMS or (len(lower) > 1 and self._is_proper())  # as One Direction is
        is_an_article = self.is_indefinite and opening == lower[0]
        if "or" in lower or self.wording.form(self.head) in _EMPTY_NOUNS:
            return False
        return is_a_name or is_an_article or opening not in _QUANTIFIERS

    def inflected(self, slot: Slot, inner: Mapping[int, str]) -> str | None:
        if not self._agrees_with(slot) or not self._reads_well_in(slot):
            return None
        opening = inner.get(self.first) or self._opening(slot)
        if opening is None:
            return None
        phrase = opening
        for word in range(self.first + 1, self.end):
            phrase += " " * bool(self.wording.gap_before(word)) + (inner.get(word) or self.wording.form(word))
        if slot.opens_sentence and opening.split()[0].islower() and not self._is_kept_in_lower_case():
            if self._may_be_a_name_in_lower_case(slot):
                return None
            phrase = phrase[0].upper() + phrase[1:]
        if not slot.is_possessive:
            return phrase
        return phrase + self.wording.apostrophe + ("" if self._ends_in_a_plural(slot) else "s")

    def spells_out(self, description: Description) -> bool:
        """A name does, and so does a fuller phrase with the same noun: *the standards committee*."""
        said = {form.lower() for form in self.wording.forms[slice(*description.words)]}
        if all(form.lower() in said | _ENGLISH.function_words for form in self.forms):
            return False
        has_article = self.forms[0].lower() in ("a", "an", "the")
        if self.wording.form(self.head)[0].isupper() or self._is_numbered() or len(self.forms) == 1:
            return not self._is_plural_noun() or self._is_proper()
        has_same_noun = self.wording.form(self.head) == self.wording.form(description.noun)
        others = set(range(self.first + 1, self.end)) - {self.head}
        has_another_noun = any(self.wording.chance(word, *_NOUNS) > 0.5 for word in others)
        return has_article and has_same_noun and has_another_noun and not description.says_more

    def _agrees_with(self, slot: Slot) -> bool:
        if slot.pronoun.is_for_one_person and (self.wording.tags is None or self._has_capitals()):
            return True
        if not self._is_a_noun_phrase():
            return False
        is_plural = self._is_plural_noun() or self._head_is(Tag.PLURAL_NAME) or self._is_list()
        if isinstance(slot, Description) and is_plural != slot.pronoun.is_plural:
            return is_plural and slot.takes_a_plural and not self._is_plural_noun()
        if slot.pronoun.is_plural and not is_plural:
            return self._may_be_they(slot.word)
        return slot.pronoun.is_plural or not self._is_plural_noun() or (self._is_proper() and len(self.forms) > 1)

    def _may_be_they(self, word: int) -> bool:
        """For a singular. *The team's* is right for *their*, but *Sam are* is wrong."""
        pronoun = self.wording.form(word).lower()
        if pronoun == "they" and self.wording.form_after(word).lower() not in _VERBS_WITHOUT_NUMBER:
            return False
        if "they" in self.wording.lower_forms_of_sentence(word) and pronoun != "they":
            return False  # "They sold Sam's car" would be about someone else
        # In "a pair of boots ... them", they are the boots.
        return "of" not in self.forms and (pronoun != "them" or not self.is_indefinite)

    def _reads_well_in(self, slot: Slot) -> bool:
        if self.had_clitic and not slot.pronoun.is_for_one_person and not self._owns_the_next_word():
            return False  # the ending may be a part of the name: McDonald's
        if self.forms[-1].endswith(".") and self.wording.form_after(slot.word) == "." and not slot.is_possessive:
            return False  # "the U.S.."
        if self.wording.form_after(slot.word) in ("'s", "’s"):
            # "Ana's left" is clear, but after a longer phrase the verb reads as a possessive.
            return (self._is_proper() or len(self.forms) <= 2) and not self.forms[-1].endswith("s")
        return not slot.is_possessive or len(self.forms) <= _LONGEST_OWNER

    def _opening(self, slot: Slot) -> str | None:
        """Its first word in the middle of a later sentence; None if the right case cannot be told."""
        form = self.forms[0]
        if self.is_indefinite:
            return "the"
        is_counted = len(self.forms) > 1 and bool(_NUMERAL.fullmatch(form)) and self._is_plural_noun()
        own_case = form.lower() if is_counted else self._in_own_case(slot)
        is_bare = _ENGLISH.facts(form).content_form and not self._is_proper()
        is_bare = is_bare and _POSSESSIVE_CLITICS.isdisjoint(self.forms)  # an owner stands for the article
        if own_case and (is_counted or (self.was_restricted and is_bare)):
            return f"the {own_case}"
        return own_case or (form if slot.opens_sentence and not self.was_restricted else None)

    def _in_own_case(self, slot: Slot) -> str | None:
        wording = self.wording
        form = self.forms[0]
        if not form.istitle() or not wording.opens_clause(self.first):
            return form
        if form.lower() == "the" or _ENGLISH.is_pronoun(form):
            return form.lower()
        suits_a_name = not slot.pronoun.is_plural if wording.tags is None else slot.pronoun.is_for_one_person
        is_name = self._has_capitals() and (len(self.forms) > 1 or suits_a_name)
        if is_name or wording.chance(self.first, Tag.NAME, Tag.PLURAL_NAME) > 0.5 or form in wording.within_clauses:
            return form
        return form.lower() if self._opens_with_a_common_noun() or form.lower() in wording.within_clauses else None

    def _is_a_noun_phrase(self) -> bool:
        """Corpora also link *it* to a verb: *She sold the boat. It was a shame.*"""
        if self.wording.tags is None:  # one word may be a verb, unless it has a capital of its own
            return len(self.forms) > 1 or (self._is_proper() and self.forms[0] in self.wording.within_clauses)
        if self._is_numbered():
            return True
        return self.wording.chance(self.head, Tag.VERB) < 0.3 and (self._is_proper() or self._head_is(*_NOUNS))

    def _is_numbered(self) -> bool:
        """As *the Pixel 8* is, but not *May 8*."""
        name = self.wording.form(self.head - 1) if self.head > self.first else ""
        return self.wording.form(self.head).isdigit() and name.lower() not in _CALENDAR_WORDS | {name}

    def _is_proper(self) -> bool:
        has_only_a_capital = len(self.forms) == 1 and self.wording.opens_clause(self.first)
        return self._has_capitals() and not (has_only_a_capital and self._opens_with_a_common_noun())

    def _has_capitals(self) -> bool:
        return _ENGLISH.looks_like_name(" ".join(self.forms))

    def _opens_with_a_common_noun(self) -> bool:
        return self.wording.chance(self.first, Tag.NOUN, Tag.PLURAL_NOUN) > _SURE

    def _is_kept_in_lower_case(self) -> bool:
        """As a name such as pandas is, even where it opens a sentence."""
        return self.wording.opens_clause(self.first) and len(self.forms) == 1 and self.forms[0].islower()

    def _may_be_a_name_in_lower_case(self, slot: Slot) -> bool:
        is_one_word = len(self.forms) == 1 and self.forms[0].islower() and slot.pronoun.gender == "neuter"
        return is_one_word and self.forms[0].title() not in self.wording.vocabulary

    def _is_list(self) -> bool:
        joints = [form for form in self.forms[1:] if form == "and" or _breaks_phrase(form)]
        return joints[:1] == ["and"]

    def _is_plural_noun(self) -> bool:
        if self.wording.tags is not None:
            return self._head_is(Tag.PLURAL_NOUN)
        noun = self.wording.form(self.head)
        return noun.islower() and noun.endswith("s") and not noun.endswith(("ss", "us", "is"))

    def _ends_in_a_plural(self, slot: Slot) -> bool:
        if slot.pronoun.is_for_one_person or not self.forms[-1].endswith("s"):
            return False
        if self.wording.tags is None:
            return slot.pronoun.is_plural
        return self.wording.chance(self.end - 1, Tag.PLURAL_NOUN, Tag.PLURAL_NAME) > 0.5

    def _owns_the_next_word(self) -> bool:
        following = self.wording.form_after(self.end)
        if self.wording.tags is None or not following or not _ENGLISH.facts(following).content_form:
            return False
        return self.wording.chance(self.end + 1, Tag.VERB) < 0.5

    def _head_is(self, *tags: Tag) -> bool:
        return self.wording.chance(self.head, *tags) > 0.5
