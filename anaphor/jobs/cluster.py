"""Runs a job's model on a Ray cluster. Reading and writing stay here, so the nodes need not see the files."""

import logging
import os
import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any
from unittest.mock import patch

import ray
import torch
from ray.exceptions import RayError, RayTaskError

from ..configuration.errors import AnaphorError, first_line
from ..pipelines.text.requests import Request
from .pool import Pool, WorkerLostError
from .units import Assignment, Outcome, Predictor, Resolve, pooled_results

# Ray's processes inherit these. Without the second, Ray swaps 127.0.0.1 for the address of its route to the internet.
_PRIVATE_ENVIRONMENT = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
_QUIET: dict[str, Any] = {"log_to_driver": False, "logging_level": logging.ERROR}


@contextmanager
def on_cluster(arguments: Namespace, assignment: Assignment, batch_size: int) -> Iterator[Resolve]:
    """The workers end with the block, or with this process."""
    connection = _started() if arguments.ray == "local" else _joined(arguments.ray)
    with redirect_stdout(sys.stderr), connection:  # Ray prints the cluster's troubles
        resources = ray.cluster_resources()
        on_gpus = arguments.device == "cuda" or (arguments.device is None and "GPU" in resources)
        size = arguments.workers or max(1, int(resources.get("GPU" if on_gpus else "CPU", 0)))
        actor_class = ray.remote(num_cpus=1, num_gpus=int(on_gpus))(_OneThreadPredictor)
        pool = Pool(lambda: _Actor(actor_class.remote(), assignment), size)
        yield partial(pooled_results, pool, batch_size)


@contextmanager
def loopback_only() -> Iterator[None]:
    """A cluster that is started in this block listens on the loopback address, and contacts no other."""
    with (
        patch.dict(os.environ, _PRIVATE_ENVIRONMENT),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),  # it was read when Ray was imported
        # Even with the dashboard and statistics off, this server would ask three clouds' metadata services where it is.
        patch("ray._private.node.Node.start_api_server"),
    ):
        yield


@contextmanager
def _started() -> Iterator[None]:
    with loopback_only(), ray.init("local", include_dashboard=False, _node_ip_address="127.0.0.1", **_QUIET):
        yield


@contextmanager
def _joined(address: str) -> Iterator[None]:
    try:
        context = ray.init(address, **_QUIET)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise AnaphorError(f"--ray {address}: cannot join the cluster: {first_line(error)}") from None
    with context:
        yield


class _OneThreadPredictor(Predictor):
    def __init__(self) -> None:
        torch.set_num_threads(1)  # it has one CPU, whatever the node's OMP_NUM_THREADS says


class _Actor:
    """One of Ray's actors, as a pool's worker. Ray's own retries would wait for ever for a node that is gone."""

    def __init__(self, handle: Any, assignment: Assignment) -> None:
        self.handle = handle
        self.assignment = assignment

    def start(self) -> Future[None]:
        return _future_of(self.handle.start.remote(self.assignment))

    def run(self, unit: list[Request]) -> Future[Outcome]:
        return _future_of(self.handle.run.remote(unit))

    def stop(self) -> None:
        ray.kill(self.handle)


def _future_of(reference: ray.ObjectRef) -> Future:
    """With our errors in the place of Ray's."""
    ours: Future = Future()

    def settle(theirs: Future) -> None:
        if error := theirs.exception():
            ours.set_exception(_our_error(error))
        else:
            ours.set_result(theirs.result())

    reference.future().add_done_callback(settle)
    return ours


def _our_error(error: BaseException) -> BaseException:
    if isinstance(error, RayTaskError):  # raised by our own code, whose traceback Ray puts in the message
        return error.cause if isinstance(error.cause, AnaphorError) else error
    return WorkerLostError(first_line(error)) if isinstance(error, RayError) else error
