from contextlib import ExitStack

import pytest

from tests.serving import Client, Watched, running


@pytest.fixture
def watched(toy_pipeline):
    return Watched(toy_pipeline)


@pytest.fixture
def serve(watched):
    """Starts a real server on loopback, with these limits, and gives a client of it."""
    with ExitStack() as stack:

        def start(pipeline=watched, **settings):
            return Client(stack.enter_context(running(pipeline, **settings)))

        yield start
        watched.open.set()
