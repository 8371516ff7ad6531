"""`pipeline("coreference")`"""

import math
from bisect import bisect_right
from collections import defaultdict
from functools import partial
from itertools import accumulate, groupby
from typing import Any, ClassVar

import torch
from transformers import AutoTokenizer, PreTrainedConfig

from ..configuration.errors import AnaphorError, unknown_name
from ..modeling.entities import Cluster, clusters_of
from ..modeling.events.model import EventCorefModel
from ..modeling.onnx_encoder import OnnxTwin, onnx_obstacle
from .base import ClusterPipeline, batches
from .books import read_book
from .calibration import calibrated
from .collection import CollectionLinker
from .document import Document
from .inputs import Request
from .query_featurizer import featurizer_for
from .results import Prediction, ScoredSpan, spans_of
from .rewriting import rewrite
from .segmentation import Span

Clusters = list[list[ScoredSpan]]
RUNTIMES = ["onnx", "torch"]


class CoreferencePipeline(ClusterPipeline):
    """Finds which phrases of a text name the same thing.

    A document is a `str`, `{"text": str}` or `{"sentences": [[word, ...], ...], "speakers": [name, ...]}`.
    A dict may hold `"mentions": [[start, end], ...]`, in characters, to cluster just those, and
    `"query": [start, end]` to get only that mention's cluster.

    Options: `singletons` keeps mentions that join no cluster; `scheme` says whose idea of a mention holds;
    `resolve` adds the text with names in the place of pronouns;
    `runtime` is "onnx", the default where that can run, or "torch";
    `max_characters` is the length past which a document is refused. With `cross_document`, a list is one collection,
    whose results share their clusters' ids; `cross_document_model` names the event model that merges them.
    """

    task_name = "coreference"
    usual_batch_size = 64  # short texts then share what each batch costs
    own_options: ClassVar[list[str]] = ["cross_document_model", "resolve", "runtime", "scheme"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.featurizer = featurizer_for(self.model.config, self.tokenizer)
        self._linkers: dict[Any, CollectionLinker] = {}
        self._onnx = OnnxTwin()

    @staticmethod
    def find_event_model(name: str | None) -> str:
        """Where anaphor is installed, it is replaced by one that knows the shipped models."""
        if name is None:
            raise AnaphorError("cross_document needs cross_document_model: the folder or repo of an event model")
        return name

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        if options.get("scheme") not in (None, *self.model.config.schemes):
            raise unknown_name("scheme", options["scheme"], self.model.config.schemes)
        if (runtime := options.get("runtime")) not in (None, *RUNTIMES):
            raise unknown_name("runtime", runtime, RUNTIMES)
        if runtime == "onnx" and (obstacle := onnx_obstacle(self.model)):
            raise AnaphorError(f"cannot use ONNX Runtime, as {obstacle}")
        return super()._sanitize_parameters(**options)

    def _forward(  # type: ignore[override]
        self,
        requests: list[Request],
        scheme: str | None = None,
        singletons: bool = False,
        cross_document: bool = False,
        cross_document_model: str | None = None,
        runtime: str | None = None,
    ) -> list[Prediction]:
        scheme = scheme or self.model.config.schemes[0]
        model = self.model if runtime == "torch" or onnx_obstacle(self.model) else self._onnx.of(self.model)
        within = partial(self._within, model, scheme)
        if not cross_document or not requests:
            return list(map(Prediction, within(requests, singletons)))
        linker = self._linker(cross_document_model)
        # One order for any order of the input. A mention that is alone here may have company elsewhere.
        order = sorted(range(len(requests)), key=lambda at: (requests[at].document.text, requests[at].given_spans))
        found = (each for batch in batches(requests[at] for at in order) for each in within(batch, True))
        by_place = dict(zip(order, found, strict=True))
        given = [[[span[:2] for span in cluster] for cluster in by_place[at]] for at in range(len(requests))]
        merged = linker.link("entity", [request.document for request in requests], given, True, singletons)
        for at, prediction in enumerate(merged):  # the scores within a document are the calibrated ones
            scored = {span[:2]: span for cluster in by_place[at] for span in cluster}
            prediction.clusters[:] = [[scored[span[:2]] for span in cluster] for cluster in prediction.clusters]
        return merged

    def postprocess(  # type: ignore[override]
        self, request: Request, prediction: Prediction, resolve: bool = False
    ) -> dict[str, Any]:
        result = super().postprocess(request, prediction)
        return result | rewrite(request.document, spans_of(result)) if resolve else result

    def _linker(self, name: str | None) -> CollectionLinker:
        if name not in self._linkers:
            source = self.find_event_model(name)
            kind = PreTrainedConfig.get_config_dict(source)[0].get("model_type")
            if kind != EventCorefModel.config_class.model_type:
                raise AnaphorError(f"cross_document_model must be an event model, and {name} is a {kind} model")
            model = EventCorefModel.from_pretrained(source, dtype=self.model.dtype).to(self.device)
            tokenizer = AutoTokenizer.from_pretrained(source, config=model.config, trust_remote_code=False)
            self._linkers[name] = CollectionLinker(model, tokenizer)
        return self._linkers[name]

    def _within(self, model: Any, scheme: str, requests: list[Request], singletons: bool) -> list[Clusters]:
        groups: list[list[Request]] = []
        for (is_book, *_), run in groupby(requests, key=self._kind):
            alike = list(run)
            groups += [[request] for request in alike] if is_book else [alike]
        return [clusters for group in groups for clusters in self._cluster(model, group, scheme, singletons)]

    def _kind(self, request: Request) -> tuple[bool, bool, bool]:
        return self._is_book(request), request.mentions is None, request.query is None

    def _is_book(self, request: Request) -> bool:
        return len(request.document.words) > getattr(self.model.config, "words_per_part", math.inf)

    def _cluster(self, model: Any, requests: list[Request], scheme: str, singletons: bool) -> list[Clusters]:
        """The `requests` are of one kind, and a book comes alone."""
        documents = [request.document_for_model() for request in requests]
        first_words = list(accumulate((len(document.words) for document in documents), initial=0))
        results: list[Clusters] = [[] for _ in documents]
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
        clusters = predict(model, documents, scheme, singletons and not queries, mentions, queries)
        if not given:  # the weights were fitted on mentions that the model found itself
            clusters = calibrated(clusters, self.model.config.score_weights.get(scheme))
        for cluster in clusters:
            if len(cluster) == 1 and not singletons:
                continue
            index = bisect_right(first_words, cluster[0][0]) - 1
            document, first = documents[index], first_words[index]
            results[index].append(
                [
                    (*span, score)
                    for start, end, score in cluster
                    for span in given.get((start, end)) or [document.character_span((start - first, end + 1 - first))]
                ]
            )
        return results

    def _predict(
        self,
        model: Any,
        documents: list[Document],
        scheme: str,
        singletons: bool,
        mentions: list[Span] | None,
        queries: list[Span],
    ) -> list[Cluster]:
        batch = self.featurizer.collate([self.featurizer.encode(document) for document in documents]).to(self.device)
        given = None if mentions is None else self._tensor(mentions)
        if queries:
            return model.predict_queries(batch, scheme, self._tensor(queries), given)
        return model.predict(batch, scheme, singletons, given)

    def _predict_book(
        self,
        model: Any,
        documents: list[Document],
        scheme: str,
        singletons: bool,
        mentions: list[Span] | None,
        queries: list[Span],
    ) -> list[Cluster]:
        clusters = read_book(model, self.featurizer, self.featurizer.encode(documents[0]), scheme, mentions)
        clusters = self.model.worth_keeping(clusters, scheme, singletons)
        return clusters_of(self._tensor(queries), clusters) if queries else clusters

    def _tensor(self, spans: list[Span]) -> torch.Tensor:
        return torch.tensor(spans, dtype=torch.long, device=self.device).view(-1, 2)
