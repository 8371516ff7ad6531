import pytest
from transformers import pipeline

import anaphor
from anaphor import AnaphorError


@pytest.fixture(scope="module")
def coref():
    return pipeline("coreference", model=anaphor.checkpoint("span-small-en"), device="cpu")


def said(result):
    names = {cluster["id"]: cluster["representative"] for cluster in result["clusters"]}
    return [(names.get(each["speaker"]), result["text"][each["start"] : each["end"]]) for each in result["speech"]]


def test_a_speaker_with_one_mention_is_kept_only_for_speech(coref):
    text = '"Go," said Mary. She saw "Jaws" later.\n\n"No," said the porter.'
    assert said(coref(text, speech=True)) == [("Mary", '"Go,"'), (None, '"Jaws"'), ("the porter", '"No,"')]
    plain = coref(text)
    assert "speech" not in plain
    assert [cluster["representative"] for cluster in plain["clusters"]] == ["Mary"]


def test_the_speakers_of_a_collection_have_ids_of_their_own(coref):
    results = coref(['"Go," said the porter.', '"No," said Mary.'], speech=True, cross_document=True)
    assert [said(result) for result in results] == [[("the porter", '"Go,"')], [("Mary", '"No,"')]]
    assert len({result["speech"][0]["speaker"] for result in results}) == 2


def test_given_speakers_name_their_clusters(coref):
    sentences = [["I", "lost", "my", "key", "."], ["I", "have", "it", ",", "Lena", "."]]
    result = coref({"sentences": sentences, "speakers": ["Lena Ortiz", "Tom"]}, speech=True)
    assert said(result) == [("Lena Ortiz", "I lost my key ."), ("Tom", "I have it , Lena .")]
    assert [mention["text"] for mention in result["clusters"][0]["mentions"]] == ["I", "my", "Lena"]


def test_messages_are_turns_whatever_they_hold(coref):
    messages = [
        {"role": "user", "name": "Ana", "content": "My **dog** is ill.\nBo: he is old"},
        {"role": "assistant", "content": None},
        {"role": "assistant", "content": [{"type": "text", "text": "Call your vet."}]},
    ]
    result = coref({"messages": messages}, speech=True)
    assert result["text"] == "Ana: My **dog** is ill.\nBo: he is old\nassistant: \nassistant: Call your vet."
    assert said(result) == [("Ana", messages[0]["content"]), ("assistant", "Call your vet.")]
    assert [mention["text"] for mention in result["clusters"][0]["mentions"]] == ["Ana", "My", "your"]


def test_the_names_of_turns_are_not_added_to_given_mentions(coref):
    result = coref({"text": "Ana: I left.\nBo: You did.", "mentions": [[5, 6], [17, 20]]})
    assert [[mention["text"] for mention in cluster["mentions"]] for cluster in result["clusters"]] == [["I", "You"]]


@pytest.mark.parametrize("messages", ["hi", ["hi"], [{"content": "hi"}], [{"role": "user", "content": 3}]])
def test_bad_messages_are_refused(coref, messages):
    with pytest.raises(AnaphorError, match=r"document 0: .*message"):
        coref({"messages": messages})
