"""A server in a thread, a client of it, and a pipeline whose batches a test can see and hold up."""

import json
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Event, Thread

from anaphor.serving.app import create_app
from anaphor.serving.limits import Limits
from anaphor.serving.server import listen, server_for, url_of

JSON = {"Content-Type": "application/json"}
PATIENCE = 60  # seconds, after which a test that would hang fails


class Watched:
    def __init__(self, pipeline):
        self.pipeline = pipeline
        self.batches = []
        self.open = Event()
        self.open.set()

    def __getattr__(self, name):
        return getattr(self.pipeline, name)

    def __call__(self, requests, **options):
        texts = [request.document.text for request in requests]
        self.batches.append(texts)
        assert self.open.wait(PATIENCE)
        for text in texts:
            if "poison" in text:
                raise KeyError(text)
        return self.pipeline(requests, **options)


@contextmanager
def running(pipeline, host_names=(), defaults=None, batch_size=None, **limits):
    """Gives its URL."""
    app = create_app(pipeline, Limits(**limits), host_names, defaults, batch_size)
    with listen("127.0.0.1", 0) as listener, in_a_thread(app, listener) as url:
        yield url


@contextmanager
def in_a_thread(app, listener):
    server = server_for(app)
    url = url_of(listener)
    thread = Thread(target=server.run, args=[[listener]])
    thread.start()
    try:
        yield url
    finally:
        server.should_exit = True
        thread.join()


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def answer_on(connection):
    with closing(connection):
        response = connection.getresponse()
        return response.status, json.loads(response.read())


class Client:
    def __init__(self, url):
        self.url = url

    def connect(self):
        return HTTPConnection(self.url.removeprefix("http://"), timeout=PATIENCE)

    def send(self, body, headers=JSON, path="/predict", method="POST"):
        """Gives the connection, on which the answer will come."""
        connection = self.connect()
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
        return connection

    def get(self, path, **headers):
        return answer_on(self.send(None, headers, path, "GET"))

    def predict(self, inputs, **parameters):
        return answer_on(self.send({"inputs": inputs, "parameters": parameters}))

    def queued(self):
        return self.get("/health")[1]["queued"]

    def enqueue(self, inputs, **parameters):
        """For a server whose model is held up. Returns once the request has its place."""
        before = self.queued()
        connection = self.send({"inputs": inputs, "parameters": parameters})
        wait_until(lambda: self.queued() > before)
        return connection
