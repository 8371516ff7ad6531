"""`pipeline("coreference")`"""

import math
from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate, groupby
from typing import Any

import torch

from ..configuration.errors import AnaphorError, unknown_name
from ..modeling.entities import Cluster, clusters_of
from .base import DocumentPipeline
from .books import read_book
from .calibration import calibrated
from .document import Document
from .inputs import MAX_CHARACTERS, Request, parse_request
from .query_featurizer import featurizer_for
from .results import ScoredSpan, build_result
from .segmentation import Span

Clusters = list[list[ScoredSpan]]


class CoreferencePipeline(DocumentPipeline):
    """Finds which phrases of a text name the same thing.

    A document is a `str`, `{"text": str}` or `{"sentences": [[word, ...], ...], "speakers": [name, ...]}`.
    A dict may hold `"mentions": [[start, end], ...]`, in characters, to cluster just those, and
    `"query": [start, end]` to get only that mention's cluster.

    Options: `singletons` keeps mentions that join no cluster; `scheme` says whose idea of a mention holds;
    `max_characters` is the length past which a document is refused.
    """

    task_name = "coreference"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.featurizer = featurizer_for(self.model.config, self.tokenizer)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        schemes = self.model.config.schemes
        for name, value in options.items():
            if name not in ("max_characters", "scheme", "singletons"):
                raise unknown_name("option", name, ["batch_size", "max_characters", "scheme", "singletons"])
            if name == "scheme" and value is not None and value not in schemes:
                raise unknown_name("scheme", value, schemes)
            if name == "singletons" and not isinstance(value, bool):
                raise AnaphorError(f"singletons must be True or False, not {value!r}")
            if name == "max_characters" and (type(value) is not int or value < 1):
                raise AnaphorError(f"max_characters must be a whole number above 0, not {value!r}")
        return {name: options.pop(name) for name in ["max_characters"] if name in options}, options, {}

    def preprocess(  # type: ignore[override]
        self, given: Any, position: int = 0, max_characters: int = MAX_CHARACTERS
    ) -> Request:
        return parse_request(given, position, max_characters)

    def _forward(  # type: ignore[override]
        self, requests: list[Request], scheme: str | None = None, singletons: bool = False
    ) -> list[Clusters]:
        scheme = scheme or self.model.config.schemes[0]
        batches: list[list[Request]] = []
        for (is_book, *_), run in groupby(requests, key=self._kind):
            alike = list(run)
            batches += [[request] for request in alike] if is_book else [alike]
        return [clusters for batch in batches for clusters in self._cluster(batch, scheme, singletons)]

    def postprocess(self, request: Request, clusters: Clusters) -> dict[str, Any]:  # type: ignore[override]
        return build_result(request, clusters)

    def _kind(self, request: Request) -> tuple[bool, bool, bool]:
        return self._is_book(request), request.mentions is None, request.query is None

    def _is_book(self, request: Request) -> bool:
        return len(request.document.words) > getattr(self.model.config, "words_per_part", math.inf)

    def _cluster(self, requests: list[Request], scheme: str, singletons: bool) -> list[Clusters]:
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
        clusters = predict(documents, scheme, singletons and not queries, mentions, queries)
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
        self, documents: list[Document], scheme: str, singletons: bool, mentions: list[Span] | None, queries: list[Span]
    ) -> list[Cluster]:
        batch = self.featurizer.collate([self.featurizer.encode(document) for document in documents]).to(self.device)
        given = None if mentions is None else self._tensor(mentions)
        if queries:
            return self.model.predict_queries(batch, scheme, self._tensor(queries), given)
        return self.model.predict(batch, scheme, singletons, given)

    def _predict_book(
        self, documents: list[Document], scheme: str, singletons: bool, mentions: list[Span] | None, queries: list[Span]
    ) -> list[Cluster]:
        clusters = read_book(self.model, self.featurizer, self.featurizer.encode(documents[0]), scheme, mentions)
        clusters = self.model.worth_keeping(clusters, scheme, singletons)
        return clusters_of(self._tensor(queries), clusters) if queries else clusters

    def _tensor(self, spans: list[Span]) -> torch.Tensor:
        return torch.tensor(spans, dtype=torch.long, device=self.device).view(-1, 2)
