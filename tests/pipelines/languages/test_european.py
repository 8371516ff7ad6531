"""Spanish, French, German, Dutch and Norwegian, with given clusters and links. `⟨words⟩` is a mention."""

import re

import pytest

from anaphor import Document
from anaphor.modeling.batch import WordBounds
from anaphor.pipelines.entities.chunks.standalone import chunks_in
from anaphor.pipelines.entities.memory.speech_tags import SpeechTagFinder, quotations_in
from anaphor.pipelines.entities.results import Prediction, build_result
from anaphor.pipelines.entities.rewriting.replacements import ReplacementFinder
from anaphor.pipelines.entities.rewriting.rewrite import rewrite
from anaphor.pipelines.languages.guess import guess_language
from anaphor.pipelines.languages.table import LANGUAGES
from anaphor.pipelines.text.requests import Request
from tests.pipelines.entities.memory.test_memory import clusters


def parsed(code, marked):
    spans = []
    for number, found in enumerate(re.finditer("⟨.*?⟩", marked)):
        spans.append((found.start() - 2 * number, found.end() - 2 * number - 2))
    return Document.from_text(re.sub("[⟨⟩]", "", marked), LANGUAGES[code]), spans


def predicted(code, marked):
    """All its mentions are of one entity."""
    document, spans = parsed(code, marked)
    request = Request(document)
    prediction = Prediction([[(*span, 1.0) for span in spans]])
    return request, prediction, build_result(request, prediction, code)


@pytest.mark.parametrize(
    ("code", "cut"),
    [
        ("es", "La|Sra.|Gil|quiso|comprar|lo|en|EE.UU.|,|y|Carla|dárse|la|.||¿|Y|la|perla|?"),
        ("fr", "M.|Roy|dit|qu’|aujourd’hui|l’|ami|de|Jean-Luc|viendra|.||A|-t-|il|un|rendez-vous|?"),
        ("de", "Am|3.|Mai|kam|z.|B.|Dr.|Roth|.||Geht|'s|?||Sie|ist|30|.||Er|auch|."),
        ("nl", "Dhr.|Bos|zag|'t|in|Anna's|auto|.||'s|Avonds|niet|."),
        ("no", "Den|17.|mai|kom|bl.a.|Anne-Lise|.||Ho|song|."),
    ],
)
def test_words_and_sentences(code, cut):
    sentences = [sentence.split("|") for sentence in cut.split("||")]
    text = " ".join(word for sentence in sentences for word in sentence)
    text = re.sub(r" (?=[,.?]( |$)|l[ao] [e.]|-t-|'s \?)|(?<=[’¿]) |(?<=-t-) ", "", text)
    document = Document.from_text(text, LANGUAGES[code])
    assert [document.forms[first:end] for first, end in document.sentence_ranges] == sentences


@pytest.mark.parametrize(
    ("code", "marked", "name", "gender"),
    [
        ("es", "Vino ⟨la señora Ruiz de la Peña⟩.", "ruiz de la peña", "feminine"),
        ("es", "Cayó ⟨el gobierno Ruiz⟩.", None, None),
        ("fr", "Voici ⟨M. de Vaux, notre voisin⟩.", "vaux", "masculine"),
        ("fr", "Voici ⟨le roi de Suède⟩.", None, "masculine"),
        ("fr", "Voici ⟨le frère de Lise⟩.", None, "masculine"),
        ("fr", "Voici ⟨la victime⟩.", None, None),
        ("de", "Da kam ⟨die Lehrerin⟩.", None, None),
        ("de", "Da kam ⟨das Mädchen⟩.", None, "feminine"),
        ("de", "Da kam ⟨Umweltministerin Eva von Roth⟩.", "eva von roth", None),
        ("de", "Da liegt ⟨Evas Buch⟩.", None, None),
        ("de", "Eva liest ⟨Evas⟩ Buch.", "eva", None),
        ("de", "Er holt ⟨Wasser⟩, denn das Wasser ist gut.", None, None),
        ("de", "Guten Tag, ⟨Herr Nachbar⟩!", None, "masculine"),
        ("nl", "Daar is ⟨mevrouw Van der Berg⟩.", "berg", "feminine"),
        ("no", "⟨Læreren⟩ kom.", None, None),
        ("no", "⟨Helseminister Kari Moe⟩ kom.", "kari moe", None),
    ],
)
def test_names_and_genders(code, marked, name, gender):
    document, [span] = parsed(code, marked)
    traits = document.language.traits_of(document.wording, *document.word_range(span))
    assert (traits.name and " ".join(traits.name.words), traits.gender) == (name, gender)


@pytest.mark.parametrize(
    ("code", "marked", "persons"),
    [
        ("de", "⟨Sie⟩ kam. Kommen ⟨Sie⟩ mit ⟨Ihrem⟩ Hund zu ⟨ihr⟩? Ich sah ⟨den⟩.", [3, 2, 2, 3, None]),
        ("fr", "⟨Vous⟩ ⟨m’⟩avez vu ⟨la⟩ suivre.", [2, 1, None]),
        ("es", "⟨Usted⟩ ⟨lo⟩ sabe.", [2, None]),
    ],
)
def test_persons(code, marked, persons):
    document, spans = parsed(code, marked)
    traits = [document.language.traits_of(document.wording, *document.word_range(span)) for span in spans]
    assert [each.pronoun and each.pronoun.person for each in traits] == persons


@pytest.mark.parametrize(
    "marked",
    [
        "[Das Mädchen] ist hier, und [es|0] lacht. Dann ging [sie|1] mit [ihrem|2] Hund.",
        "[M. Roy] est [la victime|0]. [Elle|1] a fui, et [il|2] a pris [sa|3] voiture.",
        "[La persona] que vino es [el señor Gil|0]. [Ella|1] no lo sabe, pero [él|2] sí.",
        "[Het meisje] is hier, en [het|0] lacht. Toen ging [ze|1] met [haar|2] hond.",
    ],
)
def test_grammatical_gender_cuts_no_link(marked):
    assert clusters(marked) == [list(range(marked.count("[")))]


def test_titles_still_keep_people_apart():
    assert clusters("[M. Roy] est venu avec [Mme Roy|0] dans la maison.") == []


@pytest.mark.parametrize(
    ("code", "text", "speech", "speaker"),
    [
        ("es", "—Yo voy —le dijo Ana—. ¿Y tú?\nNadie habló.", ["—Yo voy", "¿Y tú?"], "Ana"),
        ("fr", "« Je pars, dit-il, demain. »", ["« Je pars,", "demain. »"], "il"),
        ("fr", "— Je pars ! s’écria Ana.\n— Bien.", ["— Je pars !", "— Bien."], "Ana"),
        ("de", "„Ich gehe“, sagte Ana. »Gut.«", ["„Ich gehe“", "»Gut.«"], "Ana"),
        ("nl", "'Ik ga 's avonds', zei Ana.", ["'Ik ga 's avonds'"], "Ana"),
        ("no", "– Eg går, seier Ana. Ho smiler.", ["– Eg går,"], "Ana"),
        ("no", "– Melk.\n– Brød.", [], None),
    ],
)
def test_speech_and_its_tag(code, text, speech, speaker):
    document = Document.from_text(text, LANGUAGES[code])
    assert [document.wording.phrase(*words) for words in document.quotations] == speech
    finder = SpeechTagFinder(document, [WordBounds(word, word) for word in range(len(document.words))])
    tags = [finder.tag_of(quotation) for quotation in quotations_in(document)[:1]]
    assert [document.forms[tag.speaker.first] for tag in tags] == [speaker] * bool(speaker)


@pytest.mark.parametrize(
    ("code", "marked", "ending"),
    [
        ("es", "Vino ⟨un médico⟩. ⟨Él⟩ habló, y hablaron de ⟨él⟩.", "El médico habló, y hablaron del médico."),
        (
            "fr",
            "⟨Anne⟩ rit. Je sais qu’⟨elle⟩ part. S’il pleut, ⟨elle⟩ reste.",
            "qu’Anne part. S’il pleut, Anne reste.",
        ),
        ("fr", "⟨Paul⟩ rit. S'⟨il⟩ part, je pense à ⟨lui⟩.", "Si Paul part, je pense à Paul."),
        ("fr", "Voici ⟨un ami⟩. Qu'⟨il⟩ entre !", "Que l'ami entre !"),
        ("fr", "Voici ⟨les enfants⟩. On parle d'⟨eux⟩.", "On parle des enfants."),
        ("de", "⟨Herr Roth⟩ kam. Ich half ⟨ihm⟩, denn ⟨er⟩ fror.", "Ich half Herrn Roth, denn Herr Roth fror."),
        ("de", "⟨Hans⟩ kam. ⟨Sein⟩ Hund bellte. „Ich sah ⟨ihn⟩.“", "Hans' Hund bellte. „Ich sah Hans.“"),
        ("de", "⟨Das Mädchen⟩ kam. ⟨Sie⟩ fror.", "Das Mädchen fror."),
        ("de", "Ich sah ⟨die Kinder⟩, weil ⟨sie⟩ lachten.", "weil die Kinder lachten."),
        ("nl", "⟨Anna⟩ kwam. ⟨Haar⟩ fiets was weg, zei ⟨ze⟩.", "Anna's fiets was weg, zei Anna."),
        ("no", "⟨Kari⟩ kom. Så tok ⟨ho⟩ bilen ⟨hennar⟩.", "Så tok Kari bilen til Kari."),
        ("no", "⟨Mannen⟩ kom. Jeg så ⟨ham⟩.", "Jeg så mannen."),
    ],
)
def test_a_name_takes_a_pronouns_place(code, marked, ending):
    request, _, result = predicted(code, marked)
    assert rewrite(result, ReplacementFinder(request.prose))["resolved_text"].endswith(ending)


@pytest.mark.parametrize(
    ("code", "marked"),
    [
        ("es", "Vino ⟨Ana⟩ con ⟨su⟩ perro. Quise ver⟨la⟩, y ⟨le⟩ hablé."),
        ("es", "Vino ⟨el equipo⟩. ⟨Ellos⟩ ganaron."),
        ("fr", "⟨Paul⟩ prend ⟨son⟩ sac. Je ⟨le⟩ suis pour ⟨lui⟩ parler. Vient-⟨il⟩ ?"),
        ("fr", "Voici ⟨la victime⟩. ⟨Il⟩ est mort."),
        ("de", "Ich half ⟨dem Mann⟩. ⟨Er⟩ fror."),
        ("de", "⟨Paul⟩ kam. Dann sah ⟨ihn⟩ Eva. Sie las ⟨seine⟩ alten Briefe."),
        ("de", "⟨Eva⟩ kam. Er gab ⟨ihr⟩ Geld. Gehen ⟨Sie⟩ schon?"),
        ("de", "⟨Die Gruppe⟩ kam. ⟨Sie⟩ haben gesungen."),
        ("de", "Da liegt ⟨Evas⟩ Buch. ⟨Sie⟩ las."),
        ("nl", "⟨Anna⟩ kwam. Ik wil met ⟨haar⟩ praten. ⟨Ze⟩ komen."),
        ("no", "⟨Ola⟩ tok ⟨sin⟩ bil. Jeg så ⟨ham⟩ ikke."),
    ],
)
def test_a_pronoun_stays_where_a_name_may_be_ungrammatical(code, marked):
    request, _, result = predicted(code, marked)
    assert rewrite(result, ReplacementFinder(request.prose))["replacements"] == []


def test_a_chunk_and_a_known_name_keep_elision_right():
    request, prediction, result = predicted("fr", "Voici ⟨Lise⟩. Je sais qu'⟨elle⟩ part.")
    result["clusters"][0]["representative"] = "Élise Roy"
    finder = ReplacementFinder(request.prose, known=["Élise Roy"])
    [chunk] = chunks_in(result, request, prediction, [(12, len(result["text"]))], finder)
    assert chunk["resolved_text"] == "Je sais qu'Élise Roy part."


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("es", "Ana llegó tarde. Ella no tenía su llave."),
        ("fr", "Anne est arrivée. Elle n’avait pas sa clé."),
        ("de", "Anna kam spät. Sie hatte ihren Schlüssel nicht."),
        ("nl", "Anna kwam laat. Ze had haar sleutel niet."),
        ("no", "Anna kom sent. Hun hadde ikke nøkkelen sin."),
        ("no", "Anna kom seint. Dei veit ikkje kva ho seier."),
    ],
)
def test_the_guess_tells_them_apart(code, text):
    assert guess_language(text) == Document.from_text(text).language.code == code


def test_an_english_model_reads_a_doubtful_text_as_english(toy_pipeline, monkeypatch):
    text = "Marta didn't like the play. Je ne sais pas ce que tu fais."
    monkeypatch.setattr(toy_pipeline.model.config, "languages", ["en"])
    assert guess_language(text) == "fr"
    assert "n't" in toy_pipeline.preprocess(text).document.forms
