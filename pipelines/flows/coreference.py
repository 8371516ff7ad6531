"""Entity coreference, from options and requests to results."""

from typing import TYPE_CHECKING, Any, ClassVar

from ...configuration.errors import AnaphorError, unknown_name
from ..entities.across_documents import resolve_collection
from ..entities.chunks.spans import CHUNKINGS, chunk_spans
from ..entities.chunks.standalone import chunks_in
from ..entities.known_clusters import with_known_entities
from ..entities.known_names import KnownNames
from ..entities.resolver import Resolver
from ..entities.results import Prediction, with_shared_names
from ..entities.rewriting.link_paths import antecedents_in
from ..entities.rewriting.replacements import CHUNKS_MIN_SCORE, DEFAULT_MIN_SCORE, ReplacementFinder
from ..entities.rewriting.rewrite import rewrite
from ..entities.speech import name_given_speakers, speech_in, with_all_speakers
from ..features.words import Featurizer
from ..languages.check import TextLanguage
from ..languages.table import LANGUAGES
from ..languages.word_tags import WordTags
from ..runtimes.interface import Runtime
from ..text.requests import Request
from .documents import ClusterFlow, check_probability

if TYPE_CHECKING:
    from transformers import Pipeline

    from ...configuration.entities import EntityCorefConfig
    from ..entities.collection import CollectionLinker


class CoreferenceFlow(ClusterFlow):
    """`CoreferencePipeline` lists its options. A subclass says what runs the model."""

    task_name = "coreference"
    request_options: ClassVar[list[str]] = [
        "chunks",
        "cross_document",
        "language",
        "min_score",
        "names",
        "resolve",
        "scheme",
        "singletons",
        "speech",
    ]
    usual_batch_size = 64  # short texts then share what each batch costs
    own_options: ClassVar[list[str]] = [
        "chunks",
        "cross_document_model",
        "min_score",
        "names",
        "resolve",
        "runtime",
        "scheme",
        "speech",
    ]
    model_config: "EntityCorefConfig"
    featurizer: Featurizer
    _resolver_class: type[Resolver]

    def _check_runtime(self, name: str | None) -> None:
        raise NotImplementedError

    def _runtime(self, given: str | Runtime | None) -> Runtime:
        raise NotImplementedError

    def _event_linker(self, given: "str | Pipeline | None") -> "CollectionLinker | None":
        raise NotImplementedError

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        if options.get("scheme") not in (None, *self.model_config.schemes):
            raise unknown_name("scheme", options["scheme"], self.model_config.schemes)
        if not isinstance(runtime := options.get("runtime"), Runtime | None):
            self._check_runtime(runtime)  # refuses it now, and not at the first document
        if options.get("chunks") not in (None, *CHUNKINGS):
            raise AnaphorError(
                'chunks must be "sentences"; give your own as {"text": ..., "chunks": [[start, end], ...]}'
            )
        check_probability("min_score", options.get("min_score"))
        for_reading, for_model, for_results = super()._sanitize_parameters(**options)
        if "min_score" in options:
            for_results["min_score"] = for_model.pop("min_score")
        for_results |= {name: options[name] for name in ("chunks", "resolve", "speech") if name in options}
        if "names" in options:
            known = None if options["names"] is None else KnownNames(options["names"])
            for_model["names"] = known
            for_results["names"] = known
        return for_reading, for_model, for_results

    def _overlaps(self, for_model: dict[str, Any]) -> bool:
        return not for_model.get("cross_document") and self._runtime(for_model.get("runtime")).overlaps

    def _forward(
        self,
        requests: list[Request],
        scheme: str | None = None,
        singletons: bool = False,
        cross_document: bool = False,
        cross_document_model: "str | Pipeline | None" = None,
        runtime: str | Runtime | None = None,
        resolve: bool = False,
        names: KnownNames | None = None,
        speech: bool = False,
        chunks: str | None = None,
    ) -> list[Prediction]:
        config = self.model_config
        scorer = self._runtime(runtime)
        rewrites = resolve or bool(chunks) or any(request.chunks or request.is_chat for request in requests)
        resolver = self._resolver_class(config, self.featurizer, scorer, scheme or config.schemes[0], rewrites, names)
        if not cross_document or not requests:
            predictions = resolver.resolve(requests, singletons)
            predictions = with_all_speakers(predictions) if speech else predictions
            if names is None:
                return predictions
            pairs = zip(requests, predictions, strict=True)
            return [with_known_entities([request], [prediction], names)[0] for request, prediction in pairs]
        predictions = resolve_collection(requests, resolver, self._event_linker(cross_document_model), singletons)
        predictions = with_all_speakers(predictions) if speech else predictions
        return with_known_entities(requests, predictions, names) if names else with_shared_names(requests, predictions)

    def postprocess(
        self,
        request: Request,
        prediction: Prediction | None,
        language: TextLanguage,
        resolve: bool = False,
        min_score: float | None = None,
        names: KnownNames | None = None,
        speech: bool = False,
        chunks: str | None = None,
    ) -> dict[str, Any]:
        result = super().postprocess(request, prediction, language)
        spans = chunk_spans(request, chunks)
        rules = LANGUAGES.get(language.code or request.document.language.code)
        has_rules = rules is not None and rules.code == request.document.language.code
        rewritable = prediction if has_rules else None

        def finder_with(usual_score: float) -> ReplacementFinder | None:
            least = usual_score if min_score is None else min_score
            return None if rewritable is None else self._finder(request, rewritable, language, least, names)

        if resolve:
            finder = finder_with(DEFAULT_MIN_SCORE)
            result |= rewrite(result, finder) if finder else {"resolved_text": result["text"], "replacements": []}
        prediction = prediction or Prediction([])
        name_given_speakers(result, request, prediction, names.traits if names else ())
        if speech:
            result["speech"] = speech_in(result, request, prediction)
        if spans is not None:
            finder = finder_with(DEFAULT_MIN_SCORE if request.is_chat else CHUNKS_MIN_SCORE) if spans else None
            result["chunks"] = chunks_in(result, request, prediction, spans, finder)
        return result

    def _finder(
        self,
        request: Request,
        prediction: Prediction,
        language: TextLanguage,
        min_score: float,
        names: KnownNames | None,
    ) -> ReplacementFinder:
        antecedents = None
        tags = None
        if (evidence := prediction.evidence) is not None:
            antecedents = antecedents_in(evidence)
            if evidence.word_tags.size:
                tags = WordTags(self.model_config.word_tags, evidence.word_tags)
        known = names.traits if names else ()
        return ReplacementFinder(request.prose, tags, antecedents, min_score, not language.is_given, known)
