"""What every pipeline shares: the ways to give documents, batching and options."""

from collections.abc import Callable, Iterable, Iterator, Sized
from functools import cache, partial
from itertools import chain
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

from ...configuration.errors import AnaphorError, unknown_name
from ..batching import USUAL_BATCH_SIZE, as_records, batches, is_one_document, shares_of
from ..entities.results import Prediction, build_result
from ..languages.check import TextLanguage, check_language, language_code
from ..languages.guess import foreign_language
from ..languages.table import language_named
from ..overlap import overlapped
from ..text.requests import MAX_CHARACTERS, Request, parse_request

if TYPE_CHECKING:
    from ...configuration.base import AnaphorConfig


class DocumentFlow:
    """One document gives one dict, a sized collection a list, and any other iterable a lazy iterator.

    `preprocess` takes a document and its position, and gives a request with a `.document` and an `.id`.
    `_forward` takes a list of requests and gives one prediction each. `postprocess` takes a request, its prediction,
    which is None if the model cannot read the text's language, and that language.
    """

    task_name: ClassVar[str]
    # The options that a request over HTTP may set. None may name a model, a path, a runtime or a device.
    request_options: ClassVar[list[str]]
    usual_batch_size: ClassVar[int] = USUAL_BATCH_SIZE
    # Names a shipped model for a task and a language. Remote code knows of none.
    shipped_model_for: ClassVar[Callable[[str, str], str | None]] = lambda task, language: None
    # As a pipeline of transformers has them.
    preprocess: Any
    forward: Any
    _forward: Any
    postprocess: Any
    _sanitize_parameters: Any
    _batch_size: int | None
    _preprocess_params: dict[str, Any]
    _forward_params: dict[str, Any]
    _postprocess_params: dict[str, Any]

    @property
    def model_config(self) -> "AnaphorConfig":
        raise NotImplementedError

    def model_digest(self) -> str:
        """Differs for two models whose results must not be mixed."""
        raise NotImplementedError

    def __call__(
        self, inputs: Any, *, batch_size: int | None = None, num_workers: int | None = None, **options: Any
    ) -> Any:
        """Runs the model over documents. The pipeline's class lists its options, and has an example.

        Args:
            inputs: One document, or any collection, table or iterable of them.
            batch_size: Documents at a time.
            num_workers: Taken as in other pipelines, and not used.
            options: In the place of those that the pipeline was made with.

        Returns:
            A dict for one document, a list for a sized collection, and a lazy iterator for any other iterable.
            A document's `"id"` is its result's too.
        """
        # The stock method takes tuples and datasets for one input, and fails on an empty list.
        for_reading, for_model, for_results = self._sanitize_parameters(**options)
        read = partial(self.preprocess, **self._preprocess_params | for_reading)
        batch_size = self.batch_size_for(batch_size)
        inputs = as_records(inputs)
        is_one = is_one_document(inputs)
        requests = (read(given, position=position) for position, given in enumerate([inputs] if is_one else inputs))
        is_whole = (self._forward_params | for_model).get("cross_document")
        results = self._results([list(requests)] if is_whole else batches(requests, batch_size), for_model, for_results)
        if is_one:
            return next(results)
        return list(results) if isinstance(inputs, Sized) else results

    def batch_size_for(self, given: int | None = None) -> int:
        """That of a call, else the one that the pipeline was made with, else the usual one."""
        batch_size = next(size for size in (given, self._batch_size, self.usual_batch_size) if size is not None)
        if not isinstance(batch_size, int) or batch_size < 1:
            raise AnaphorError(f"batch_size must be a whole number above 0, not {batch_size!r}")
        return batch_size

    def _results(
        self, groups: Iterable[list[Any]], for_model: dict[str, Any], for_results: dict[str, Any]
    ) -> Iterator[dict[str, Any]]:
        for_results = self._postprocess_params | for_results
        given_language = for_results.pop("language", None)
        known = self.model_config.languages
        model_for = cache(partial(type(self).shipped_model_for, self.task_name))
        for_model = self._forward_params | for_model

        def with_languages(requests: list[Any]) -> list[tuple[Any, TextLanguage]]:
            return [(each, check_language(self._prose_of(each), known, given_language, model_for)) for each in requests]

        for requests in groups:
            shares = shares_of(requests) if self._overlaps(for_model) else [requests]
            predict = partial(self._predicted, for_model)
            predicted = (overlapped if len(shares) > 1 else map)(predict, map(with_languages, shares))
            for request, prediction, language in chain.from_iterable(predicted):
                result = self.postprocess(request, prediction, language, **for_results)
                yield result if request.id is None else {"id": request.id} | result

    def _predicted(
        self, for_model: dict[str, Any], requests: list[tuple[Any, TextLanguage]]
    ) -> list[tuple[Any, Any, TextLanguage]]:
        predictions = iter(self.forward([each for each, language in requests if language.is_readable], **for_model))
        return [(each, next(predictions) if language.is_readable else None, language) for each, language in requests]

    def _overlaps(self, for_model: dict[str, Any]) -> bool:
        """Whether the shares of a batch are worked on side by side."""
        return False

    def _prose_of(self, request: Any) -> str:
        return request.document.text


class ClusterFlow(DocumentFlow):
    """Gives the clusters of each document."""

    own_options: ClassVar[list[str]] = []

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        for name, value in options.items():
            if name not in (known := ["cross_document", "language", "max_characters", "singletons", *self.own_options]):
                raise unknown_name("option", name, sorted(["batch_size", *known]))
            if name in ("cross_document", "resolve", "singletons", "speech") and not isinstance(value, bool):
                raise AnaphorError(f"{name} must be True or False, not {value!r}")
        for_reading = pop_max_characters(options)
        language = pop_language(options)
        return for_reading | language, options, language

    def preprocess(
        self, given: Any, position: int = 0, max_characters: int = MAX_CHARACTERS, language: str | None = None
    ) -> Request:
        request = parse_request(given, position, max_characters, language_named(language) if language else None)
        known = self.model_config.languages
        is_unknown = not language and known and request.document.language.code not in known
        if is_unknown and not foreign_language(self._prose_of(request), known):
            # The guess is too weak to turn the text away, so the model reads it as it was trained to.
            return parse_request(request, position, max_characters, language_named(known[0]))
        return request

    def postprocess(self, request: Request, prediction: Prediction | None, language: TextLanguage) -> dict[str, Any]:
        return build_result(request, prediction or Prediction([]), language.code)

    def _prose_of(self, request: Request) -> str:
        return request.prose.clean.text


def pop_language(options: dict[str, Any]) -> dict[str, Any]:
    """Takes the option `language` out, if it is there, and checks it."""
    return {"language": language_code(options.pop("language"))} if "language" in options else {}


def pop_max_characters(options: dict[str, Any]) -> dict[str, Any]:
    """As `pop_language`."""
    if "max_characters" not in options:
        return {}
    if type(value := options.pop("max_characters")) is not int or value < 1:
        raise AnaphorError(f"max_characters must be a whole number above 0, not {value!r}")
    return {"max_characters": value}


def check_probability(name: str, value: object) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if value is not None and not (is_number and 0 <= float(value) <= 1):  # type: ignore[arg-type]
        raise AnaphorError(f"{name} must be a number from 0 to 1, not {value!r}")
