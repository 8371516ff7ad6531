"""The entities that CorefQA finds: the answers to its queries, and a decoder over those."""

from dataclasses import replace
from typing import TYPE_CHECKING, cast

import numpy as np

from ...modeling.corefqa.batch import QueryBatch
from ..features.queries import QueryFeaturizer
from ..runtimes.steps.corefqa import AnswerQueries, AskAboutDoubts
from ..runtimes.steps.links import LinkScores
from ..runtimes.steps.span import FindMentions, MentionColumns, ScoreLinks
from ..text.requests import Request
from .clusters import Cluster, bounds_array, bounds_in, gather_clusters
from .decoders.edges import cluster_of_query, decode_edges, edges_of
from .evidence import Evidence
from .request_batch import RequestBatch
from .span_resolver import SpanResolver

if TYPE_CHECKING:
    from ...configuration.corefqa import CorefQAConfig


class CorefQAResolver(SpanResolver):
    """After a first pass, the answers only change its scores, and all else is as for a span model."""

    featurizer_class = QueryFeaturizer
    config: "CorefQAConfig"

    def _is_read_alone(self, request: Request) -> bool:
        return self.config.first_pass and super()._is_read_alone(request)

    def _arrays(self, batch: RequestBatch) -> QueryBatch[np.ndarray]:
        arrays = cast(QueryBatch[np.ndarray], super()._arrays(batch))
        return replace(arrays, queries=bounds_array(batch.queries) if batch.queries else None)

    def _links(self, reading: FindMentions, columns: MentionColumns, settled: int = 0) -> LinkScores:
        first = self.runtime.run(ScoreLinks(columns, settled))
        scores = first.scores
        if self.config.asks:
            batch = cast(QueryBatch[np.ndarray], reading.batch)
            step = AskAboutDoubts(batch, self.scheme, columns, first.candidates, scores, settled, reading.words_before)
            scores = scores + self.config.answer_weight * self.runtime.run(step).changes
        return LinkScores(first.candidates, scores).biased(self.link_bias)

    def _find_clusters(self, batch: RequestBatch, singletons: bool) -> tuple[list[Cluster], Evidence | None]:
        if self.config.first_pass:
            return super()._find_clusters(batch, singletons)
        arrays = self._arrays(batch)
        mentions = None if batch.mentions is None else bounds_array(batch.mentions)
        scores = self.runtime.run(AnswerQueries(arrays, self.scheme, mentions, arrays.queries))
        edges = edges_of(scores, self.link_bias)
        if batch.queries:  # each takes its own answers, and the rest is not resolved
            spans = bounds_in(scores.mention_spans)
            return [cluster_of_query(query, edges, spans) for query in scores.queries.tolist()], None
        decoded = decode_edges(edges, len(scores.mention_spans), self.config.cluster_decoder)
        clusters = gather_clusters(decoded, scores.mention_spans, scores.mention_probabilities)
        return self._worth_keeping(clusters, singletons), None
