"""A language is one class and a line in the table. This one writes no spaces, and shares no rule with English."""

from dataclasses import dataclass
from typing import ClassVar

import pytest
import regex

from anaphor import Document
from anaphor.pipelines.entities.results import Prediction, build_result
from anaphor.pipelines.entities.rewriting.replacements import ReplacementFinder
from anaphor.pipelines.entities.rewriting.rewrite import rewrite
from anaphor.pipelines.languages.base import Language, Name, Pronoun, SentenceMarks, Slot
from anaphor.pipelines.languages.table import LANGUAGES
from anaphor.pipelines.text.requests import Request, parse_request
from anaphor.pipelines.text.turns import speakers_of
from tests import toy

TEXT = "张三：李四来了。他说「好」。\n王五：我看见他的书了。"


@dataclass
class Characters(Name):
    first: int
    end: int
    phrase: str
    is_indefinite = False

    def inflected(self, slot, inner):
        return self.phrase


class Unspaced(Language):
    code = "zh"
    word_pattern = regex.compile(r"\S")
    word_separator = ""
    sentence_marks = SentenceMarks(frozenset(), frozenset("。"), frozenset("」"), frozenset("」"))
    quotation_marks: ClassVar = {"「": "」"}
    turn_pattern = regex.compile(r"(?m)^(?P<name>\w{2,3})：")
    pronouns: ClassVar = {"我": Pronoun(1), "他": Pronoun(3, gender="masculine")}
    word_classes: ClassVar = {"我": 1, "他": 5}
    phrase_breaks = function_words = frozenset("的了")

    def looks_like_name(self, phrase):
        return phrase[0] in "张李王"

    def without_possessive(self, phrase):
        return phrase.removesuffix("的")

    def slot_at(self, wording, word):
        return Slot(word, self.pronouns["他"], False, False) if wording.form(word) == "他" else None

    def name_in(self, wording, first, end):
        return Characters(first, end, wording.phrase(first, end))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(LANGUAGES, "zh", Unspaced())


def test_each_text_is_cut_by_its_own_language():
    document = Document.from_text(TEXT)
    assert len(document.sentence_starts) == 3
    assert speakers_of(document) == ["张三", "张三", "王五"]
    assert "".join(form for form, at in zip(document.forms, document.quotation_numbers, strict=True) if at) == "「好」"
    assert Document.from_sentences([["李四", "来了", "。"]]).text == "李四来了。"
    assert Document.from_text("She didn't go.").forms == ["She", "did", "n't", "go", "."]


def test_a_given_language_cuts_a_document_again():
    request = parse_request(Request(Document.from_text("Ana left.")), 0, language=LANGUAGES["zh"])
    assert request.document.forms == list("Analeft.")


def test_its_pronouns_are_replaced_by_its_rules():
    request = Request(Document.from_text(TEXT))
    result = build_result(request, Prediction([[(3, 5, 1.0), (8, 9, 1.0), (21, 22, 1.0)]]))
    resolved = rewrite(result, ReplacementFinder(request.prose))["resolved_text"]
    assert resolved == "张三：李四来了。李四说「好」。\n王五：我看见李四的书了。"


def test_a_pipeline_takes_a_mixed_batch(toy_pipeline, monkeypatch):
    monkeypatch.setattr(toy_pipeline.model.config, "languages", ["en", "zh"])
    given = {"text": TEXT, "mentions": [[3, 5], [8, 9]]}
    chinese, english = toy_pipeline([given, toy.TEXTS[0]], singletons=True)
    assert {mention["text"] for cluster in chinese["clusters"] for mention in cluster["mentions"]} == {"李四", "他"}
    assert (chinese["language"], english["clusters"][0]["representative"]) == ("zh", "Marta")
