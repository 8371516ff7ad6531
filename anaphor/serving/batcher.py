"""The queue of requests, and the one thread that runs the model on batches of them."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import TYPE_CHECKING, Any, NamedTuple

from ..configuration.errors import AnaphorError
from ..pipelines.text.requests import Request
from .errors import Refusal, unforeseen
from .limits import characters_in

if TYPE_CHECKING:
    from ..pipelines.flows.documents import ClusterFlow

# Enough for a batch of short texts. More would gain no speed, and keep the next request waiting.
_CHARACTERS_PER_TURN = 20_000

# An error is handed over as a value: asyncio would log one that no one is left to catch, with its message.
Outcome = list[dict[str, Any]] | Refusal


@dataclass(eq=False)
class _Job:
    documents: list[Any]
    options: dict[str, Any]
    kind: str  # jobs of one kind can share a batch
    outcome: asyncio.Future[Outcome]
    results: list[dict[str, Any]] = field(default_factory=list)


class _Share(NamedTuple):
    """The documents that one job has in a batch."""

    job: _Job
    positions: range


class Batcher:
    """Requests take turns, the longest waiting first, and others with the same options fill up its batch.

    One that a batch does not finish goes to the back. No batch waits to fill: the next forms while this one runs.
    """

    def __init__(self, pipeline: "ClusterFlow", batch_size: int, max_queue: int) -> None:
        self.pipeline = pipeline
        self.batch_size = batch_size
        self.max_queue = max_queue
        self._jobs: list[_Job] = []  # only the event loop touches it
        self._turns: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "anaphor-model")

    @property
    def queued(self) -> int:
        return len(self._jobs)

    def submit(self, documents: list[Any], options: dict[str, Any]) -> asyncio.Future[Outcome]:
        """Cancelling the future takes the request out of the queue."""
        if self.queued >= self.max_queue:
            message = f"the queue is full, with {self.max_queue:,} requests (--max-queue); try again"
            raise Refusal(HTTPStatus.SERVICE_UNAVAILABLE, message)
        job = _Job(documents, options, json.dumps(options), asyncio.get_running_loop().create_future())
        self._jobs.append(job)
        job.outcome.add_done_callback(lambda _: self._jobs.remove(job))
        if self._turns is None or self._turns.done():
            self._turns = asyncio.create_task(self._take_turns())
        return job.outcome

    async def _take_turns(self) -> None:
        while batch := self._next_batch():
            try:
                outcomes = await asyncio.wrap_future(self._thread.submit(self._run, batch))
            except asyncio.CancelledError:  # the server stops, and a batch would fail in a Python that is exiting
                await asyncio.to_thread(self._thread.shutdown)
                raise
            for (job, _), outcome in zip(batch, outcomes, strict=True):
                if not job.outcome.done():
                    self._record(job, outcome)

    def _next_batch(self) -> list[_Share]:
        waiting = [job for job in self._jobs if not job.outcome.done()]
        if waiting and waiting[0].options.get("cross_document"):  # a collection is read whole, and alone
            return [_Share(waiting[0], range(len(waiting[0].documents)))]
        batch = []
        documents = 0
        characters = 0
        for job in (job for job in waiting if job.kind == waiting[0].kind):
            start = end = len(job.results)
            while end < len(job.documents) and documents < self.batch_size:
                length = characters_in(job.documents[end])
                if documents and characters + length > _CHARACTERS_PER_TURN:
                    break
                documents += 1
                characters += length
                end += 1
            if end > start or not job.documents:
                batch.append(_Share(job, range(start, end)))
        return batch

    def _record(self, job: _Job, outcome: Outcome) -> None:
        if isinstance(outcome, Refusal):
            job.outcome.set_result(outcome)
            return
        job.results += outcome
        if len(job.results) == len(job.documents):
            job.outcome.set_result(job.results)
        else:
            self._jobs.remove(job)
            self._jobs.append(job)

    def _run(self, batch: list[_Share]) -> list[Outcome]:
        """In the model's thread. Bad documents are found first, so that they cost the others no second run."""
        parsed = list(map(self._parse, batch))
        good = [each for each in parsed if not isinstance(each, Refusal)]
        outcomes = iter(self._predict(good, batch[0].job.options))
        return [each if isinstance(each, Refusal) else next(outcomes) for each in parsed]

    def _parse(self, share: _Share) -> list[Request] | Refusal:
        try:
            return [self.pipeline.preprocess(share.job.documents[position], position) for position in share.positions]
        except Exception as error:
            return _refusal_for(error)

    def _predict(self, shares: list[list[Request]], options: dict[str, Any]) -> list[Outcome]:
        try:
            results = iter(self.pipeline([request for share in shares for request in share], **options))
        except BaseException as error:  # a panic in a tokenizer is no `Exception`
            if len(shares) == 1:
                return [_refusal_for(error)]
            return [outcome for share in shares for outcome in self._predict([share], options)]  # whose was it?
        return [[next(results) for _ in share] for share in shares]


def _refusal_for(error: BaseException) -> Refusal:
    if isinstance(error, AnaphorError):
        return Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, str(error))
    return unforeseen(error)
