import json
import time
import unicodedata

import pytest

from anaphor.pipelines.languages.guess import foreign_language, guess_language
from tests.conftest import SHARED

ENGLISH = "Anna lost her key, and she did not find it. "
GERMAN = "Anna hat ihren Schlüssel verloren, und sie findet ihn nicht. "
SWAHILI = (
    "Mtoto alikwenda sokoni kununua matunda na mboga kwa ajili ya familia yake. Aliporudi nyumbani, mama yake "
    "alikuwa akipika chakula cha jioni, na baba yake alikuwa amelala."
)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("de", "Anna lief hin und her."),
        ("de", "Komm her, Anna!"),
        ("de", "Das ist lange her."),
        ("de", "ANNA LIEF HIN UND HER."),
        ("de", '"Anna lief hin und her."'),
        ("de", "> Anna lief hin und her."),
        ("de", "Anna startet den Server mit `if not this and that: use it`, und er läuft."),
        ("fr", "Marie a perdu sa clé."),
        ("fr", unicodedata.normalize("NFD", "L’homme était déjà là.")),
        ("es", "Yo he visto a María, pero ella no."),
        ("it", "Maria ha perso la sua chiave."),
        ("pt", "A Maria não encontrou a chave dela."),
        ("nl", "Anna heeft haar sleutel verloren."),
        ("no", "Anna bor her, og hun liker seg."),
        ("da", "Anna bor her, og jeg kender hende."),
        ("sv", "Anna tappade nyckeln och hon är ledsen."),
        ("pl", "Anna zgubiła klucz i nie może go znaleźć."),
        ("tr", "Ayşe bir anahtar buldu ve onu aldı."),
        ("id", "Ani kehilangan kunci dan tidak bisa masuk."),
        ("zh", "他来了。"),
        ("zh", "小明用 Python 写了一个 parser，它很快。"),
        ("ja", "花子は鍵をなくした。"),
        ("ko", "민수는 열쇠를 잃어버렸다."),
        ("ru", "Анна потеряла ключ."),
        ("uk", "Ганна загубила свій ключ."),
        ("ar", "فقدت ليلى مفتاحها."),
        ("hi", "सीता ने अपनी चाबी खो दी।"),
        ("el", "Η Άννα έχασε το κλειδί της."),
        ("he", "דנה איבדה את המפתח."),
        ("th", "มาลีทำกุญแจหาย"),
    ],
)
def test_a_short_text_is_named_and_only_its_own_model_reads_it(language, text):
    assert guess_language(text) == foreign_language(text, ["en"]) == language
    assert foreign_language(text, ["en", language]) is None
    assert foreign_language(text, []) is None


@pytest.mark.parametrize(
    "text",
    [
        "",
        "12 + 34",
        "Hi.",
        "Tom met Ann.",
        "Die Hard was on. Dan hated it.",
        "Ella phones Maria.",
        "Van der Berg met De la Cruz.",
        "José Muñoz thanks Zoë Müller.",
        "Ludwig von der Tann, Leonardo da Vinci, Ana de los Santos",
        "王小明 likes 李华.",
        "Владимир Петров met Анна Смирнова.",
        "Let α = 2β + γ.",
        "Marie ordered café au lait et crème brûlée, and she loved it.",
        'He said, "Ich weiß nicht, was das soll, und es ist mir auch egal."',
        "She wrote “我今天不想去学校，因为外面一直在下雨” and left.",
        f"Anna schrieb am Montag um 9 Uhr auf der Liste:\n> {ENGLISH * 5}",
        "Run `sudo apt install ist und nicht` first.",
        "x = der_die_das(und, os.path); y = el[en]",
        "See https://example.org/der/die/das?und=nicht",
        "flour, butter, pasta, tomato, onion, pepper, salt, garlic, basil, water, sugar, lemon, rice, beans, tofu",
        "No no no no no no.",
        "Her roles: Mimi, Tosca, Norma, Aida, Lucia, Gilda, Violetta, Rosina, Pamina, Zerlina, Susanna, Elvira, Adina, "
        "Amina, Leonora and Musetta.",
        "Ann Lee as Maral, Bob Davis as George, Ron Shane as Omar, Clay Stearns as Hamid",
    ],
)
def test_english_is_not_turned_away(text):
    assert [foreign_language(each, ["en"]) for each in (text, text.upper())] == [None, None]
    assert foreign_language(text.lower(), ["en"]) is None or "Петров" in text


def test_no_plain_case_is_turned_away():
    if not (path := SHARED / "plain-cases.jsonl").is_file():
        pytest.skip(f"{path} is absent")
    texts = [json.loads(line)["text"] for line in path.read_text(encoding="utf-8").splitlines()]
    assert [text for text in texts if foreign_language(text, ["en"]) or foreign_language(text.lower(), ["en"])] == []


def test_english_is_foreign_to_another_model():
    assert guess_language(ENGLISH) == foreign_language(ENGLISH, ["de"]) == foreign_language(ENGLISH, ["zh"]) == "en"


def test_a_language_without_a_word_list_is_foreign_but_has_no_name():
    assert (guess_language(SWAHILI), foreign_language(SWAHILI, ["en"])) == (None, "und")


@pytest.mark.parametrize("readable", [["sw"], ["en", "und"]])
def test_a_model_of_a_language_that_cannot_be_told_reads_anything(readable):
    assert [foreign_language(text, readable) for text in (SWAHILI, GERMAN)] == [None, None]


def test_close_languages_are_not_parted_on_little_evidence():
    assert foreign_language("Det er min bil, og han kan ikke få den.", ["da"]) is None
    assert foreign_language("東京大学", ["ja"]) is None
    assert foreign_language("Анна знала брата.", ["uk"]) is None


def test_a_long_text_is_judged_by_all_its_parts():
    assert foreign_language(ENGLISH * 200 + GERMAN * 5000, ["en"]) == "de"
    assert foreign_language(GERMAN * 200 + ENGLISH * 5000, ["en"]) is None


@pytest.mark.parametrize("unit", [GERMAN, ".", "a", "`", "“", " '", "他"])
def test_time_does_not_grow_with_length(unit):
    text = unit * (20_000_000 // len(unit))
    started = time.process_time()
    foreign_language(text, ["en"])
    assert time.process_time() - started < 0.5
