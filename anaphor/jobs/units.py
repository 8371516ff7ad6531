"""A job's documents as units for workers: what a worker does with one, and how the results come back."""

import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from .. import __version__
from ..configuration.errors import AnaphorError
from ..pipelines.batching import batches
from ..pipelines.flows.documents import DocumentFlow
from ..pipelines.languages.table import language_named
from ..pipelines.text.requests import Request
from .inputs import Item
from .pool import MAX_LOSSES, DeadlyUnitError, Pool

Resolve = Callable[[Iterable[Item]], Iterator[dict[str, Any]]]  # gives a result for each item, in order


class Assignment(NamedTuple):
    """What each worker of a job is told."""

    load: Callable[[], DocumentFlow]
    options: dict[str, Any]
    version: str
    model_digest: str


class Outcome(NamedTuple):
    results: list[dict[str, Any]]
    warnings: set[str]  # a worker has no terminal to show them on


class Predictor:
    """Lives in a worker, and loads the model once."""

    is_started = False

    def start(self, assignment: Assignment) -> None:
        if self.is_started:
            return
        if assignment.version != __version__:
            raise AnaphorError(f"a worker has anaphor {__version__}, and this machine {assignment.version}")
        self.options = assignment.options
        try:
            self.pipeline = assignment.load()
        except AnaphorError as error:
            raise AnaphorError(f"on a worker: {error}") from None
        if self.pipeline.model_digest() != assignment.model_digest:
            raise AnaphorError("a worker has another model under that name, or another version of transformers")
        self.is_started = True

    def run(self, unit: list[Request]) -> Outcome:
        with warnings.catch_warnings(record=True) as caught:
            results = self.pipeline(list(map(_with_own_language, unit)), **self.options)
        return Outcome(results, {str(warning.message) for warning in caught})


def _with_own_language(request: Request) -> Request:
    """The copy that came with the unit would find nothing in the language's caches."""
    language = language_named(request.document.language.code)
    return replace(request, document=replace(request.document, language=language))


def pooled_results(
    pool: Pool[list[Request], Outcome], batch_size: int, items: Iterable[Item]
) -> Iterator[dict[str, Any]]:
    """A unit is one of the batches that the pipeline would make by itself, so that the results are the same."""
    places: deque[str] = deque()  # of the documents whose results have not come

    def requests() -> Iterator[Request]:
        for item in items:
            places.append(item.place)
            yield item.request

    try:
        for outcome in pool.map(batches(requests(), batch_size)):
            for message in sorted(outcome.warnings):
                warnings.warn(message, stacklevel=1)
            for result in outcome.results:
                places.popleft()
                yield result
    except DeadlyUnitError:
        raise AnaphorError(
            f"{places[0]}: {MAX_LOSSES} workers were lost over the batch that starts here; "
            "if their memory ran out, go on with a lower --batch-size or fewer --workers"
        ) from None
