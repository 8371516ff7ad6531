"""`pipeline("coreference")`"""

import math
from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby, pairwise
from typing import Any, ClassVar

import torch
from transformers import Pipeline

from ..configuration.errors import AnaphorError, unknown_name
from ..configuration.span import SpanCorefConfig
from ..modeling.entities import Cluster, clusters_of
from ..modeling.span.evidence import Evidence
from .base import ClusterPipeline, batches, check_probability
from .entities.books import read_book
from .entities.calibration import calibrated
from .entities.results import Prediction
from .entities.rewriting.link_paths import antecedents_in
from .entities.rewriting.rewrite import DEFAULT_MIN_SCORE, rewrite
from .event_models import EventModels
from .features.queries import QueryFeaturizer
from .features.words import Featurizer
from .languages.check import TextLanguage
from .languages.word_tags import WordTags
from .runtimes.names import RUNTIMES
from .runtimes.onnx_encoder import OnnxTwin, onnx_obstacle
from .runtimes.tensors import as_tensors
from .text.document import Document
from .text.requests import Request
from .text.spans import Span


class CoreferencePipeline(ClusterPipeline):
    """Finds which phrases of a text name the same thing.

    A document is a `str`, `{"text": str}` or `{"sentences": [[word, ...], ...], "speakers": [name, ...]}`.
    A dict may hold `"mentions": [[start, end], ...]`, in characters, to cluster just those, and
    `"query": [start, end]` to get only that mention's cluster.

    Options: `singletons` keeps mentions that join no cluster; `scheme` says whose idea of a mention holds;
    `resolve` adds the text with names in the place of pronouns, where their score reaches `min_score`;
    `language` names the text's language, in the place of a guess;
    `runtime` is "onnx", the default where that can run, or "torch";
    `max_characters` is the length past which a document is refused. With `cross_document`, a list is one collection,
    whose results share their clusters' ids; `cross_document_model` names the event model that merges them.
    """

    task_name = "coreference"
    usual_batch_size = 64  # short texts then share what each batch costs
    own_options: ClassVar[list[str]] = ["cross_document_model", "min_score", "resolve", "runtime", "scheme"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.featurizer = (
            Featurizer if self.model.config.model_type == SpanCorefConfig.model_type else QueryFeaturizer
        )(self.tokenizer, self.model.config.window_size)
        self._event_models = EventModels()
        self._onnx = OnnxTwin()

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        if options.get("scheme") not in (None, *self.model.config.schemes):
            raise unknown_name("scheme", options["scheme"], self.model.config.schemes)
        if (runtime := options.get("runtime")) not in (None, *RUNTIMES):
            raise unknown_name("runtime", runtime, RUNTIMES)
        if runtime == "onnx" and (obstacle := onnx_obstacle(self.model)):
            raise AnaphorError(f"cannot use ONNX Runtime, as {obstacle}")
        check_probability("min_score", options.get("min_score"))
        for_reading, for_model, for_results = super()._sanitize_parameters(**options)
        if "min_score" in options:
            for_results["min_score"] = for_model.pop("min_score")
        if "resolve" in options:
            for_results["resolve"] = options["resolve"]
        return for_reading, for_model, for_results

    def _forward(  # type: ignore[override]
        self,
        requests: list[Request],
        scheme: str | None = None,
        singletons: bool = False,
        cross_document: bool = False,
        cross_document_model: str | Pipeline | None = None,
        runtime: str | None = None,
        resolve: bool = False,
    ) -> list[Prediction]:
        scheme = scheme or self.model.config.schemes[0]
        model = self.model if runtime == "torch" or onnx_obstacle(self.model) else self._onnx.of(self.model)
        within = partial(self._within, model, scheme, resolve)
        if not cross_document or not requests:
            return within(requests, singletons)
        linker = self._event_models.get(cross_document_model, like=self.model).linker
        # One order for any order of the input. A mention that is alone here may have company elsewhere.
        order = sorted(range(len(requests)), key=lambda at: (requests[at].document.text, requests[at].given_spans))
        found = (each for batch in batches(requests[at] for at in order) for each in within(batch, True))
        by_place = dict(zip(order, found, strict=True))
        given = [[[span[:2] for span in cluster] for cluster in by_place[at].clusters] for at in range(len(requests))]
        merged = linker.link("entity", [request.document for request in requests], given, True, singletons)
        for at, prediction in enumerate(merged):  # the scores within a document are the calibrated ones
            scored = {span[:2]: span for cluster in by_place[at].clusters for span in cluster}
            prediction.clusters[:] = [[scored[span[:2]] for span in cluster] for cluster in prediction.clusters]
        return [replace(prediction, evidence=by_place[at].evidence) for at, prediction in enumerate(merged)]

    def postprocess(  # type: ignore[override]
        self,
        request: Request,
        prediction: Prediction | None,
        language: TextLanguage,
        resolve: bool = False,
        min_score: float | None = None,
    ) -> dict[str, Any]:
        result = super().postprocess(request, prediction, language)
        if not resolve:
            return result
        if prediction is None or language.code not in (None, request.document.language.code):  # it has no rules
            return result | {"resolved_text": result["text"], "replacements": []}
        antecedents = None
        tags = None
        if (evidence := prediction.evidence) is not None:
            antecedents = antecedents_in(evidence)
            if names := self.model.config.word_tags:
                tags = WordTags(names, evidence.word_tags)
        min_score = DEFAULT_MIN_SCORE if min_score is None else min_score
        return result | rewrite(result, request.prose, tags, antecedents, min_score, not language.is_given)

    def _within(
        self, model: Any, scheme: str, with_evidence: bool, requests: list[Request], singletons: bool
    ) -> list[Prediction]:
        groups: list[list[Request]] = []
        for (is_book, *_), run in groupby(requests, key=self._kind):
            alike = list(run)
            groups += [[request] for request in alike] if is_book else [alike]
        return [each for group in groups for each in self._cluster(model, group, scheme, singletons, with_evidence)]

    def _kind(self, request: Request) -> tuple[bool, bool, bool]:
        return self._is_book(request), request.mentions is None, request.query is None

    def _is_book(self, request: Request) -> bool:
        return len(request.document_for_model().words) > getattr(self.model.config, "words_per_part", math.inf)

    def _cluster(
        self, model: Any, requests: list[Request], scheme: str, singletons: bool, with_evidence: bool
    ) -> list[Prediction]:
        """The `requests` are of one kind, and a book comes alone."""
        documents = [request.document_for_model() for request in requests]
        first_words = list(accumulate((len(document.words) for document in documents), initial=0))
        results = [Prediction([]) for _ in documents]
        if not first_words[-1]:
            return results
        # Given mentions come back with the offsets that they were given, white space and all.
        given: dict[Span, list[Span]] = defaultdict(list)
        queries: list[Span] = []
        for request, document, first in zip(requests, documents, first_words, strict=False):
            for span in request.given_spans:
                start, end = document.word_range(span)
                given[first + start, first + end - 1].append(span)
                if span == request.query:
                    queries.append((first + start, first + end - 1))
        mentions = None if requests[0].mentions is None else sorted(given)
        predict = self._predict_book if self._is_book(requests[0]) else self._predict
        clusters, evidence = predict(
            model, documents, scheme, singletons and not queries, mentions, queries, with_evidence
        )
        if not given:  # the weights were fitted on mentions that the model found itself
            clusters = calibrated(clusters, self.model.config.score_weights.get(scheme))
        for cluster in clusters:
            index = bisect_right(first_words, cluster[0][0]) - 1
            first = first_words[index]
            code = requests[index].prose.code
            kept = [
                (start, end, score)
                for start, end, score in cluster
                if (start, end) in given or not code.issuperset(range(start - first, end + 1 - first))
            ]
            if len(kept) > 1 or (kept and singletons):
                results[index].clusters.append(
                    [
                        (*span, score)
                        for start, end, score in kept
                        for span in given.get((start, end))
                        or [documents[index].character_span((start - first, end + 1 - first))]
                    ]
                )
        if evidence is None:
            return results
        parts = (evidence.within(*words) for words in pairwise(first_words))
        return [replace(result, evidence=part) for result, part in zip(results, parts, strict=True)]

    def _predict(
        self,
        model: Any,
        documents: list[Document],
        scheme: str,
        singletons: bool,
        mentions: list[Span] | None,
        queries: list[Span],
        with_evidence: bool,
    ) -> tuple[list[Cluster], Evidence | None]:
        batch = as_tensors(
            self.featurizer.collate([self.featurizer.encode(document) for document in documents]), self.device
        )
        given = None if mentions is None else self._tensor(mentions)
        if with_evidence and self.model.config.model_type == SpanCorefConfig.model_type:
            clusters, evidence = model.predict_with_evidence(batch, scheme, singletons, given)
            return clusters_of(self._tensor(queries), clusters) if queries else clusters, evidence
        if queries:
            return model.predict_queries(batch, scheme, self._tensor(queries), given), None
        return model.predict(batch, scheme, singletons, given), None

    def _predict_book(
        self,
        model: Any,
        documents: list[Document],
        scheme: str,
        singletons: bool,
        mentions: list[Span] | None,
        queries: list[Span],
        with_evidence: bool,
    ) -> tuple[list[Cluster], Evidence | None]:
        words = self.featurizer.encode(documents[0])
        clusters, evidence = read_book(model, self.featurizer, words, scheme, mentions, with_evidence)
        clusters = self.model.worth_keeping(clusters, scheme, singletons)
        return clusters_of(self._tensor(queries), clusters) if queries else clusters, evidence

    def _tensor(self, spans: list[Span]) -> torch.Tensor:
        return torch.tensor(spans, dtype=torch.long, device=self.device).view(-1, 2)
