"""Checks `--ray` and `--workers`, before Ray or a model is loaded."""

from argparse import Namespace
from importlib.util import find_spec

from ..configuration.errors import AnaphorError


def check_ray_options(arguments: Namespace) -> None:
    if arguments.ray is None:
        if arguments.workers is not None:
            raise AnaphorError("--workers needs --ray; on one machine, give --ray local")
        return
    if not arguments.ray or "://" in arguments.ray:
        raise AnaphorError("--ray takes local, auto or HOST:PORT; run the command on a node of the cluster")
    if not arguments.output:
        raise AnaphorError("--ray needs --output")
    if arguments.cross_document:
        raise AnaphorError("--cross-document links all documents at once, so --ray cannot share them out")
    if arguments.workers is not None and arguments.workers < 1:
        raise AnaphorError(f"--workers must be above 0, not {arguments.workers}")
    if arguments.device not in (None, "cpu", "cuda"):
        raise AnaphorError("with --ray, --device is cpu or cuda: Ray chooses each worker's GPU")
    if find_spec("ray") is None:
        raise AnaphorError("--ray needs Ray: pip install ray")
