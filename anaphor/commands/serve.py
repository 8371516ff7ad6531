"""`anaphor serve`: a model behind HTTP."""

import sys
from argparse import Namespace
from importlib.util import find_spec
from ipaddress import ip_address

from ..configuration.errors import AnaphorError
from ..pipelines.command_line import report
from ..serving.limits import Limits

_FIRST_TEXT = "Marta lost her key."


def serve(arguments: Namespace) -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise AnaphorError("serving needs the extra `serve`: pip install fastapi uvicorn")
    from ..serving.app import create_app
    from ..serving.server import listen, run_until_stopped, url_of

    limits = Limits(arguments.max_bytes, arguments.max_characters, arguments.max_documents, arguments.max_queue)
    with listen(arguments.host, arguments.port) as listener:
        # Only now, so that a port in use is told without a wait for the model.
        from ..pipelines.flows.documents import ClusterFlow
        from .starting import TASKS, chosen_model, start_pipeline

        arguments.model = chosen_model(arguments, TASKS[arguments.task or "entities"])
        pipeline = start_pipeline(arguments)
        if not isinstance(pipeline, ClusterFlow):
            raise AnaphorError(f"{arguments.model} finds relations, and such models are not served")
        given = {"min_score": arguments.min_score, "scheme": arguments.scheme}
        defaults = {name: value for name, value in given.items() if value is not None}
        pipeline(_FIRST_TEXT, language="en", **defaults)  # refuses a bad option now, and starts the runtime
        app = create_app(pipeline, limits, [arguments.host, *arguments.allow_host], defaults, arguments.batch_size)
        if not ip_address(listener.getsockname()[0]).is_loopback:
            report("warning", "other machines can use this server, which has no password and no encryption")
        print(f"serving at {url_of(listener)} (Ctrl+C stops it)", file=sys.stderr, flush=True)
        run_until_stopped(app, listener)
