import json
import re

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
    evidence = [sentence["text"] for relation in result["relations"] for sentence in relation.pop("evidence")]
    assert [sentence.split()[1] for sentence in evidence] == ["lost", "waved"]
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


@pytest.mark.parametrize("separator", ["\n\n", " "])
def test_a_long_text_pairs_only_entities_that_are_read_together(extract, separator):
    stories = [toy.fact_story(seed) for seed in range(130)]
    entities = []
    offset = 0
    for story in stories:
        entities += [[[offset + start, offset + end] for start, end in spans] for spans in story["entities"]]
        offset += len(story["text"]) + len(separator)
    text = separator.join(story["text"] for story in stories)
    pairs = {
        (each["head"], each["tail"]) for each in extract({"text": text, "entities": entities}, threshold=0)["relations"]
    }
    assert len(entities) > 500 and {(first, first + 1) for first in range(0, len(entities), 4)} <= pairs
    assert max(abs(head - tail) for head, tail in pairs) < 24


def test_a_sentence_longer_than_a_window_is_read_to_its_end(extract):
    text = "the rain went on " * 60 + "Marta lost her key"
    given = {"text": text, "entities": [[[len(text) - 18, len(text) - 13]], [[len(text) - 3, len(text)]]]}
    assert len(extract(given, threshold=0)["relations"]) == 2 * 2


def test_a_triple_of_several_stories_comes_once(extract):
    text = ("Marta lost her key. " + "The rain went on. " * 20) * 3
    entities = [[found.span() for found in re.finditer(name, text)] for name in ("Marta", "key")]
    assert len(extract({"text": text, "entities": entities}, threshold=0)["relations"]) == 2 * 2


def test_plain_text_gets_its_entities_from_a_coreference_model(extract, toy_pipeline):
    texts = ["Then **Marta** lost her key. She waved at Ravi's boat in 1999.", ""]
    result, empty = extract(texts, coreference_model=toy_pipeline, threshold=0)
    assert [cluster["representative"] for cluster in result["clusters"]] == ["Marta", "Ravi", "1999"]
    evidence = {(each["head"], each["tail"]): each["evidence"] for each in result["relations"]}
    assert evidence[0, 1] == [{"start": 29, "end": len(texts[0]), "text": texts[0][29:]}]
    assert empty["clusters"] == empty["relations"] == []
    with pytest.raises(AnaphorError, match="coreference_model must be a model of entity coreference"):
        extract(texts, coreference_model=extract)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"entities": []}, 'expected a dict with "text"'),
        (7, "expected a str or a dict"),
        ({"text": "Marta", "entities": 1}, '"entities" must be a list'),
        ({"text": "Marta", "entities": [[0, 5]]}, r"entity 0 must be a list of one or more \[start, end\]"),
        ({"text": "Marta", "entities": [[[0, 5]], []]}, "entity 1 must be a list"),
        ({"text": "Marta", "entities": [[[0, 6]]]}, "entity 0's mention .* is out of range"),
        ({"text": "Marta  ", "entities": [[[5, 7]]]}, "entity 0's mention .* is blank"),
        ({"text": "key " * 99, "entities": [[[0, 3]], [[0, 395]]]}, "entity 1, .* is too long for a window"),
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
