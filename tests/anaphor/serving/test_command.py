import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from anaphor.cli import main
from anaphor.serving import app, server
from tests import toy
from tests.serving import Client, answer_on, wait_until


def is_listening(client):
    try:
        client.get("/health")
    except ConnectionError:
        return False
    return True


@pytest.mark.parametrize(("stop", "seconds", "expected"), [(signal.SIGINT, 60, 200), (signal.SIGTERM, 0.01, 503)])
def test_a_signal_lets_requests_finish_for_a_while(stop, seconds, expected, watched, toy_model, monkeypatch, capfd):
    urls = []
    url_of = server.url_of
    create_app = app.create_app
    monkeypatch.setattr(server, "_SECONDS_TO_FINISH", seconds)
    monkeypatch.setattr(server, "url_of", lambda listener: urls.append(url_of(listener)) or urls[0])
    monkeypatch.setattr(app, "create_app", lambda _, *settings: create_app(watched, *settings))

    def ask_and_stop():
        wait_until(lambda: urls)
        client = Client(urls[0])
        watched.open.clear()
        try:
            waiting = client.enqueue(toy.TEXTS[0])
        finally:
            signal.raise_signal(stop)
        wait_until(lambda: not is_listening(client))
        if expected == 200:
            watched.open.set()
        status, _ = answer_on(waiting)
        watched.open.set()
        return status

    with ThreadPoolExecutor() as pool:
        status = pool.submit(ask_and_stop)
        assert main(["serve", "--model", str(toy_model), "--runtime", "torch", "--port", "0"]) == 0
    assert status.result() == expected
    logged = capfd.readouterr().err
    assert re.search(r"^serving at http://127\.0\.0\.1:\d+ ", logged, re.MULTILINE) and "Traceback" not in logged


def test_a_port_in_use_is_one_line(capfd):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["serve", "--port", str(port)]) == 1
    (line,) = capfd.readouterr().err.splitlines()
    assert f"port {port}: Address already in use; choose another --port" in line


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--max-queue=0", "--max-queue must be"), ("--port=70000", "--port must be"), ("--scheme=mine", "unknown scheme")],
)
def test_a_bad_option_is_one_line(option, cause, toy_model, capfd):
    assert main(["serve", "--model", str(toy_model), "--runtime", "torch", "--port", "0", option]) == 1
    assert cause in capfd.readouterr().err.splitlines()[-1]


def test_the_missing_extra_is_named(monkeypatch, capfd):
    monkeypatch.setattr("anaphor.commands.serve.find_spec", lambda name: None)
    assert main(["serve"]) == 1
    assert "pip install fastapi uvicorn" in capfd.readouterr().err
