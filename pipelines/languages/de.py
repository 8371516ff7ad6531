"""German. Every noun has a capital, so a name is told by the words around it, and what is said again keeps its case."""

from collections.abc import Mapping
from itertools import pairwise
from typing import ClassVar

import regex

from .base import FamilyTitle, Pronoun, SentenceMarks, Slot
from .european import European, Repeated, clause_after, finite_verb_near, genitive_of
from .european_speech import SpeechStyle
from .european_words import Kind, listed, word_pattern
from .wording import Wording


def _declined(stems: str, endings: str = "e em en er es") -> str:
    return " ".join(stem + ending for stem in stems.split() for ending in ["", *endings.split()])


_MONTHS = "januar februar märz april mai juni juli august september oktober november dezember"
_CONTRACTIONS = listed("am ans aufs beim durchs fürs im ins ums vom zum zur")
_ARTICLES = listed("der die das den dem des")
_DETERMINERS = (
    _ARTICLES | _CONTRACTIONS | listed(_declined("ein kein mein dein sein unser dies jen jed") + " eure ihre")
)

_ABBREVIATIONS = listed(
    "Dr Prof Hr Hrn Fr Frl St Nr Str Abs Mio Mrd Jh Tel bzw ca usw vgl ggf evtl inkl sog bspw geb gest etc"
)
_ORDINAL = (
    rf"(?<=\b(?i:{'|'.join(sorted(_DETERMINERS))})\s)\d{{1,3}}\.(?=\s)"
    rf"|\d{{1,2}}\.(?=\s+(?:\p{{Ll}}|(?i:{_MONTHS.replace(' ', '|')})\b))"
)
_SPACED_ABBREVIATION = r"\p{L}\.(?=\s\p{L}\.)|(?<=\b\p{L}\.\s)\p{L}\."  # z. B.
_CLIPPED_ES = r"['’]s\b"

_POLITE_FORMS = listed("Sie Ihnen Ihr Ihre Ihrem Ihren Ihrer Ihres")
_COMMON_NOUN = regex.compile(r".{2,}(?:ung|heit|keit|schaft|tion|ität|nis|tum|ismus)(?:en|se)?|.{3,}(?:innen|leute)")

# The articles of the phrases that are in a pronoun's case. Nominative and accusative differ only in the masculine.
_ARTICLES_OF = {"er": "der", "ihn": "den", "ihm": "dem", "sie": "die das", "ihr": "der", "es": "das", "ihnen": "den"}
_KINDS = {"er": Kind.HE, "ihn": Kind.HE, "ihm": Kind.HE, "ihr": Kind.SHE, "es": Kind.IT, "ihnen": Kind.THEY}
_POSSESSIVES = listed(_declined("sein ihr", "e em en er"))  # not those in -es, whose noun is a genitive too
_DATIVE_PREPOSITIONS = listed("aus außer bei gegenüber mit nach seit von zu")
_SUBJECTS = listed("ich du er sie es wir man der die das ein eine jemand niemand keiner alle alles nichts etwas")
_SUBORDINATORS = listed("dass daß weil ob wenn als obwohl bevor nachdem damit während bis sobald indem wie wo was")
_SINGULARS_IN_N = listed("kann begann gewann schien erschien bin ihn man")
_PLURAL_NOUN = regex.compile(r"(?i).*(?:en|ern|eln|leute|kinder|männer|brüder|töchter)")


class German(European):
    code = "de"
    spacy_model = "de_core_news_sm"
    word_pattern = word_pattern(_ABBREVIATIONS, _ORDINAL, _SPACED_ABBREVIATION, _CLIPPED_ES, unjoined=_CLIPPED_ES)
    # Either guillemet may open a quotation, and so a sentence.
    sentence_marks = SentenceMarks(
        full_stops=frozenset(".!?"),
        unspaced_full_stops=frozenset("。！？"),
        closers=frozenset("\"'“”‘’)]»«‹"),
        continuers=frozenset(".!?,;:)]"),
    )
    quotation_marks: ClassVar[Mapping[str, str]] = {"„": "“", "»": "«", "«": "»", "“": "”", '"': '"'}

    personal_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.ME: f"ich mich mir {_declined('mein')}",
        Kind.WE: f"wir uns {_declined('unser')} unsre unsrem unsren unsrer",
        Kind.YOU: f"du dich dir {_declined('dein')}",
        Kind.YOU_ALL: "euch euer eure eurem euren eurer eures",
        Kind.HE: "er ihn",
        Kind.IT: "es 's",
        Kind.THEY: "ihnen",
        Kind.ANY_THIRD: f"sie ihm {_declined('sein ihr')}",
        Kind.ONESELF: "sich",
    }
    other_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.THIS: _declined("dies"),
        Kind.THAT: "das jene jenem jenen jener jenes",
        Kind.THERE: "da dort hier",
        Kind.ONE: "man",
        Kind.WHO: "der die den dem denen dessen deren welche welchem welchen welcher welches wer was",
    }
    articles = _ARTICLES
    definite_words = _DETERMINERS
    indefinite_words = listed(_declined("ein kein jed") + " einige viele manche")
    definite_forms: ClassVar[Mapping[str, str]] = {"eine": "die", "einen": "den", "einem": "dem", "ein": "der"} | {
        form: form for form in _ARTICLES - {"des"}
    }
    prepositions = _CONTRACTIONS.union(
        _DATIVE_PREPOSITIONS, listed("an auf durch für gegen hinter in neben ohne über um unter vor zwischen des")
    )
    relatives = listed("welche welcher welches")  # the others follow a comma
    conjunctions = listed("und oder aber denn sondern")
    list_word = "und"
    other_function_words = _SUBORDINATORS | listed("nicht auch alle alles jemand niemand nichts etwas beide andere")
    common_words = listed(
        "ist sind war waren hat haben hatte wird wurde kann will muss kam ging noch nur schon sehr so heute jahr jahre"
    )
    calendar_words = listed(f"montag dienstag mittwoch donnerstag freitag samstag sonntag {_MONTHS}")
    floating_words = listed("alle allen beide beiden zwei drei")
    group_words = floating_words

    speech_style = SpeechStyle(
        verbs=listed(
            """sagte sagt sagten sprach fragte fragt antwortete antwortet erwiderte entgegnete versetzte rief ruft
            schrie flüsterte murmelte meinte meint erklärte erklärt erzählte erzählt betonte betont ergänzte bemerkte
            begann fuhr fügte wiederholte unterbrach bat seufzte lachte dachte schrieb schreibt berichtete"""
        )
    )
    listener_marks = listed("zu")
    greetings = listed("hallo danke tschüss o oh ach lieber liebe morgen")
    introductions = (" ich bin", " ich heiße", " mein name ist")
    speaker_roles = listed("nutzer benutzer assistent kunde kundin sprecher sprecherin erzähler alle beide chor stimme")
    field_labels = listed(
        "achtung adresse an autor beispiel betreff datum hinweis name ort preis quelle titel von zeit"
    )

    masculine_titles = listed("herr herrn hr hrn könig kaiser prinz fürst herzog graf baron onkel don")
    feminine_titles = listed(
        "frau fr fräulein frl madame miß königin kaiserin prinzessin fürstin herzogin gräfin tante"
    )
    other_titles = listed("dr doktor prof professor professorin hauptmann oberst major")
    family_titles: ClassVar[Mapping[FamilyTitle, str]] = {
        "mr": "herr herrn hr hrn",
        "mrs": "frau fr madame",
        "miss": "fräulein frl miß",
        "aunt": "tante",
        "uncle": "onkel",
    }
    masculine_nouns = listed("mann knabe vater papa sohn bruder großvater opa neffe ehemann gatte gemahl bräutigam")
    feminine_nouns = listed(
        "mädchen weib dame mutter mama tochter schwester großmutter oma nichte ehefrau gattin braut"
    )
    role_pattern = regex.compile(
        r".*(?:kanzler|minister|präsident|chef|trainer|sprecher|direktor|bürgermeister|leiter|sekretär|freund)(?:in|en)?"
        r"|.*(?:vorsitzende|abgeordnete)[nr]?|kolleg(?:e|en|in)|(?:lieb|arm|jung|klein|alt)e[nr]?|firma|kind|gott"
        r"|doctor|vetter|muhme|schwager|nachbar|ex[cz]ellenz|majestät|hoheit|gnaden"
    )
    has_genitive = True

    def pronoun_at(self, wording: Wording, word: int) -> Pronoun | None:
        """A capital is polite only where it opens no clause."""
        if wording.form(word) in _POLITE_FORMS and not wording.opens_clause(word):
            return Pronoun(2)
        return super().pronoun_at(wording, word)

    def looks_like_name(self, phrase: str) -> bool:
        is_a_noun = self.is_role(phrase.lower()) or _COMMON_NOUN.fullmatch(phrase)
        return super().looks_like_name(phrase) and not is_a_noun

    def names_its_bearer(self, wording: Wording, first: int, titled: int, start: int, end: int) -> bool:
        """After an article, only an acronym or what follows a title or a job is a name."""
        forms = wording.forms[start:end]
        if sum(map(len, forms)) < 3 and not forms[-1].isalpha():
            return False  # *S'*, for *Sie*
        if any(form in _ARTICLES and before not in ("von", "van", "zu") for before, form in pairwise(forms)):
            return False  # *Haus der Kunst*
        if len(forms) > 1 and forms[1][0].isupper() and self.may_be_genitive(forms[0]):
            return False  # *Annas Buch*
        if not super().names_its_bearer(wording, first, titled, start, end):
            return False
        has_job = (
            titled > first and wording.form(titled - 1)[0].isupper() and self.is_role(wording.form(titled - 1).lower())
        )
        if len(forms) == 1 and forms[0].isupper():
            return len(forms[0]) > 1
        if titled < start or has_job:  # *der Herr Nachbar* has a title, and no name
            return wording.form(first).lower() not in self.pronouns and self._may_be_a_name(wording, forms[-1])
        is_after_article = titled > first and wording.form(first).lower() in _DETERMINERS
        return not is_after_article and all(self._may_be_a_name(wording, form) for form in (forms[0], forms[-1]))

    def is_name_alone(self, wording: Wording, word: int) -> bool:
        """One that only ever stands between punctuation marks may be a cry: *Schurke!*"""
        form = wording.form(word)
        if wording.is_lone_name or (not form.isupper() and form.upper() in wording.vocabulary):
            return True
        neighbours = wording.words_before[form] | wording.words_after[form]
        return any(each[:1].isalpha() or each == ":" for each in neighbours) and super().is_name_alone(wording, word)

    def _may_be_a_name(self, wording: Wording, form: str) -> bool:
        """A relative pronoun also comes before a name, but a noun has several determiners or no other neighbours."""
        before = {each.lower() for each in wording.words_before[form]}
        determiners = before & _DETERMINERS
        return not _COMMON_NOUN.fullmatch(form) and (not determiners or 4 * len(determiners) < len(before))

    def title_within_sentence(self, title: str) -> str:
        return title

    def lacks_its_article(self, wording: Wording, first: int) -> bool:
        return wording.form_before(first).lower() in _CONTRACTIONS

    def noun_phrase(self, wording: Wording, first: int, end: int) -> Repeated | None:
        """*Ein alter Mann* and *ein Beamter* would need other endings."""
        changes_endings = wording.form(first).lower() == "ein" and wording.form(first + 1).endswith(("er", "es"))
        has_noun = any(form[0].isupper() for form in wording.forms[first + 1 : end])
        return super().noun_phrase(wording, first, end) if has_noun and not changes_endings else None

    def slot_at(self, wording: Wording, word: int) -> Slot | None:
        form = wording.form(word)
        lower = form.lower()
        if not self.is_plain_pronoun(wording, word):
            return None
        before = wording.form_before(word).lower()
        if lower == "sie":
            return self._slot_of_sie(wording, word)
        if form in _POLITE_FORMS and not _POLITE_FORMS.isdisjoint(wording.within_clauses):
            return None
        if lower in _POSSESSIVES and wording.form_after(word).istitle():
            # Bare *ihr* may be a dative (*gab ihr Geld*), and a form in -er a genitive.
            is_clear = before in self.prepositions - _DATIVE_PREPOSITIONS or not before[:1].isalnum()
            if (lower == "ihr" and not is_clear) or (lower.endswith("er") and before not in self.prepositions):
                return None
            kind = Kind.HE if lower.startswith("sein") else Kind.ANY_THIRD
            return self.slot_of(wording, word, kind, is_possessive=True)
        if lower not in _KINDS or (lower == "ihr" and before not in _DATIVE_PREPOSITIONS):
            return None
        if lower != "er" and before not in self.prepositions and self._may_precede_subject(wording, word):
            return None
        return self.slot_of(wording, word, _KINDS[lower])

    def _slot_of_sie(self, wording: Wording, word: int) -> Slot | None:
        """Its verb tells its number. After a preposition it may have either."""
        if wording.form_before(word).lower() in self.prepositions:
            return self.slot_of(wording, word, Kind.ANY_THIRD)
        verb = finite_verb_near(wording, word, self, _SUBORDINATORS)
        is_plural = verb == "sind" or (verb.endswith("n") and verb not in _SINGULARS_IN_N)
        if is_plural and wording.form(word) == "Sie" and not _POLITE_FORMS.isdisjoint(wording.within_clauses):
            return None
        return self.slot_of(wording, word, Kind.THEY if is_plural else Kind.SHE)

    def _may_precede_subject(self, wording: Wording, word: int) -> bool:
        """A name shows no case, so *dann sah ihn Anna* must not become *dann sah Paul Anna*."""
        if wording.form(word).lower() == "es":  # its phrase is the same in both cases, but must follow *ihm* or *ihr*
            return wording.form_after(word) in self.pronouns
        rest = clause_after(wording, word, self.conjunctions)
        for before, form in pairwise(["", *rest]):
            if before in self.prepositions:
                return False
            if form in _SUBJECTS or form[0].isupper():
                return True
        return False

    def put(self, name: Repeated, slot: Slot) -> str | None:
        form = name.wording.form(slot.word).lower()
        if slot.is_possessive:
            is_bare = name.is_proper and not name.article and not name.is_list
            return genitive_of(_in_case(name.text, is_subject=False), name.wording.apostrophe) if is_bare else None
        is_plural = name.is_list or (name.article in ("die", "den") and bool(_PLURAL_NOUN.fullmatch(name.text)))
        fits_any_number = form == "sie" and slot.pronoun.gender is None and not slot.pronoun.is_plural
        if is_plural != slot.pronoun.is_plural and not fits_any_number and not (form == "ihn" and name.article):
            return None
        if not name.article:
            return _in_case(name.text, is_subject=form == "er")
        if name.article == "der" and (name.wording.form_before(name.first).lower() in self.prepositions) != (
            form == "ihr"
        ):
            return None  # *mit der Person* is no nominative
        return name.phrase if name.article in _ARTICLES_OF[form].split() else None


def _in_case(name: str, is_subject: bool) -> str:
    return regex.sub(r"^Herrn? ", "Herr " if is_subject else "Herrn ", name)
