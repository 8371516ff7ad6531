"""`predict --ray`, with workers in this process in the place of Ray's. `benchmarks/lost_node.py` tries Ray itself."""

import pickle
import sys
from concurrent.futures import Future
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from anaphor import AnaphorError, __version__
from anaphor.jobs import ray_options, resuming
from anaphor.jobs.pool import Pool, WorkerLostError
from anaphor.jobs.units import Assignment, Predictor, pooled_results
from tests import toy
from tests.results import records

ROWS = [{"id": seed, "text": toy.story(seed)["text"]} for seed in range(20)]
GERMAN = "Marta lief mit Ravi hin und her, und dann ist sie gegangen."


class PickledWorker:
    def __init__(self, assignment, cluster):
        self.assignment = assignment
        self.cluster = cluster
        self.predictor = Predictor()

    def start(self):
        self.cluster.starts += not self.predictor.is_started
        return self._call(self.predictor.start, self.assignment)

    def run(self, unit):
        if any(request.document.id == self.cluster.deadly_id for request in unit):
            future = Future()
            future.set_exception(WorkerLostError("gone"))
            return future
        return self._call(self.predictor.run, unit)

    def stop(self):
        pass

    def _call(self, method, argument):
        future = Future()
        future.set_result(pickle.loads(pickle.dumps(method(pickle.loads(pickle.dumps(argument))))))
        return future


@pytest.fixture
def cluster(monkeypatch):
    state = SimpleNamespace(starts=0, deadly_id=None)

    def on_cluster(arguments, assignment, batch_size):
        pool = Pool(lambda: PickledWorker(assignment, state), arguments.workers or 1)
        return nullcontext(partial(pooled_results, pool, batch_size))

    monkeypatch.setitem(sys.modules, "anaphor.jobs.cluster", SimpleNamespace(on_cluster=on_cluster))
    monkeypatch.setattr(ray_options, "find_spec", lambda name: name)
    return state


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_the_output_and_the_messages_are_those_without_ray(run, cluster, suffix):
    Path("in").mkdir()
    toy.write_records(Path("in/a.jsonl"), [*ROWS[:9], {"body": "a"}, {"id": -1, "text": GERMAN, "tags": ["x"]}])
    pq.write_table(pa.Table.from_pylist(ROWS[9:]), "in/b.parquet")
    command = ["in", "--resolve", "--batch-size", 3, "--output"]
    status, _, errors = run(*command, f"alone.{suffix}")
    assert status == 1 and "in/a.jsonl:10: " in errors and 'the language "de"' in errors
    assert run(*command, f"shared.{suffix}", "--ray", "auto", "--workers", 2) == (status, "", errors)
    assert Path(f"shared.{suffix}").read_bytes() == Path(f"alone.{suffix}").read_bytes()
    assert cluster.starts == 2


def test_a_batch_that_takes_workers_down_is_named_and_the_job_goes_on_without_ray(run, cluster, monkeypatch):
    monkeypatch.setattr(resuming, "_SECONDS_BETWEEN_MARKS", 0)
    toy.write_records(Path("a.jsonl"), ROWS)
    cluster.deadly_id = "9"
    status, _, errors = run("a.jsonl", "--output", "out.jsonl", "--ray", "auto", "--workers", 1, "--batch-size", 4)
    assert status == 1 and "error: a.jsonl:9: 3 workers were lost" in errors and not Path("out.jsonl").exists()
    assert run("a.jsonl", "--output", "out.jsonl") == (0, "", "resuming after document 8\n")
    assert [row["id"] for row in records(Path("out.jsonl").read_text(encoding="utf-8"))] == list(range(20))


@pytest.mark.parametrize(("version", "cause"), [("0.0.1", "a worker has anaphor"), (__version__, "another model")])
def test_a_worker_that_would_give_other_results_is_refused(toy_pipeline, version, cause):
    with pytest.raises(AnaphorError, match=cause):
        Predictor().start(Assignment(lambda: toy_pipeline, {}, version, "another digest"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--workers 2", "--workers needs --ray"),
        ("--ray local", "--ray needs --output"),
        ("--ray ray://127.0.0.1:10001 --output a", "run the command on a node"),
        ("--ray local --output a --cross-document", "cannot share them out"),
        ("--ray local --output a --workers 0", "above 0"),
        ("--ray local --output a --device cuda:1", "cpu or cuda"),
        ("--ray local --output a", "pip install ray"),
    ],
)
def test_options_that_cannot_work_are_refused(run, monkeypatch, options, cause):
    monkeypatch.setattr(ray_options, "find_spec", lambda name: None)
    status, _, errors = run("--text", "Marta", *options.split())
    assert status == 1 and cause in errors and not list(Path().iterdir())
