"""The model is held up on a first request, so that the others' order in the queue is known."""

import pytest

from tests import toy
from tests.results import phrases
from tests.serving import answer_on, wait_until


@pytest.fixture
def busy(serve, watched):
    firsts = []

    def start(**settings):
        client = serve(**settings)
        watched.open.clear()
        firsts.append(client.enqueue("first"))
        wait_until(lambda: watched.batches)
        watched.batches.clear()
        return client

    yield start
    for connection in firsts:
        connection.close()


def answers_to(watched, connections):
    watched.open.set()
    return list(map(answer_on, connections))


def test_waiting_requests_share_a_batch_and_get_their_own_results(busy, watched, toy_pipeline):
    client = busy()
    texts = [toy.story(seed)["text"] for seed in range(8)]
    answers = answers_to(watched, [client.enqueue(text) for text in texts])
    assert watched.batches == [texts]
    assert [result for _, result in answers] == toy_pipeline(texts)
    assert all(phrases(result) for _, result in answers)


def test_a_long_request_and_other_options_take_turns(busy, watched):
    client = busy(batch_size=2)
    waiting = [
        client.enqueue(list("abcde")),
        client.enqueue("R", resolve=True),
        client.enqueue("x"),
        client.enqueue("S", resolve=True),
    ]
    answers = answers_to(watched, waiting)
    assert list(map("".join, watched.batches)) == ["ab", "RS", "xc", "de"]
    assert [result["text"] for result in answers[0][1]] == list("abcde")
    assert ["resolved_text" in result for _, result in answers[1:]] == [True, False, True]


def test_a_short_text_does_not_wait_for_a_later_long_one(busy, watched, monkeypatch):
    monkeypatch.setattr("anaphor.serving.batcher._CHARACTERS_PER_TURN", 3)
    client = busy()
    answers_to(watched, [client.enqueue(text) for text in ["a", "long", "b"]])
    assert watched.batches == [["a", "b"], ["long"]]


def test_collections_are_kept_apart(busy, watched, monkeypatch):
    monkeypatch.setattr("anaphor.pipelines.event_models.EventModels.get", lambda *_, **__: None)
    client = busy(batch_size=3)
    answers = answers_to(watched, [client.enqueue(list(texts), cross_document=True) for texts in ["ab", "cdef"]])
    assert list(map("".join, watched.batches)) == ["ab", "cdef"]
    assert [status for status, _ in answers] == [200, 200]


@pytest.mark.parametrize(("bad", "status", "runs"), [({"text": 1}, 422, 1), ("poison", 500, 4)])
def test_a_bad_request_fails_alone(busy, watched, toy_pipeline, bad, status, runs):
    client = busy()
    before, failed, after = answers_to(watched, [client.enqueue(each) for each in [toy.TEXTS[0], bad, toy.TEXTS[1]]])
    assert failed[0] == status and len(watched.batches) == runs
    assert list(map(phrases, [before[1], after[1]])) == list(map(phrases, toy_pipeline(toy.TEXTS)))


def test_a_full_queue_refuses_until_a_client_leaves(busy, watched, capfd):
    client = busy(max_queue=2)
    leaving = client.enqueue("gone")
    refused = client.send({"inputs": "refused"})
    response = refused.getresponse()
    assert (response.status, response.headers["Retry-After"]) == (503, "1")
    refused.close()
    leaving.close()
    wait_until(lambda: client.queued() == 1)
    answers_to(watched, [client.enqueue("next")])
    assert watched.batches == [["next"]] and client.queued() == 0
    assert capfd.readouterr().err == ""
