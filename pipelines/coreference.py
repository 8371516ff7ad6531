"""`pipeline("coreference")`"""

from bisect import bisect_right
from collections import defaultdict
from itertools import accumulate, groupby
from typing import Any

import torch

from ..configuration.errors import AnaphorError, unknown_name
from .base import DocumentPipeline
from .inputs import Request, parse_request
from .query_featurizer import featurizer_for
from .results import ScoredSpan, build_result
from .segmentation import Span

Clusters = list[list[ScoredSpan]]


class CoreferencePipeline(DocumentPipeline):
    """Finds which phrases of a text name the same thing.

    A document is a `str`, `{"text": str}` or `{"sentences": [[word, ...], ...], "speakers": [name, ...]}`.
    A dict may hold `"mentions": [[start, end], ...]`, in characters, to cluster just those, and
    `"query": [start, end]` to get only that mention's cluster.

    Options: `singletons` keeps mentions that join no cluster; `scheme` says whose idea of a mention holds.
    """

    task_name = "coreference"

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.featurizer = featurizer_for(self.model.config, self.tokenizer)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict, dict, dict]:
        schemes = self.model.config.schemes
        for name, value in options.items():
            if name not in ("scheme", "singletons"):
                raise unknown_name("option", name, ["batch_size", "scheme", "singletons"])
            if name == "scheme" and value is not None and value not in schemes:
                raise unknown_name("scheme", value, schemes)
            if name == "singletons" and not isinstance(value, bool):
                raise AnaphorError(f"singletons must be True or False, not {value!r}")
        return {}, options, {}

    def preprocess(self, given: Any, position: int = 0) -> Request:  # type: ignore[override]
        return parse_request(given, position)

    def _forward(  # type: ignore[override]
        self, requests: list[Request], scheme: str | None = None, singletons: bool = False
    ) -> list[Clusters]:
        scheme = scheme or self.model.config.schemes[0]
        runs = groupby(requests, key=lambda request: (request.mentions is None, request.query is None))
        return [clusters for _, run in runs for clusters in self._cluster(list(run), scheme, singletons)]

    def postprocess(self, request: Request, clusters: Clusters) -> dict[str, Any]:  # type: ignore[override]
        return build_result(request, clusters)

    def _cluster(self, requests: list[Request], scheme: str, singletons: bool) -> list[Clusters]:
        """All `requests` have mentions or none does, and so with a query."""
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
        mentions = None if requests[0].mentions is None else self._tensor(sorted(given))
        batch = self.featurizer.collate([self.featurizer.encode(document) for document in documents]).to(self.device)
        if queries:
            found = self.model.predict_queries(batch, scheme, self._tensor(queries), mentions)
            found = [cluster for cluster in found if singletons or len(cluster) > 1]
        else:
            found = self.model.predict(batch, scheme, singletons, mentions)
        for cluster in found:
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

    def _tensor(self, spans: list[Span]) -> torch.Tensor:
        return torch.tensor(spans, dtype=torch.long, device=self.device).view(-1, 2)
