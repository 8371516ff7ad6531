import json

import pytest
from transformers import pipeline

from anaphor import AnaphorError
from tests import toy

STORY = toy.fact_story(100)
GIVEN = {"text": STORY["text"], "entities": STORY["entities"]}


@pytest.fixture(scope="module")
def extract(toy_erica):
    return pipeline("relation-extraction", model=str(toy_erica("document-relations")), device="cpu")


def test_the_result_is_plain_json_with_the_storys_facts(extract):
    result = json.loads(json.dumps(extract(GIVEN)))
    assert all(0 < relation.pop("score") <= 1 for relation in result["relations"])
    assert result == {"text": STORY["text"], "language": "en", "relations": STORY["relations"]}


def test_fewer_than_two_entities_give_no_relation_and_lose_no_document(extract):
    documents = [{"text": "", "entities": []}, GIVEN, {"text": "Marta", "entities": [[[0, 5]]]}]
    assert [len(result["relations"]) for result in extract(documents)] == [0, 2, 0]


def test_a_threshold_of_0_gives_every_pair_and_relation(extract):
    assert len(extract(GIVEN, threshold=0)["relations"]) == 4 * 3 * 2


def test_it_takes_a_coreference_result_and_reads_names_before_pronouns(extract, toy_pipeline):
    resolved = toy_pipeline(toy.TEXTS[0], singletons=True)
    assert [len(cluster["mentions"]) for cluster in resolved["clusters"]] == [3, 3]
    names = {"text": toy.TEXTS[0], "entities": [[[0, 5]], [[10, 14]]]}
    assert extract(resolved, threshold=0) == extract(names, threshold=0)


def test_a_name_that_looks_like_a_pronoun_is_read(extract):
    text = "Marta lost the US key."
    both, one = ({"text": text, "entities": [[[0, 5]], spans]} for spans in ([[15, 17], [18, 21]], [[18, 21]]))
    assert extract(both, threshold=0) != extract(one, threshold=0)


def test_an_entity_beyond_the_first_window_is_read(extract):
    def scores(thing):
        text = "Marta waved. " + "The rain went on. " * 60 + thing
        result = extract({"text": text, "entities": [[[0, 5]], [[len(text) - len(thing), len(text)]]]}, threshold=0)
        return [relation["score"] for relation in result["relations"]]

    assert scores("key") != scores("Ravi")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("Marta met Ravi.", 'expected a dict with "text"'),
        ({"text": "Marta"}, '"entities" must be a list'),
        ({"text": "Marta", "entities": [[0, 5]]}, r"entity 0 must be a list of one or more \[start, end\]"),
        ({"text": "Marta", "entities": [[[0, 5]], []]}, "entity 1 must be a list"),
        ({"text": "Marta", "entities": [[[0, 6]]]}, "entity 0's mention .* is out of range"),
        ({"text": "Marta  ", "entities": [[[5, 7]]]}, "entity 0's mention .* is blank"),
        ({"text": "Marta", "entities": [[[0, 5]]] * 501}, "it has 501 entities, and the limit is 500"),
    ],
)
def test_bad_input_names_its_document(extract, given, cause):
    with pytest.raises(AnaphorError, match=f"document 1: {cause}"):
        extract([GIVEN, given])


@pytest.mark.parametrize(
    ("options", "cause"), [({"threshold": 2}, "from 0 to 1"), ({"scheme": "gum"}, "unknown option")]
)
def test_bad_options(extract, options, cause):
    with pytest.raises(AnaphorError, match=cause):
        extract(GIVEN, **options)


def test_a_model_for_another_job_is_refused(toy_erica):
    folder = str(toy_erica("erica-pretraining"))
    with pytest.raises(AnaphorError, match="not an EricaForPreTraining"):
        pipeline("relation-extraction", model=folder)
    with pytest.raises(AnaphorError, match="does relation-extraction, not coreference"):
        pipeline("coreference", model=folder)
