"""Shares units of work among workers that may be lost at any time, and gives each unit's result once, in order.

Workers only compute. So a unit can be done again without harm, and only the first result to come back counts.
"""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from itertools import islice
from typing import Generic, Protocol, TypeVar

from ..configuration.errors import AnaphorError

Unit = TypeVar("Unit", contravariant=True)
Result = TypeVar("Result")

MAX_LOSSES = 3  # over one unit, or in a row while starting: then it is no accident
_UNITS_PER_WORKER = 2  # the second is at hand when the first is done
_UNITS_HELD_PER_WORKER = 8  # read and not yet given back; it bounds memory, however slow one unit is
_SECONDS_TO_WARN = 120


class WorkerLostError(Exception):
    """Of a worker's future, if its process or its machine is gone."""


class DeadlyUnitError(Exception):
    """The next unit has taken down every worker that tried it."""


class Worker(Protocol[Unit, Result]):
    def start(self) -> Future[None]:
        """Done when the worker is ready. Asked again, it only shows that it is still there."""

    def run(self, unit: Unit) -> Future[Result]:
        """Units are done one at a time, in the order in which they were given."""

    def stop(self) -> None: ...


@dataclass
class _Task(Generic[Unit, Result]):
    unit: Unit
    result: Future[Result] | None = None  # None while no worker has it
    is_done: bool = False
    losses: int = 0


@dataclass
class _Seat(Generic[Unit, Result]):
    """The place of one worker, and of those that take over from it."""

    worker: Worker[Unit, Result]
    starting: Future[None] | None  # None once it is ready
    failed_starts: int = 0
    tasks: deque[tuple[_Task[Unit, Result], Future[Result]]] = field(default_factory=deque)

    @property
    def awaited(self) -> Future | None:
        return self.tasks[0][1] if self.tasks else self.starting


class Pool(Generic[Unit, Result]):
    def __init__(self, hire: Callable[[], Worker[Unit, Result]], size: int) -> None:
        self.hire = hire
        self.seats = [self._new_seat() for _ in range(size)]

    def map(self, units: Iterable[Unit]) -> Iterator[Result]:
        """A unit's error is raised in its turn, after all earlier results."""
        remaining = iter(units)
        held: deque[_Task[Unit, Result]] = deque()
        while True:
            room = _UNITS_HELD_PER_WORKER * len(self.seats) - len(held)
            held.extend(map(_Task, islice(remaining, room)))
            if not held:
                return
            self.seats = [self._checked(seat) for seat in self.seats]
            self._hand_out(held)
            first = held[0]
            if first.losses == MAX_LOSSES:
                raise DeadlyUnitError
            if first.is_done and first.result:
                held.popleft()
                yield first.result.result()
            else:
                self._wait()

    def _new_seat(self, failed_starts: int = 0) -> _Seat[Unit, Result]:
        worker = self.hire()
        return _Seat(worker, worker.start(), failed_starts)

    def _checked(self, seat: _Seat[Unit, Result]) -> _Seat[Unit, Result]:
        """Takes what its worker has finished. Gives a new seat if that worker is lost."""
        while (future := seat.awaited) and future.done():
            if isinstance(error := future.exception(), WorkerLostError):
                return self._replaced(seat, error)
            if seat.starting:
                future.result()  # raises what kept the worker from starting
                seat.starting = None
            else:
                task, _ = seat.tasks.popleft()
                task.is_done = True
        return seat

    def _replaced(self, seat: _Seat[Unit, Result], error: WorkerLostError) -> _Seat[Unit, Result]:
        seat.worker.stop()  # one that is only cut off would keep its share of the machine
        if seat.starting:
            if seat.failed_starts + 1 == MAX_LOSSES:
                raise AnaphorError(f"{MAX_LOSSES} workers in a row were lost while they started: {error}")
            return self._new_seat(seat.failed_starts + 1)
        warnings.warn(f"a worker was lost, and its documents go to another: {error}", stacklevel=1)
        running, _ = seat.tasks[0]
        running.losses += 1  # those behind it are not to blame
        for task, _ in seat.tasks:
            task.result = None
        # Idle workers may be gone with it, and a unit that went from one to the next would take the blame.
        for other in self.seats:
            if other.awaited is None:
                other.starting = other.worker.start()
        return self._new_seat()

    def _hand_out(self, held: Iterable[_Task[Unit, Result]]) -> None:
        """Only to workers that are ready: the cluster may have no room for one that takes over."""
        waiting = (task for task in held if task.result is None and task.losses < MAX_LOSSES)
        ready = [seat for seat in self.seats if not seat.starting]
        free = [seat for taken in range(_UNITS_PER_WORKER) for seat in ready if len(seat.tasks) <= taken]
        for seat, task in zip(free, waiting, strict=False):
            task.result = seat.worker.run(task.unit)
            seat.tasks.append((task, task.result))

    def _wait(self) -> None:
        awaited = [future for seat in self.seats if (future := seat.awaited)]
        done, _ = wait(awaited, _SECONDS_TO_WARN, FIRST_COMPLETED)
        if not done and all(seat.starting for seat in self.seats):
            warnings.warn("still waiting for a worker to start; is there room on the cluster?", stacklevel=1)
