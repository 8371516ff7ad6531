import random
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, count

import pytest

from anaphor import AnaphorError
from anaphor.jobs import pool
from anaphor.jobs.pool import DeadlyUnitError, Pool, WorkerLostError

pytestmark = pytest.mark.filterwarnings("ignore:a worker was lost")


class ThreadWorker:
    """Once lost, it fails all that it was given."""

    def __init__(self, work, start=lambda: None):
        self.work = work
        self.load = start
        self.thread = ThreadPoolExecutor(1)
        self.is_lost = False

    def start(self):
        return self.thread.submit(lose if self.is_lost else self.load)

    def run(self, unit):
        return self.thread.submit(self._run, unit)

    def stop(self):
        self.is_lost = True

    def _run(self, unit):
        if self.is_lost:
            lose()
        try:
            return self.work(unit)
        except WorkerLostError:
            self.is_lost = True
            raise


class Unplaced(ThreadWorker):
    """The cluster has no room for it."""

    def start(self):
        return Future()


def lose(*_):
    raise WorkerLostError("gone")


@pytest.mark.parametrize("size", [1, 2, 5])
def test_each_unit_comes_once_and_in_order_whoever_is_lost(size):
    deaths = [random.Random(unit).choice([0, 0, 0, 1, 2]) for unit in range(200)]
    losses = sum(deaths)
    hired = []

    def work(unit):
        deaths[unit] -= 1
        return lose() if deaths[unit] >= 0 else -unit

    def hire():
        hired.append(ThreadWorker(work))
        return hired[-1]

    assert list(Pool(hire, size).map(range(200))) == [-unit for unit in range(200)]
    assert len(hired) == size + losses


def test_the_job_does_not_wait_for_a_worker_that_has_no_room():
    workers = iter([ThreadWorker(lose), Unplaced(lose), ThreadWorker(str), Unplaced(lose)])
    assert list(Pool(lambda: next(workers), 3).map(range(50))) == list(map(str, range(50)))


def test_a_unit_is_not_blamed_for_idle_workers_that_went_with_their_node():
    node = [ThreadWorker(str) for _ in range(6)]
    workers = chain(node, iter(lambda: ThreadWorker(str), None))
    shared = Pool(lambda: next(workers), len(node))
    for seat in shared.seats:
        seat.starting.result()
        seat.worker.is_lost = True
    assert list(shared.map([1])) == ["1"]


def test_a_slow_unit_bounds_what_is_read(monkeypatch):
    read = count()
    first = Future()
    real_wait = pool.wait

    def wait(futures, *arguments):
        if len(futures) == 1 and not first.done():  # the other worker has run out of units
            first.set_result(next(read))
        return real_wait(futures, *arguments)

    monkeypatch.setattr(pool, "wait", wait)
    results = Pool(lambda: ThreadWorker(lambda unit: unit or first.result(timeout=60)), 2).map(read)
    assert next(results) == 16


@pytest.mark.parametrize(
    ("error", "raised", "tries"), [(WorkerLostError, DeadlyUnitError, 3), (AnaphorError, AnaphorError, 1)]
)
def test_a_unit_that_always_fails_stops_the_job_in_its_turn(error, raised, tries):
    tried = []

    def work(unit):
        tried.append(unit)
        if unit == 7:
            raise error
        return unit

    results = []
    with pytest.raises(raised):
        results.extend(Pool(lambda: ThreadWorker(work), 3).map(range(50)))
    assert (results, tried.count(7)) == (list(range(7)), tries)


def test_workers_that_cannot_start_stop_the_job():
    with pytest.raises(AnaphorError, match="3 workers in a row were lost while they started: gone"):
        list(Pool(lambda: ThreadWorker(str, start=lose), 2).map([1]))


@pytest.mark.filterwarnings("error:still waiting")
def test_a_cluster_without_room_is_told_of(monkeypatch):
    monkeypatch.setattr(pool, "_SECONDS_TO_WARN", 0)
    with pytest.raises(UserWarning, match="is there room"):
        list(Pool(lambda: Unplaced(str), 1).map([1]))
