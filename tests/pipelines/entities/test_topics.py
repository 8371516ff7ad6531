import pytest

from anaphor.pipelines.entities import topics
from anaphor.pipelines.entities.topics import find_topics, terms_of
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
    assert find_topics(stories(5, 3), [1] * 15, 0.1, 100) == [[n, n + 5, n + 10] for n in range(5)]


def test_a_large_collection_is_never_compared_whole(monkeypatch):
    sizes, compare = [], topics._similarities
    monkeypatch.setattr(topics, "_similarities", lambda vectors: sizes.append(len(vectors)) or compare(vectors))
    assert len(find_topics(stories(600, 2), [1] * 1200, 0.1, 100)) == 600
    assert max(sizes) == 2


def test_a_topic_keeps_to_its_size_even_of_copies():
    found = find_topics(stories(1, 1) * 9, [10] * 8 + [50], 0.1, 30)
    assert sorted(index for topic in found for index in topic) == list(range(9))
    assert [8] in found and max(map(len, found)) == 3


def test_documents_without_words():
    assert find_topics([], [], 0.1, 9) == []
    assert find_topics([{}, {}], [0, 0], 0.1, 9) == [[0], [1]]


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
