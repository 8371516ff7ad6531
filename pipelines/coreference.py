"""`pipeline("coreference")`"""

from typing import Any, ClassVar

from transformers import Pipeline

from ..configuration.errors import AnaphorError, unknown_name
from ..modeling.entities import EntityCorefModel
from .base import ClusterPipeline, check_probability
from .entities.across_documents import resolve_collection
from .entities.chunks.spans import CHUNKINGS, chunk_spans
from .entities.chunks.standalone import chunks_in
from .entities.known_clusters import with_known_entities
from .entities.known_names import KnownNames
from .entities.resolver import RESOLVERS
from .entities.results import Prediction, with_shared_names
from .entities.rewriting.link_paths import antecedents_in
from .entities.rewriting.replacements import DEFAULT_MIN_SCORE, ReplacementFinder
from .entities.rewriting.rewrite import rewrite
from .entities.speech import name_given_speakers, speech_in, with_all_speakers
from .event_models import EventModels
from .languages.check import TextLanguage
from .languages.table import LANGUAGES
from .languages.word_tags import WordTags
from .runtimes.interface import Runtime
from .runtimes.table import StartedRuntimes, runtime_class
from .text.requests import Request


class CoreferencePipeline(ClusterPipeline):
    """Finds which phrases of a text name the same thing.

    A document is a `str`, `{"text": str}`, `{"sentences": [[word, ...], ...], "speakers": [name, ...]}` or
    `{"messages": [{"role": str, "content": str}, ...]}`.
    A dict may hold `"mentions": [[start, end], ...]`, in characters, to cluster just those, and
    `"query": [start, end]` to get only that mention's cluster. With `"chunks": [[start, end], ...]`, the result has
    each of those rewritten to stand alone, as it has each message. One document gives a dict, a list of them a list,
    and any other iterable a lazy iterator. Options go to `pipeline()`, or to a single call.

    Args:
        singletons: Keeps mentions that join no cluster.
        scheme: Whose idea of a mention holds; one of the model's `config.schemes`, by default the first.
        names: Known entities, as `{"Ana Lind": ["Annie"]}`. Each is one cluster, which its key stands for.
        resolve: Adds the text with names in the place of pronouns.
        chunks: `"sentences"` adds each sentence as a chunk, for documents that bring no chunks of their own.
        min_score: The score that a replacement needs.
        speech: Adds each quotation and turn, with the cluster of its speaker.
        language: The text's language, in the place of a guess.
        runtime: `"onnx"`, the default where that can run, or `"torch"`.
        cross_document: Takes a list as one collection, whose results share their clusters' ids.
        cross_document_model: The event model that proposes further merges in a collection: a name, or a pipeline.
        batch_size: Documents at a time.
        max_characters: The length past which a document is refused.

    Example:
        >>> import anaphor
        >>> from transformers import pipeline
        >>> coref = pipeline("coreference")
        >>> coref("Marta lost her key.", resolve=True)["resolved_text"]
        "Marta lost Marta's key."
    """

    model: EntityCorefModel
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

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._resolver_class = RESOLVERS[self.model.config.resolver_class]
        self.featurizer = self._resolver_class.featurizer_class.of_model(self.tokenizer, self.model.config)
        self._event_models = EventModels()
        self._runtimes = StartedRuntimes()

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        if options.get("scheme") not in (None, *self.model.config.schemes):
            raise unknown_name("scheme", options["scheme"], self.model.config.schemes)
        if not isinstance(runtime := options.get("runtime"), Runtime | None):
            runtime_class(runtime, self.model)  # refuses it now, and not at the first document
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

    def _forward(  # type: ignore[override]
        self,
        requests: list[Request],
        scheme: str | None = None,
        singletons: bool = False,
        cross_document: bool = False,
        cross_document_model: str | Pipeline | None = None,
        runtime: str | Runtime | None = None,
        resolve: bool = False,
        names: KnownNames | None = None,
        speech: bool = False,
        chunks: str | None = None,
    ) -> list[Prediction]:
        config = self.model.config
        scorer = self._runtimes.get(runtime, self.model)
        rewrites = resolve or bool(chunks) or any(request.chunks or request.is_chat for request in requests)
        resolver = self._resolver_class(config, self.featurizer, scorer, scheme or config.schemes[0], rewrites, names)
        if not cross_document or not requests:
            predictions = resolver.resolve(requests, singletons)
            predictions = with_all_speakers(predictions) if speech else predictions
            if names is None:
                return predictions
            pairs = zip(requests, predictions, strict=True)
            return [with_known_entities([request], [prediction], names)[0] for request, prediction in pairs]
        events = self._event_models.get(cross_document_model, like=self.model)
        predictions = resolve_collection(requests, resolver, None if events is None else events.linker, singletons)
        predictions = with_all_speakers(predictions) if speech else predictions
        return with_known_entities(requests, predictions, names) if names else with_shared_names(requests, predictions)

    def postprocess(  # type: ignore[override]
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
        finder = None
        rules = LANGUAGES.get(language.code or request.document.language.code)
        has_rules = rules is not None and rules.code == request.document.language.code
        if prediction is not None and has_rules and (resolve or spans):
            finder = self._finder(request, prediction, language, min_score, names)
        if resolve:
            result |= rewrite(result, finder) if finder else {"resolved_text": result["text"], "replacements": []}
        prediction = prediction or Prediction([])
        name_given_speakers(result, request, prediction, names.traits if names else ())
        if speech:
            result["speech"] = speech_in(result, request, prediction)
        if spans is not None:
            result["chunks"] = chunks_in(result, request, prediction, spans, finder)
        return result

    def _finder(
        self,
        request: Request,
        prediction: Prediction,
        language: TextLanguage,
        min_score: float | None,
        names: KnownNames | None,
    ) -> ReplacementFinder:
        antecedents = None
        tags = None
        if (evidence := prediction.evidence) is not None:
            antecedents = antecedents_in(evidence)
            if evidence.word_tags.size:
                tags = WordTags(self.model.config.word_tags, evidence.word_tags)
        min_score = DEFAULT_MIN_SCORE if min_score is None else min_score
        known = names.traits if names else ()
        return ReplacementFinder(request.prose, tags, antecedents, min_score, not language.is_given, known)
