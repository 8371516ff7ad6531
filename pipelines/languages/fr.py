"""French. A name can replace a subject before its verb, and a stressed pronoun after a preposition."""

from collections.abc import Mapping
from dataclasses import replace
from typing import ClassVar

import regex

from .base import FamilyTitle, Slot
from .en import TURN_OPENING
from .european import European, Repeated
from .european_speech import SpeechStyle
from .european_words import LETTER, Kind, listed, word_pattern
from .wording import Wording

_ABBREVIATIONS = listed("M MM Mme Mlle Mgr Dr Pr St Ste av bd cf chap éd env vol")
_ELIDED = rf"(?i:[cdjlmnst]|qu|jusqu|lorsqu|puisqu|quoiqu)['’](?={LETTER}|\s)"
# A pronoun after its verb is a word: `dit|-|il`, `a|-t-|elle`.
_INVERTED = (
    r"-(?<![Rr]endez-|[Cc]hez-)(?:t-)?(?:je|tu|ils?|elles?|on|[nv]ous|ce|moi|toi|lui|leur|les?|la|en|y)"
    r"(?!\w|-(?!(?:moi|toi|lui|leur|nous|en|y)\b))"
)
_KINDS = {"il": Kind.HE, "lui": Kind.HE, "elle": Kind.SHE, "ils": Kind.THEY, "elles": Kind.THEY, "eux": Kind.THEY}
_ARTICLES_OF = {Kind.HE: listed("le l' ce cet"), Kind.SHE: listed("la l' cette"), Kind.THEY: listed("les ces")}
# The words whose form depends on the next one's, and each in full.
_FULL_FORMS = {"s'": "si", "d'": "de"} | {f"{stem}qu'": f"{stem}que" for stem in ("", "lors", "puis", "quoi")}
_FULL_FORMS |= {"de": "de", "à": "à"}
_CONTRACTIONS = {("de", "le"): "du", ("de", "les"): "des", ("à", "le"): "au", ("à", "les"): "aux"}
_VOWEL = regex.compile(r"(?i)[aeiouàâéèêîôœ]|h(?:omme|ôtel|ôpital|abitant|istoire)")
_IMPERSONAL = regex.compile(
    r"(?:n' |ne )?(?:y (?:en )?a|fau[td]|fall|pleu|neige|s' agi|suffi|va[lu]\w* mieux|(?:me )?sembl\w+ qu)"
)


class French(European):
    code = "fr"
    spacy_model = "fr_core_news_sm"
    word_pattern = word_pattern(_ABBREVIATIONS, _ELIDED, r"-t-(?=(?:ils?|elles?|on)\b)", unjoined=_INVERTED)
    turn_pattern = regex.compile(TURN_OPENING + r"[ \u00a0\u202f]?:\s")

    personal_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.ME: "je j' me m' moi moi-même mon ma mes",
        Kind.WE: "nous nous-mêmes notre nos",
        Kind.YOU: "tu te t' toi toi-même ton ta tes vous vous-même votre vos",
        Kind.HE: "il",
        Kind.SHE: "elle",
        Kind.THEY: "ils elles eux leur leurs",
        Kind.ANY_THIRD: "lui son sa ses",  # which say nothing of the owner's gender
        Kind.ONESELF: "se s' soi soi-même lui-même elle-même eux-mêmes elles-mêmes",
    }
    other_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.HE: "le",
        Kind.SHE: "la",
        Kind.THEY: "les",
        Kind.ANY_THIRD: "l'",
        Kind.THIS: "ce c' ceci celui celle celui-ci celle-ci",
        Kind.THAT: "cela ça celui-là celle-là",
        Kind.THESE: "ceux celles ceux-ci celles-ci ceux-là celles-là",
        Kind.THERE: "y en là ici",
        Kind.ONE: "on",
        Kind.WHO: "qui que qu' dont où lequel laquelle lesquels lesquelles auquel duquel",
    }
    articles = listed("le la les l' du au aux des")
    definite_words = articles | listed("ce cet cette ces")
    indefinite_words = listed("un une chaque aucun aucune quelque quelques plusieurs certains certaines")
    definite_forms: ClassVar[Mapping[str, str]] = {"un": "le", "une": "la", "du": "le", "au": "le", "aux": "les"} | {
        form: form for forms in _ARTICLES_OF.values() for form in forms
    }
    prepositions = listed(
        "à au aux de d' du des en dans sur sous pour par avec sans chez vers contre entre parmi devant derrière selon"
    )
    relatives = listed("qui que qu' dont où lequel laquelle lesquels lesquelles auquel duquel")
    conjunctions = listed("et ou ni")
    list_word = "et"
    other_function_words = listed(
        """ne n' pas mais comme si cet cette ces tout toute tous toutes personne rien chacun chacune quelqu'un autre
        autres quoi beaucoup"""
    )
    common_words = listed("est sont était a ont avait été être fait plus très bien aussi alors hier demain aujourd'hui")
    calendar_words = listed(
        """lundi mardi mercredi jeudi vendredi samedi dimanche janvier février mars avril mai juin juillet août
        septembre octobre novembre décembre"""
    )
    floating_words = listed("deux trois tous toutes autres")
    group_words = listed("deux trois tous toutes autres")

    speech_style = SpeechStyle(
        verbs=listed(
            """dit dis disait dirent demanda demande demandai demandait répondit répond répondis répondait répliqua
            repartit reprit reprend repris ajouta ajoute ajoutai écria écrie écriai exclama cria crie murmura murmure
            chuchota continua continuai poursuivit poursuit interrompit répéta répétait fit fis déclara déclare
            expliqua explique affirma affirme assure précise souligne conclut observa soupira balbutia pensa songea
            écrit écrivait"""
        ),
        clitics=listed("me m' te t' se s' lui leur"),
        has_tags_within_marks=True,
    )
    listener_marks = listed("à")
    greetings = listed("bonjour bonsoir salut merci adieu oh ah pardon cher chère")
    introductions = (" je suis", " je m' appelle", " mon nom est")
    speaker_roles = listed("utilisateur utilisatrice assistante cliente conseiller narrateur journaliste tous voix")
    field_labels = listed("à adresse auteur date de exemple heure lieu nom note objet prix remarque source titre")

    masculine_titles = listed("m mr monsieur mgr monseigneur roi prince duc comte marquis baron abbé oncle")
    feminine_titles = listed("mme madame mlle mademoiselle reine princesse duchesse comtesse marquise baronne tante")
    other_titles = listed("dr docteur pr professeur capitaine colonel maître")
    family_titles: ClassVar[Mapping[FamilyTitle, str]] = {
        "mr": "m mr monsieur",
        "mrs": "mme madame",
        "miss": "mlle mademoiselle",
        "aunt": "tante",
        "uncle": "oncle",
    }
    titles_with_article = (masculine_titles | feminine_titles | other_titles) - listed(
        "m mr monsieur mgr monseigneur mme madame mlle mademoiselle oncle tante maître"
    )
    masculine_nouns = listed("homme garçon père papa mari époux frère fils grand-père neveu veuf fiancé")
    feminine_nouns = listed("femme fille fillette mère maman épouse sœur soeur grand-mère nièce veuve fiancée dame")
    role_pattern = regex.compile(
        r"(?:ex-|vice-)?(?:présidente?|ministre|secrétaire|maire|députée?|juge|chancelier|chancelière|écrivain|général"
        r"|(?:direc|séna|ac)(?:teur|trice)|entraîneur|amie?|cousine?|cher|chère|pauvre|petite?|jeune|société"
        r"|entreprise)"
    )

    def title_within_sentence(self, title: str) -> str:
        return title.lower() if title.lower() in ("oncle", "tante", "maître") else title

    def lacks_its_article(self, wording: Wording, first: int) -> bool:
        """*En France* has none, and *la France* needs one."""
        return wording.form_before(first).lower() == "en" or super().lacks_its_article(wording, first)

    def noun_phrase(self, wording: Wording, first: int, end: int) -> Repeated | None:
        phrase = super().noun_phrase(wording, first, end)
        if phrase is None or not phrase.is_indefinite:
            return phrase
        if _VOWEL.match(phrase.text):
            return replace(phrase, article=f"l{wording.apostrophe}")
        return None if phrase.text[0] in "hy" else phrase  # *le héros*, but *l'héritier*

    def slot_at(self, wording: Wording, word: int) -> Slot | None:
        form = wording.form(word).lower()
        before = self.spelling(wording.form_before(word)).lower()
        if form not in _KINDS or not self.is_plain_pronoun(wording, word) or before.endswith("-"):
            return None
        if before in ("chez", "en") or (before.endswith("'") and before not in _FULL_FORMS):
            return None  # *chez lui* is mostly one's own home
        following = " ".join(map(self.spelling, wording.forms[word + 1 : word + 5]))
        if form == "il" and _IMPERSONAL.match(following):
            return None
        is_stressed = before in self.prepositions and (form == "eux" or not following[:1].isalnum())
        if form in ("lui", "eux") and not is_stressed:  # *pour lui parler* has a clitic
            return None
        return self.slot_of(wording, word, _KINDS[form], length=1 + (before in _FULL_FORMS))

    def put(self, name: Repeated, slot: Slot) -> str | None:
        wording = name.wording
        if name.article and name.article not in _ARTICLES_OF[_KINDS[wording.form(slot.word).lower()]]:
            return None
        if not name.article and name.is_list != slot.pronoun.is_plural:
            return None
        if slot.length == 1:
            return name.phrase
        lead = _FULL_FORMS[self.spelling(wording.form(slot.word - 1)).lower()]
        if contraction := _CONTRACTIONS.get((lead, name.article)):
            return f"{contraction} {name.text}"
        if lead.endswith("e") and _VOWEL.match(name.phrase):
            return lead[:-1] + wording.apostrophe + name.phrase
        return f"{lead} {name.phrase}"
