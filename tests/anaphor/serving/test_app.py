import json

import pytest
from transformers import pipeline

from anaphor import CoreferencePipeline, EventCoreferencePipeline
from anaphor.serving import schema
from tests import toy
from tests.serving import JSON, answer_on

TEXT = toy.TEXTS[0]


def assert_stated(result):
    """The schema has all of the result's fields, with their types."""
    assert schema.Result.model_validate_json(json.dumps(result), strict=True).model_dump(exclude_unset=True) == result


def test_the_answers_are_the_pipeline_s(serve, toy_pipeline):
    client = serve()
    for inputs, options in [
        (TEXT, {}),
        (toy.TEXTS, {"resolve": True, "min_score": 0, "singletons": True, "language": "en-GB"}),
        ([{"text": TEXT, "mentions": [[0, 5], [16, 19]]}, {"id": 7, "text": TEXT, "query": [0, 5]}, ""], {}),
        ({"sentences": [["Marta", "left", "."], ["She", "ran", "."]], "speakers": ["Omar", None]}, {"speech": True}),
        ({"messages": [{"role": "user", "content": TEXT}]}, {"names": {"Marta Lind": ["Marta"]}}),
        ([TEXT, {"text": TEXT, "chunks": [[0, 33], [16, 33]]}], {"chunks": "sentences"}),
        ([], {}),
    ]:
        status, answer = client.predict(inputs, **options)
        assert (status, answer) == (200, toy_pipeline(inputs, **options))
        for result in answer if isinstance(answer, list) else [answer]:
            assert_stated(result)
    assert client.predict("Marta \ud83d left.", resolve=None) == (200, toy_pipeline("Marta \ud83d left."))
    assert answer_on(client.send(json.dumps({"inputs": TEXT}).encode("utf-8-sig"))) == (200, toy_pipeline(TEXT))


def test_a_request_overrides_the_server_s_defaults(serve):
    client = serve(defaults={"resolve": True})
    assert "resolved_text" in client.predict(TEXT)[1]
    assert "resolved_text" not in client.predict(TEXT, resolve=False)[1]


def test_events_in_a_collection(serve, toy_events):
    events = pipeline("event-coreference", model=str(toy_events), device="cpu")
    texts = toy.REPORTS
    client = serve(events, batch_size=1)
    status, results = client.predict(texts, cross_document=True, singletons=True)
    assert (status, results) == (200, events(texts, cross_document=True, singletons=True))
    assert results[0]["clusters"]
    assert_stated(results[0])
    assert "cannot set 'resolve'" in client.predict(texts, resolve=True)[1]["error"]


def test_the_schema_has_the_options_that_a_handler_takes(serve):
    stated = serve().get("/openapi.json")[1]["components"]["schemas"]
    assert sorted(stated["EntityParameters"]["properties"]) == CoreferencePipeline.request_options
    assert sorted(schema.EventParameters.model_fields) == EventCoreferencePipeline.request_options
    assert {"chunks", "messages"} <= stated["Document"]["properties"].keys()
    # A new option must be sorted into one kind or the other.
    kept_back = set(CoreferencePipeline.own_options) - set(CoreferencePipeline.request_options)
    assert kept_back == {"cross_document_model", "runtime"}


def test_a_request_names_no_model_runtime_or_device(serve, watched):
    client = serve()
    for name in "model", "cross_document_model", "runtime", "device", "batch_size", "max_characters":
        status, answer = client.predict(TEXT, **{name: "torch"})
        assert status == 422 and f"cannot set {name!r}" in answer["error"]
    assert client.predict(TEXT, names="names.json")[0] == 422
    assert watched.batches == []


def test_a_mistake_gets_one_line(serve):
    client = serve(batch_size=2)
    for body, expected, cause in [
        (b'{"inputs": ', 422, "not JSON"),
        (b"", 422, "a request is"),
        (b"[1]", 422, "a request is"),
        ('{"inputs": "café"}'.encode("latin-1"), 400, "body"),
        (b"[" * 100_000, 400, "body"),
        ({"text": TEXT}, 422, "a request is"),
        ({"inputs": TEXT, "resolve": True}, 422, "a request is"),
        ({"inputs": TEXT, "parameters": {"resolve": "yes"}}, 422, "parameters.resolve: "),
        ({"inputs": TEXT, "parameters": {"scheme": "mine"}}, 422, "unknown scheme 'mine'"),
        ({"inputs": None}, 422, "document 0: expected a str or a dict"),
        ({"inputs": ["a", "b", "c", {"text": "d", "mentions": [[0, 9]]}]}, 422, "document 3: mention [0, 9] is out"),
    ]:
        status, answer = answer_on(client.send(body))
        assert status == expected and cause in answer["error"]
    assert client.get("/nothing") == (404, {"error": "Not Found"})


def test_the_limits_on_documents(serve, watched):
    client = serve(max_characters=20, max_documents=3)
    for inputs, options, cause in [
        (["a"] * 4, {}, "3 documents"),
        (["a" * 11, {"text": "a" * 10}], {}, "20 characters"),
        ({"sentences": [["word"] * 6]}, {}, "20 characters"),
        ({"messages": [{"role": "user", "content": "a" * 20}]}, {}, "20 characters"),
        ("a", {"names": {"Ana": ["A" * 20]}}, "20 characters"),
        ({"text": "a" * 20, "chunks": [[0, 20], {"start": 0, "end": 20}] * 6}, {}, "200 characters in chunks"),
    ]:
        status, answer = client.predict(inputs, **options)
        assert status == 413 and f"over {cause}" in answer["error"]
    assert watched.batches == []
    assert client.predict(["a" * 10, "b" * 10, ""])[0] == 200
    assert client.get("/health")[1]["limits"]["max_characters"] == 20


@pytest.mark.parametrize(
    ("header", "start"),
    [(("Content-Length", "101"), b""), (("Transfer-Encoding", "chunked"), b"65\r\n" + b" " * 101 + b"\r\n")],
)
def test_a_large_body_is_refused_before_it_ends(serve, header, start):
    connection = serve(max_bytes=100).connect()
    connection.putrequest("POST", "/predict")
    for name, value in [*JSON.items(), header]:
        connection.putheader(name, value)
    connection.endheaders(start)
    status, answer = answer_on(connection)
    assert status == 413 and "100 bytes" in answer["error"]


def test_a_client_that_reads_only_after_sending_gets_the_refusal(serve):
    assert answer_on(serve().send(b" " * 20_000_000))[0] == 413


def test_a_stalled_body_is_given_up(serve, monkeypatch):
    monkeypatch.setattr("anaphor.serving.guard._SECONDS_FOR_BODY", 0.01)
    assert answer_on(serve().send(b"{", JSON | {"Content-Length": "9"}))[0] == 408


def test_only_its_own_names_and_origin_may_ask(serve):
    client = serve(host_names=["Coref.test"])
    for headers, expected in [
        ({"Origin": client.url}, 200),
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1"}, 200),
        ({"Host": "coref.test", "Origin": "https://coref.test"}, 200),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.test", "Origin": "http://other.test"}, 403),
        ({"Host": "127.0.0.1.other.test"}, 403),
        ({"Content-Type": "text/plain"}, 415),
    ]:
        assert answer_on(client.send({"inputs": ""}, JSON | headers))[0] == expected, headers


def test_no_text_is_logged(serve, monkeypatch, capfd, caplog):
    client = serve()
    assert client.predict("secret poison") == (500, {"error": "the server failed with KeyError"})
    assert client.predict({"secret": 1})[0] == 422
    assert client.get("/secret?secret")[0] == 404
    monkeypatch.setattr("anaphor.serving.app.show", lambda results, _: int(results[0]["text"]))
    assert answer_on(client.send({"inputs": "secret"}, path="/picture"))[0] == 500
    logged = "".join(capfd.readouterr()) + caplog.text
    assert "KeyError at" in logged and "ValueError at" in logged and "secret" not in logged
