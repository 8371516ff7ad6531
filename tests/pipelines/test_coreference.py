from itertools import count, islice

import pytest
import torch
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import pipeline
from transformers.pipelines.pt_utils import KeyDataset

from anaphor import AnaphorError
from anaphor.pipelines.entities.results import spans_of
from tests import toy
from tests.results import assert_well_formed, phrases

TEXT = toy.TEXTS[0]
PHRASES = [["Marta", "She", "her"], ["Ravi", "He", "his"]]
TEXTS = [TEXT, "", toy.TEXTS[1], " \r\n", TEXT]


@pytest.fixture(scope="module", params=["toy_model", "toy_corefqa"])
def toy_pipeline(request):
    return pipeline("coreference", model=str(request.getfixturevalue(request.param)), device="cpu")


@pytest.mark.parametrize("text", [TEXT, TEXT.replace(" ", "  "), "\ufeff" + TEXT.replace(". ", ".\r\n")])
def test_one_document_gives_one_dict(toy_pipeline, text):
    result = toy_pipeline(text)
    assert_well_formed(result, text)
    assert phrases(result) == PHRASES
    assert list(result) == ["text", "language", "clusters"]
    assert list(result["clusters"][0]["mentions"][0]) == ["start", "end", "text", "score"]
    assert toy_pipeline({"text": text}) == result


@pytest.mark.parametrize(
    "collect",
    [
        list,
        tuple,
        iter,
        lambda texts: Dataset.from_dict({"text": texts}),
        lambda texts: Dataset.from_dict({"text": texts})["text"],
        lambda texts: KeyDataset(Dataset.from_dict({"text": texts}), "text"),
    ],
)
@pytest.mark.parametrize("batch_size", [1, 2, 16])
def test_a_collection_gives_one_dict_each_in_order(toy_pipeline, collect, batch_size):
    results = list(toy_pipeline(collect(TEXTS), batch_size=batch_size))
    assert [result["text"] for result in results] == TEXTS
    assert [len(result["clusters"]) for result in results] == [2, 0, 2, 0, 2]
    assert [*map(spans_of, results)] == [spans_of(toy_pipeline(text)) for text in TEXTS]


def test_an_empty_list_gives_one_and_a_generator_is_read_lazily(toy_pipeline):
    assert toy_pipeline([]) == []
    assert [*map(phrases, islice(toy_pipeline(TEXT for _ in count()), 2))] == [PHRASES, PHRASES]


def test_a_long_document_is_read_to_its_end(toy_pipeline):
    text = " ".join(toy.story(seed)["text"] for seed in range(150))
    result = toy_pipeline(text, singletons=True)
    assert_well_formed(result, text)
    assert max(end for cluster in spans_of(result) for _, end in cluster) > len(text) - 50


def test_given_words_get_word_offsets(toy_pipeline):
    sentences = [["Marta", "met", "Ravi", "."], [], ["She", "lost", "her", "key", "."]]
    result = toy_pipeline({"sentences": sentences, "speakers": ["A", "B", "A"]})
    assert result["text"] == "Marta met Ravi . She lost her key ."
    mentions = result["clusters"][0]["mentions"]
    assert [(each["word_start"], each["word_end"]) for each in mentions] == [(0, 1), (4, 5), (6, 7)]


def test_singletons_are_kept_on_request(toy_pipeline):
    text = "Marta met Ravi. She lost her key."
    assert phrases(toy_pipeline(text)) == [["Marta", "She", "her"]]
    assert phrases(toy_pipeline(text, singletons=True)) == [["Marta", "She", "her"], ["Ravi"]]


def test_options_given_at_the_start_hold_until_a_call_replaces_them(toy_model):
    coref = pipeline("coreference", model=str(toy_model), singletons=True, batch_size=2, dtype=torch.bfloat16)
    assert phrases(coref("Marta met Ravi.")) == [["Marta"], ["Ravi"]]
    assert phrases(coref("Marta met Ravi.", singletons=False)) == []
    assert phrases(coref(TEXT)) == PHRASES


def test_given_mentions_are_the_only_ones_clustered(toy_pipeline):
    documents = [{"text": TEXT, "mentions": [[25, 28], [0, 5], [0, 5]]}, TEXT, {"text": TEXT, "mentions": []}]
    assert [*map(phrases, toy_pipeline(documents))] == [[["Marta", "her"]], PHRASES, PHRASES]


def test_given_mentions_keep_their_offsets_even_inside_a_word_or_across_sentences(toy_pipeline):
    mentions = [(0, 3), (0, 5), (0, 6), (10, 19)]
    result = toy_pipeline({"text": TEXT, "mentions": mentions}, singletons=True)
    assert sorted(span for cluster in spans_of(result) for span in cluster) == mentions


def test_a_query_gives_only_its_own_cluster(toy_pipeline):
    documents = [{"text": TEXT, "query": [25, 28]}, TEXT, {"text": TEXT, "query": [10, 14]}]
    assert [*map(phrases, toy_pipeline(documents))] == [PHRASES[:1], PHRASES, PHRASES[1:]]


def test_a_query_that_joins_nothing_is_a_singleton(toy_pipeline):
    document = {"text": "Marta met Ravi. She lost her key.", "query": [10, 14]}
    assert phrases(toy_pipeline(document)) == []
    assert phrases(toy_pipeline(document, singletons=True)) == [["Ravi"]]


def test_a_query_among_given_mentions_finds_only_those(toy_pipeline):
    assert phrases(toy_pipeline({"text": TEXT, "query": [25, 28], "mentions": [[0, 5], [10, 14]]})) == [
        ["Marta", "her"]
    ]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text(max_size=5) | st.sampled_from(["Marta ", "her ", "He’s ", ". ", "\ud83d", "[SEP]"])))
def test_any_text_gives_a_well_formed_result(toy_pipeline, parts):
    text = "".join(parts)
    assert_well_formed(toy_pipeline(text, singletons=True), text)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (None, "got NoneType"),
        (b"Hi", "got bytes; decode it first"),
        (7, "got int"),
        (["Hi"], "give words as"),
        ({"body": "Hi"}, r"its keys are \['body'\]"),
        ({"text": None}, '"text" is NoneType'),
        ({"text": "Hi", "mentions": [[0, 3]]}, r"\[0, 3\] is out of range"),
        ({"text": "Hi", "mentions": [[-1, 1]]}, "out of range"),
        ({"text": "Hi", "mentions": [0, 2]}, r"not \[start, end\]"),
        ({"text": "Hi you", "mentions": [[2, 3]]}, "is blank"),
        ({"text": "Hi", "query": [1, 3]}, r"\[1, 3\] is out of range"),
        ({"text": "Hi  you", "query": [2, 4]}, "is blank"),
        ({"text": "Hi", "query": "Hi"}, r"not \[start, end\]"),
        ({"text": "Hi", "speakers": ["A"]}, 'needs "sentences"'),
        ({"sentences": ["Hi"]}, "list of lists"),
        ({"sentences": [["Hi", ""]]}, "sentence 0 has '' for a word"),
        ({"sentences": [["Hi"]], "speakers": ["A", "B"]}, "2 speakers for 1 sentences"),
    ],
)
def test_a_bad_document_is_named_by_position_and_cause(toy_pipeline, document, cause):
    with pytest.raises(AnaphorError, match=f"^document 2: .*{cause}"):
        toy_pipeline([TEXT, TEXT, document], batch_size=1)


@pytest.mark.parametrize("document", [None, b"Hi", 7])
def test_a_bad_document_alone_is_refused_too(toy_pipeline, document):
    with pytest.raises(AnaphorError, match=r"^document 0: expected a str or a dict"):
        toy_pipeline(document)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scheme": "ace"}, "unknown scheme 'ace'; the valid ones are: custom"),
        (
            {"singleton": True},
            "did you mean 'singletons'.*the valid ones are: batch_size, .*resolve, runtime, scheme",
        ),
        ({"singletons": "no"}, "True or False"),
        ({"batch_size": 0}, "above 0"),
    ],
)
def test_a_bad_option_is_refused_even_without_documents(toy_pipeline, options, message):
    with pytest.raises(AnaphorError, match=message):
        toy_pipeline([], **options)
