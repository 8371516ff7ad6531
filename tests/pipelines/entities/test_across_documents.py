"""In each document, `[words|1]` is a mention of its first cluster. A result has each document's entities, in order."""

import random
import re
from collections import defaultdict
from types import SimpleNamespace

import pytest

from anaphor import Document
from anaphor.pipelines.entities.across_documents import resolve_collection
from anaphor.pipelines.entities.results import Prediction
from anaphor.pipelines.text.requests import Request

STORY = [
    "[Ana Lind|1] rowed over the fjord. [She|1] liked [the old ferryman|2], and [his|2] boat.",
    "The fjord was calm, so [Ana|1] rowed on, and [she|1] sang.",
    "[She|1] rowed the boat across the fjord to [the ferryman|2], and [he|2] waved.",
]
CASTS = [
    "[Ana|1] sowed; [she|1] reaped. [Mr Berg|2], [Mr Dahl|3], [Mr Eide|4]"
    + " barley oats rye wheat hay" * 9
    + " plough barn mill flour scythe field.",
    "[Ana|1] sailed while [she|1] could: [Mrs Foss|2] / [Mrs Holm|3] / [Mrs Juul|4]"
    + " mast keel rope tide cod" * 9
    + " anchor harbour gull net oar wave.",
]


def entities(marked, proposes_all=False):
    predictions = {}
    for each in marked:
        text, clusters = "", defaultdict(list)
        for plain, words, number in re.findall(r"([^[]+)|\[([^|]+)\|(\d)\]", each):
            if words:
                clusters[number].append((len(text), len(text) + len(words), 0.9))
            text += plain or words
        predictions[text] = Prediction(list(clusters.values()))

    def link(kind, documents, *_):
        own = [predictions[each.text].clusters for each in documents]
        return [Prediction(clusters, [0] * len(clusters)) for clusters in own]

    resolver = SimpleNamespace(resolve=lambda batch, singletons: [predictions[each.document.text] for each in batch])
    requests = [Request(Document.from_text(text)) for text in predictions]
    linker = SimpleNamespace(link=link) if proposes_all else None
    return [each.ids for each in resolve_collection(requests, resolver, linker, singletons=True)]


def test_the_parts_of_a_story_share_its_people():
    assert entities(STORY) == [[0, 1], [0], [0, 1]]


def test_notes_on_any_subject_share_a_named_person():
    names = ["Ana Lind", "Ms. Lind", "Dr. Ana Lind", "Ana", "Ana Lind's"]
    notes = [f"[{names[number % 5]}|1] {f'word{number} ' * 9}" for number in range(30)]
    assert entities(notes) == [[0]] * 30


def test_a_name_that_fits_two_people_joins_neither():
    assert entities(["[Ms. Ana Lind|1] won.", "[Ms. Ana Berg|1] won.", "[Ana|1] won."]) == [[0], [1], [2]]


def test_two_stories_each_have_their_own_ana():
    assert entities(CASTS) == [[0, 1, 2, 3], [4, 5, 6, 7]]
    assert entities([each.replace("Ana", "Ana Lind") for each in CASTS]) == [[0, 1, 2, 3], [0, 4, 5, 6]]


@pytest.mark.parametrize("proposes_all", [False, True])
@pytest.mark.parametrize(
    "pair",
    [
        ("[I|1] loved the hotel pool.", "[I|1] hated the hotel pool."),
        ("[My wife|1] loved the hotel pool.", "[My wife|1] hated the hotel pool."),
        ("I loved [the hotel|1].", "I hated [the hotel|1]."),
        ("The board meets on [Monday|1].", "The board meets on [Friday|1]."),
        ("[Ana Lind|1] won the race.", "[Bo Lind|1] won the race."),
        ("[Mr. Lind|1] won the race.", "[Mrs. Lind|1] won the race."),
        ("[Alex Reed|1] won [her|1] race.", "[Alex Reed|1] won [his|1] race."),
    ],
)
def test_contradictions_hold_even_against_the_event_model(pair, proposes_all):
    assert entities(pair, proposes_all) == [[0], [1]]


def test_a_day_or_a_noun_is_shared_only_within_a_topic():
    assert entities(["[Monday|1] brought rain, hail and wind.", "Local property taxes fall due on [Monday|1]."]) == [
        [0],
        [1],
    ]
    assert entities(["[The ferry|1] sank off Bergen.", "Off Bergen, [an old ferry|1] sank."]) == [[0], [0]]


def test_the_event_model_adds_merges():
    pair = ["[The quake|1] hit Lima.", "[The tremor|1] hit Lima."]
    assert entities(pair) == [[0], [1]]
    assert entities(pair, proposes_all=True) == [[0], [0]]


def test_order_changes_only_the_ids():
    def groups(marked):
        members = defaultdict(set)
        for text, ids in zip(marked, entities(marked), strict=True):
            for place, number in enumerate(ids):
                members[number].add((text, place))
        return set(map(frozenset, members.values()))

    collection = [*STORY, *CASTS, ""]
    assert all(groups(random.Random(seed).sample(collection, 6)) == groups(collection) for seed in range(5))


def test_an_entity_has_one_type_in_all_documents():
    within = {
        "Ana won.": Prediction([[(0, 3, 0.9)]], types=["place"]),
        "Oslo has Ana and her.": Prediction([[(0, 4, 0.9)], [(9, 12, 0.9), (17, 20, 0.9)]], types=["place", "person"]),
    }
    resolver = SimpleNamespace(resolve=lambda batch, singletons: [within[each.document.text] for each in batch])
    results = resolve_collection([Request(Document.from_text(text)) for text in within], resolver, None, False)
    assert [each.types for each in results] == [["person"], ["person"]]


@pytest.mark.parametrize(("entity_type", "expected"), [("person", [[0], [0]]), ("place", [[0], [1]])])
def test_across_topics_only_a_persons_name_is_cut_short(entity_type, expected):
    def resolve(batch, singletons):
        return [Prediction([[(0, each.document.text.index(":"), 0.9)]], types=[entity_type]) for each in batch]

    texts = ("Cape Lind: rain, hail and strong wind.", "Lind: local property taxes fall due.")
    requests = [Request(Document.from_text(text)) for text in texts]
    assert [each.ids for each in resolve_collection(requests, SimpleNamespace(resolve=resolve), None, True)] == expected
