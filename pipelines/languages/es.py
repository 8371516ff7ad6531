"""Spanish. A subject that is dropped is no mention, and a clitic is one that no name can replace."""

from collections.abc import Mapping
from typing import ClassVar

import regex

from .base import FamilyTitle, Slot
from .european import European, Repeated
from .european_speech import SpeechStyle
from .european_words import Kind, listed, word_pattern
from .wording import Wording

_ABBREVIATIONS = listed("sr sra srta sres dr dra dña prof lic ing ud uds vd vds sto sta gral av avda art núm pág aprox")
# An infinitive or a gerund before a clitic of the third person: `hacer|lo`, `dándose|la`.
_BEFORE_A_CLITIC = (
    r"(?!(?:perla|charl[aeo]|parl[aeo]|mirlo|merlo|birl[ao])s?\b)"
    r"\p{Ll}*(?:[aeií]r|[áé]ndo|(?:[áéí]r|[áé]ndo)(?:se|me|te|nos))(?=l[aeo]s?\b)"
)
_STRESSED_PRONOUNS = {"él": Kind.HE, "ella": Kind.SHE, "ellos": Kind.THEY, "ellas": Kind.THEY}
_ARTICLES_OF = {"él": "el este ese", "ella": "la esta esa", "ellos": "los estos esos", "ellas": "las estas esas"}
_CONTRACTIONS = {"de": "del", "a": "al"}  # with *el*


class Spanish(European):
    code = "es"
    spacy_model = "es_core_news_sm"
    word_pattern = word_pattern(_ABBREVIATIONS, r"\d+\.(?:[ºª]|er\b)", _BEFORE_A_CLITIC)

    personal_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.ME: "yo me mí mi mis conmigo mío mía míos mías",
        Kind.WE: "nosotros nosotras nos nuestro nuestra nuestros nuestras",
        Kind.YOU: "tú vos te ti tu tus contigo tuyo tuya tuyos tuyas usted ud. vd.",
        Kind.YOU_ALL: "vosotros vosotras os vuestro vuestra vuestros vuestras ustedes uds. vds.",
        Kind.HE: "él",
        Kind.SHE: "ella",
        Kind.THEY: "ellos ellas les",
        Kind.ANY_THIRD: "le su sus suyo suya suyos suyas",  # which also stand for *usted*
        Kind.ONESELF: "se sí consigo",
    }
    other_pronouns: ClassVar[Mapping[Kind, str]] = {
        Kind.HE: "lo",
        Kind.SHE: "la",
        Kind.IT: "ello",
        Kind.THEY: "los las",
        Kind.THIS: "este esta esto éste ésta",
        Kind.THAT: "ese esa eso ése ésa aquel aquella aquello aquél aquélla",
        Kind.THESE: "estos estas esos esas éstos éstas ésos ésas aquellos aquellas",
        Kind.THERE: "allí ahí aquí allá",
        Kind.ONE: "uno",
        Kind.WHO: "que quien quienes cual cuales cuyo cuya cuyos cuyas donde",
    }
    articles = listed("el la los las del al")
    definite_words = articles | listed("este esta ese esa")
    indefinite_words = listed("un una unos unas otro otra cada algún alguna ningún ninguna cualquier")
    definite_forms: ClassVar[Mapping[str, str]] = {"un": "el", "una": "la", "unos": "los", "unas": "las"} | {
        form: form for forms in _ARTICLES_OF.values() for form in forms.split()
    }
    prepositions = listed(
        "a al ante bajo con contra de del desde durante en entre hacia hasta para por según sin sobre"
    )
    relatives = listed("que quien quienes cuyo cuya cuyos cuyas donde cuando")
    conjunctions = listed("y e o u ni")
    list_word = "y"
    other_function_words = listed(
        "no pero como si todo toda todos todas nadie nada alguien algo ambos muchos muchas algunos otros qué quién"
    )
    common_words = listed("es son era fue ser está están estaba ha han había hay más muy ya también hoy ayer año años")
    calendar_words = listed(
        """lunes martes miércoles jueves viernes sábado domingo enero febrero marzo abril mayo junio julio agosto
        septiembre octubre noviembre diciembre"""
    )
    floating_words = listed("dos tres todos todas ambos ambas mismo misma mismos mismas solos solas")
    group_words = listed("dos tres todos todas")

    speech_style = SpeechStyle(
        verbs=listed(
            """dijo dice dije decía dijeron preguntó pregunta pregunté respondió responde respondí contestó contesta
            contesté añadió añade agregó exclamó gritó murmuró susurró replicó repuso explicó explica afirmó afirma
            aseguró asegura señaló señala indicó declaró comentó comenta insistió repitió continuó prosiguió
            interrumpió admitió advirtió recordó concluyó subrayó apuntó pensó escribió suspiró"""
        ),
        clitics=listed("me te se le les nos lo"),
        has_tags_in_dashes=True,
    )
    listener_marks = listed("a")
    greetings = listed("hola gracias adiós oye perdón querido querida")
    introductions = (" soy", " me llamo", " mi nombre es")
    speaker_roles = listed("usuario usuaria asistente agente cliente entrevistador entrevistadora narrador todos voz")
    field_labels = listed("asunto autor de dirección ejemplo fecha fuente hora lugar nombre nota para precio título")

    masculine_titles = listed("sr señor don fray rey príncipe duque conde marqués tío")
    feminine_titles = listed("sra señora srta señorita doña dña sor reina princesa duquesa condesa marquesa tía dra")
    other_titles = listed("dr doctor doctora prof profesor profesora capitán coronel")
    family_titles: ClassVar[Mapping[FamilyTitle, str]] = {
        "mr": "sr señor",
        "mrs": "sra señora",
        "miss": "srta señorita",
        "aunt": "tía",
        "uncle": "tío",
    }
    titles_with_article = (masculine_titles | feminine_titles | other_titles) - listed("don doña dña fray sor tío tía")
    masculine_nouns = listed("hombre chico muchacho padre papá marido esposo hermano abuelo novio sobrino caballero")
    feminine_nouns = listed("mujer chica muchacha niña madre mamá esposa hermana hija abuela novia sobrina viuda dama")
    role_pattern = regex.compile(
        r"(?:ex-?|vice)?(?:president[ea]|ministr[oa]|secretari[oa]|alcalde(?:sa)?|diputad[oa]|juez(?:a)?|líder|portavoz"
        r"|(?:direct|senad|entrenad|jugad|escrit|gobernad)ora?|actor|actriz|hijo|niño|amig[oa]|querid[oa]|pobre|joven"
        r"|empresa|compañía)"
    )

    def slot_at(self, wording: Wording, word: int) -> Slot | None:
        kind = _STRESSED_PRONOUNS.get(wording.form(word).lower())
        if kind is None or not self.is_plain_pronoun(wording, word):
            return None
        may_contract = kind is Kind.HE and wording.form_before(word).lower() in _CONTRACTIONS
        return self.slot_of(wording, word, kind, length=1 + may_contract)

    def put(self, name: Repeated, slot: Slot) -> str | None:
        if name.article and name.article not in _ARTICLES_OF[name.wording.form(slot.word).lower()].split():
            return None
        if not name.article and name.is_list != slot.pronoun.is_plural:
            return None
        if slot.length == 1:
            return name.phrase
        preposition = name.wording.form(slot.word - 1).lower()
        return f"{_CONTRACTIONS[preposition]} {name.text}" if name.article == "el" else f"{preposition} {name.phrase}"
