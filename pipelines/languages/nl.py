"""Dutch. *Zij* and *ze* are singular or plural as their verb is, and *haar* is an object or a possessive."""

from collections.abc import Mapping
from typing import ClassVar

import regex

from .base import FamilyTitle, Slot
from .european import European, Repeated, finite_verb_near, genitive_of
from .european_speech import SpeechStyle
from .european_words import Kind, listed, word_pattern
from .wording import Wording

_ABBREVIATIONS = listed("dhr mevr mw mej mr dr drs prof ir ing ds jhr St bijv bv blz ca enz nr resp zgn")
_CLIPPED = r"(?<!\w)['’](?:t|m|k|s|n|r)\b(?!['’-])"  # 't, 's avonds
_SINGLE_QUOTATION = (
    r"(?<![^\s(—–\ufeff])['‘](?![tmksnr]\b)\p{L}(?:(?!\s['‘]\p{Lu}|\n\s*\n|['’](?!\w))(?s:.)){0,3000}+['’]"
)
_KINDS = {"hij": Kind.HE, "hem": Kind.HE, "hen": Kind.THEY, "haar": Kind.SHE, "zijn": Kind.HE}
_SUBORDINATORS = listed("dat omdat of als toen terwijl hoewel voordat nadat zodat zodra wanneer waar wat die hoe")
_SINGULARS_IN_N = listed("kan kon begon won scheen verscheen verdween ben")


class Dutch(European):
    code = "nl"
    spacy_model = "nl_core_news_sm"
    word_pattern = word_pattern(_ABBREVIATIONS, _CLIPPED, unjoined=r"-ie\b")
    quotation_marks: ClassVar[Mapping[str, str]] = {"„": "”", **European.quotation_marks}
    single_quotation_pattern = regex.compile(_SINGLE_QUOTATION)

    personal_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.ME: "ik 'k mij me mijn mijne m'n mezelf mijzelf",
        Kind.WE: "wij we ons onze onszelf",
        Kind.YOU: "jij je jou jouw jezelf u uw uwe uzelf gij ge",
        Kind.YOU_ALL: "jullie",
        Kind.HE: "hij ie hem 'm",
        Kind.SHE: "haar hare d'r",
        Kind.THEY: "hen hun hunne",
        Kind.ANY_THIRD: "zij ze zijn zijne z'n",
        Kind.ONESELF: "zich zichzelf",
    }
    other_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.IT: "het 't",
        Kind.THIS: "dit deze",
        Kind.THAT: "dat",
        Kind.THERE: "er daar hier",
        Kind.ONE: "men",
        Kind.WHO: "die dien wie wiens wier welke wat diens",
    }
    articles = listed("de het 't den der des")
    definite_words = articles | listed("deze die dit dat")
    indefinite_words = listed("een 'n eene geen elk elke ieder iedere sommige enkele")
    # *Een* does not tell which of the two a noun takes.
    definite_forms: ClassVar[Mapping[str, str]] = {"de": "de", "het": "het", "deze": "deze", "dit": "dit"}
    prepositions = listed(
        "aan achter bij door in met naar naast om onder op over te tegen tot tussen uit van voor zonder"
    )
    relatives = listed("die dat wie wiens welke waar waarin waarop waarvan")
    conjunctions = listed("en of maar want")
    list_word = "en"
    other_function_words = _SUBORDINATORS | listed("niet ook nog al wel alle alles iemand niemand iedereen niets iets")
    common_words = listed("is was waren heeft hebben had wordt werd kan zal zou wil moet kwam ging nu dan zo jaar")
    calendar_words = listed(
        """maandag dinsdag woensdag donderdag vrijdag zaterdag zondag januari februari maart april mei juni juli
        augustus september oktober november december"""
    )
    floating_words = listed("allen allemaal allebei beiden twee drie die")
    group_words = listed("allen allemaal allebei beiden twee")

    speech_style = SpeechStyle(
        verbs=listed(
            """zei zeide zegt zeiden sprak vroeg vraagt antwoordde antwoordt riep roept schreeuwde fluisterde mompelde
            hernam hervatte vervolgde herhaalde vertelde vertelt verklaarde verklaart stelt aldus begon zuchtte lachte
            dacht schreef schrijft"""
        )
    )
    listener_marks = listed("tegen tot aan")
    greetings = listed("hallo hoi dag bedankt o och beste lieve")
    introductions = (" ik ben", " ik heet", " mijn naam is")
    speaker_roles = listed("gebruiker assistent klant medewerker spreker verteller voorzitter allen stem")
    field_labels = listed("aan adres auteur betreft bron datum naam onderwerp opmerking prijs tijd titel van voorbeeld")

    masculine_titles = listed("meneer mijnheer heer dhr koning prins hertog graaf baron oom")
    feminine_titles = listed("mevrouw mevr mw juffrouw mejuffrouw mej freule koningin prinses gravin tante")
    other_titles = listed("dr drs mr ir dokter prof professor kapitein kolonel")
    family_titles: ClassVar[Mapping[FamilyTitle, str]] = {
        "mr": "meneer mijnheer heer dhr",
        "mrs": "mevrouw mevr mw",
        "miss": "juffrouw mejuffrouw mej freule",
        "aunt": "tante",
        "uncle": "oom",
    }
    titles_with_article = listed("heer")
    masculine_nouns = listed("man jongen vader papa zoon broer broeder grootvader opa neef echtgenoot")
    feminine_nouns = listed("vrouw meisje dame moeder mama dochter zus zuster grootmoeder oma nicht echtgenote weduwe")
    role_pattern = regex.compile(
        r".*(?:minister|president|premier|voorzitter|directeur|trainer|coach|secretaris|woordvoerder|burgemeester)"
        r"|wethouder|schrijver|schrijfster|vriend|vriendin|collega|beste|lieve|arme|kleine|oude|jonge|bedrijf"
    )
    has_genitive = True

    def is_name_alone(self, wording: Wording, word: int) -> bool:
        """A plural opens a sentence without an article."""
        may_be_plural = wording.form(word).endswith("en") and wording.form(word) not in wording.within_clauses
        return not may_be_plural and super().is_name_alone(wording, word)

    def slot_at(self, wording: Wording, word: int) -> Slot | None:
        form = wording.form(word).lower()
        if not self.is_plain_pronoun(wording, word):
            return None
        if form in ("zij", "ze"):
            verb = finite_verb_near(wording, word, self, _SUBORDINATORS)
            is_plural = verb.endswith("n") and verb not in _SINGULARS_IN_N
            return self.slot_of(wording, word, Kind.THEY if is_plural else Kind.SHE)
        if form not in _KINDS:
            return None
        following = wording.form_after(word)
        may_be_noun = following[:1].isalnum() and following not in self.function_words
        if form == "haar" and may_be_noun and not wording.opens_clause(word):
            return None  # *met haar moeder*, or *met haar praten*
        if form == "zijn" and not may_be_noun:
            return None
        is_possessive = form in ("zijn", "haar") and may_be_noun
        if is_possessive and following in ("eigen", "best", "minst", "beurt", "gemak"):
            return None
        return self.slot_of(wording, word, _KINDS[form], is_possessive)

    def put(self, name: Repeated, slot: Slot) -> str | None:
        if slot.is_possessive:
            return _genitive(name.text, name.wording.apostrophe) if name.is_proper and name.phrase.isalpha() else None
        is_plural = name.is_list
        if name.article in ("de", "deze"):
            noun = name.text.partition(" van ")[0]
            is_plural = noun.endswith(("en", "s")) and not self.is_role(noun.rpartition(" ")[2])
        return name.phrase if is_plural == slot.pronoun.is_plural else None


def _genitive(name: str, apostrophe: str) -> str:
    """A long vowel keeps its sound by an apostrophe: *Anna's*."""
    return f"{name}{apostrophe}s" if regex.search(r"[^aeiou][aiouy]$", name) else genitive_of(name, apostrophe)
