import pytest

from anaphor.pipelines.entities import topics
from anaphor.pipelines.entities.topics import DocumentSpace, terms_of
from anaphor.pipelines.languages.en import English
from anaphor.pipelines.text.document import Document


def stories(count, reports):
    return [
        terms_of(Document.from_text(f"Town{n} flood{n} bridge{n} said the report{n}x{m}"))
        for m in range(reports)
        for n in range(count)
    ]


@pytest.mark.parametrize("block", [1000, 4])
def test_reports_of_one_story_are_one_topic_in_a_collection_of_any_size(block, monkeypatch):
    monkeypatch.setattr(topics, "_BLOCK", block)
    assert DocumentSpace(stories(5, 3)).topics(0.1) == [[n, n + 5, n + 10] for n in range(5)]


def test_a_topic_may_be_larger_than_a_block(monkeypatch):
    monkeypatch.setattr(topics, "_BLOCK", 40)
    assert DocumentSpace(stories(1, 1) * 150).topics(0.1) == [list(range(150))]


def test_documents_without_words():
    assert DocumentSpace([]).topics(0.1) == []
    assert DocumentSpace([{}, {}]).topics(0.1) == [[0], [1]]


@pytest.mark.parametrize(
    "forms",
    [
        "fire fires fired Firing",
        "shoot shot shootings",
        "die died dies death",
        "rob robbed",
        "injury injuries",
        "crash crashes",
    ],
)
def test_a_words_forms_have_one_stem(forms):
    stem = English().stem
    assert len(set(map(stem, forms.split()))) == 1
    assert stem(forms.split()[0]) != stem("firm")
