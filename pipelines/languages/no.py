"""Norwegian, in Bokmål and Nynorsk. The definite article is an ending, and verbs show no number."""

from collections.abc import Mapping
from typing import ClassVar

import regex

from .base import FamilyTitle, Pronoun, Slot, Traits
from .european import European, Repeated, genitive_of
from .european_speech import SpeechStyle
from .european_words import Kind, listed, word_pattern
from .wording import Wording

_ABBREVIATIONS = listed("hr frk dr prof St adm dir bl.a f.eks t.d m.a ca dvs jf kl mill mrd nr pga ev evt inkl jr")
_ORDINAL = r"\d{1,3}\.(?=\s+\p{Ll})"
_KINDS = dict.fromkeys(["han", "ham", "hans"], Kind.HE) | dict.fromkeys(["de", "dei", "dem"], Kind.THEY)
_KINDS |= dict.fromkeys(["hun", "ho", "henne", "hennes", "hennar"], Kind.SHE)
_POSSESSIVES = listed("hans hennes hennar")
_DEFINITE = regex.compile(r"\p{L}{2,}(?:en|et|a|ene|ane)")
_DEFINITE_PLURAL = regex.compile(r".*(?:ene|ane|barna|borna)")
# As most common nouns do where they open a sentence, and few names.
_ENDING_OF_A_NOUN = regex.compile(r".*(?:(?<!s)en|et|er|ar|ene|ane|ing|inga)s?")
_SENTENCE_ADVERBS = listed("ikke ikkje aldri alltid ofte også òg jo nok bare berre likevel kanskje")


class Norwegian(European):
    code = "no"
    spacy_model = "nb_core_news_sm"
    word_pattern = word_pattern(_ABBREVIATIONS, _ORDINAL)

    personal_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.ME: "jeg eg meg min mi mitt mine",
        Kind.WE: "vi me oss vår vårt våre",
        Kind.YOU: "du deg din di ditt dine",
        Kind.YOU_ALL: "dere dykk dykkar",
        Kind.HE: "han ham hans",
        Kind.SHE: "hun ho henne hennes hennar",
        Kind.THEY: "dem deira",
        Kind.ANY_THIRD: "deres",  # also *your*
        Kind.ONESELF: "seg sin si sitt sine",
    }
    other_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.IT: "den det dens dets",
        Kind.THEY: "de dei",
        Kind.THIS: "denne dette",
        Kind.THESE: "disse desse",
        Kind.THERE: "der her dit",
        Kind.ONE: "man",
        Kind.WHO: "som",
    }
    articles = listed("den det de dei")
    definite_words = articles | listed("denne dette disse desse")
    indefinite_words = listed("en ei et ein eit ingen hver hvert kvar kvart noen nokon nokre mange flere fleire")
    definite_forms: ClassVar[Mapping[str, str]] = {form: form for form in definite_words}
    prepositions = listed("av etter for fra frå gjennom hos hjå i med mellom mot om over på til under uten utan ved")
    relatives = listed("som der hvor")
    conjunctions = listed("og eller men")
    list_word = "og"
    other_function_words = _SENTENCE_ADVERBS | listed("at å da då når fordi alle alt noe noko andre begge folk")
    common_words = listed("er var har hadde ble blir vart vert kan skal vil må kom gikk gjekk fikk fekk nå no så år")
    calendar_words = listed(
        """mandag måndag tirsdag tysdag onsdag torsdag fredag lørdag laurdag søndag sundag januar februar mars april mai
        juni juli august september oktober november desember"""
    )
    floating_words = listed("som alle begge to tre andre fleste")
    group_words = listed("alle begge to")

    speech_style = SpeechStyle(
        verbs=listed(
            """sier seier sa spør spurte spurde svarer svarar svarte svara forteller fortel fortalte fortalde mener
            meiner mente meinte forklarer forklarar forklarte understreker understrekar påpeker påpeikar fortsetter
            fortsatte legger legg hevder hevdar roper ropte hvisket kviskra mumlet ler lo smiler sukket tenkte skriver
            skriv skrev skreiv"""
        ),
        resumes_after_tag=False,
    )
    listener_marks = listed("til")
    greetings = listed("hei hallo takk kjære å")
    introductions = (" jeg er", " jeg heter", " eg er", " eg heiter", " mitt navn er")
    speaker_roles = listed("bruker brukar assistent kunde intervjuer forteller møteleder alle stemme")
    field_labels = listed("adresse dato eksempel emne foto fra frå kilde merk navn namn pris sted tekst tid til tittel")

    masculine_titles = listed("herr hr kong kronprins prins onkel")
    feminine_titles = listed("fru frøken frk dronning kronprinsesse prinsesse tante")
    other_titles = listed("dr doktor prof professor kaptein oberst")
    family_titles: ClassVar[Mapping[FamilyTitle, str]] = {
        "mr": "herr hr",
        "mrs": "fru",
        "miss": "frøken frk",
        "aunt": "tante",
        "uncle": "onkel",
    }
    masculine_nouns = listed(
        """mann mannen gutt gutten gut guten far faren pappa sønn sønnen son sonen bror broren bestefar bestefaren
        ektemann ektemannen kongen"""
    )
    feminine_nouns = listed(
        """kvinne kvinnen kvinna jente jenta jenten dame dama damen kone kona mor moren mora mamma datter datteren
        dotter dottera søster søsteren søstera syster bestemor bestemoren bestemora dronningen dronninga"""
    )
    role_pattern = regex.compile(
        r".*(?:minister|president|leder|leiar|direktør|sjef|trener|trenar|ordfører|ordførar|sekretær|advokat|forsker"
        r"|forskar|forfatter|forfattar|rådgiver|rådmann|talsmann|representant|redaktør|politiker|politikar)(?:e?n)?"
        r"|rektor|biskop|venn|vennen|venninne|kollega|kjære|lille|vesle|unge|gamle|selskapet"
    )
    has_genitive = True

    def is_pronoun(self, phrase: str) -> bool:
        return phrase != "Hans" and super().is_pronoun(phrase)

    def pronoun_at(self, wording: Wording, word: int) -> Pronoun | None:
        is_polite = wording.form(word) in ("De", "Dem", "Deres") and not wording.opens_clause(word)
        return Pronoun(2) if is_polite else super().pronoun_at(wording, word)

    def traits_of(self, wording: Wording, first: int, end: int) -> Traits:
        """*Han* and *hun* are for people. Nynorsk has *han* and *ho* for things too, but one noun seldom both."""
        if wording.form(first) == "Hans" and end - first == 1 and "Hans" not in wording.within_clauses:
            return Traits()  # a name, or *his*
        traits = super().traits_of(wording, first, end)
        return traits._replace(gender=traits.pronoun.gender) if traits.pronoun else traits

    def is_name_alone(self, wording: Wording, word: int) -> bool:
        form = wording.form(word)
        if self.without_genitive(wording, form) in wording.within_clauses or form in wording.within_clauses:
            return True
        return not _ENDING_OF_A_NOUN.fullmatch(form) and super().is_name_alone(wording, word)

    def noun_phrase(self, wording: Wording, first: int, end: int) -> Repeated | None:
        form = wording.form(first)
        if end - first > 1 or not _DEFINITE.fullmatch(form):
            return super().noun_phrase(wording, first, end) if _DEFINITE.fullmatch(wording.form(end - 1)) else None
        is_a_noun = form.lower() in wording.vocabulary or self.is_role(form.lower())
        return Repeated(self, wording, first, end, form.lower() if is_a_noun else form, needs_capital=not is_a_noun)

    def slot_at(self, wording: Wording, word: int) -> Slot | None:
        form = wording.form(word)
        kind = _KINDS.get(form.lower())
        following = wording.form_after(word)
        if kind is None or form == "Hans" or not self.is_plain_pronoun(wording, word) or following.istitle():
            return None  # *ho Kari* is one phrase
        if form.lower() in _POSSESSIVES:
            is_clear = self._follows_noun(wording, word) != self._may_be_noun(following)
            is_possessive = is_clear and following not in ("egen", "eget", "egne", "eigen", "eiga", "eige", "eigne")
            return self.slot_of(wording, word, kind, is_possessive=True) if is_possessive else None
        may_be_object = form.lower() != "hun" and not wording.opens_clause(word)
        if may_be_object and following in _SENTENCE_ADVERBS:
            return None  # *så ham ikke*, but *så ikke Ola*
        return self.slot_of(wording, word, kind)

    def _follows_noun(self, wording: Wording, word: int) -> bool:
        before = wording.form_before(word).lower()
        return self._may_be_noun(before) and (bool(_DEFINITE.fullmatch(before)) or self.is_role(before))

    def _may_be_noun(self, form: str) -> bool:
        return form[:1].isalnum() and form not in self.function_words and form not in self.common_words

    def put(self, name: Repeated, slot: Slot) -> str | None:
        is_plural = name.is_list or name.article in ("de", "dei") or bool(_DEFINITE_PLURAL.fullmatch(name.text))
        if (is_plural and (name.is_list or not name.is_proper)) != slot.pronoun.is_plural:
            return None
        if not slot.is_possessive:
            return name.phrase
        if self._follows_noun(name.wording, slot.word):  # *bilen hans*
            return f"til {name.phrase}"
        return genitive_of(name.phrase, name.wording.apostrophe) if name.is_proper else None
