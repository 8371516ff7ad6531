"""The entities that CorefQA finds: the answers to its queries, and a decoder over those."""

from typing import TYPE_CHECKING, cast

import numpy as np

from ...modeling.corefqa.batch import QueryBatch
from ..features.queries import QueryFeaturizer
from ..runtimes.steps.corefqa import AnswerQueries
from .clusters import Cluster, bounds_array, bounds_in, gather_clusters
from .decoders.edges import cluster_of_query, decode_edges, edges_of
from .request_batch import RequestBatch
from .resolver import Resolver

if TYPE_CHECKING:
    from ...configuration.corefqa import CorefQAConfig


class CorefQAResolver(Resolver):
    featurizer_class = QueryFeaturizer
    config: "CorefQAConfig"

    def _find_clusters(self, batch: RequestBatch, singletons: bool) -> tuple[list[Cluster], None]:
        arrays = cast(QueryBatch[np.ndarray], self._arrays(batch))
        mentions = None if batch.mentions is None else bounds_array(batch.mentions)
        queries = bounds_array(batch.queries) if batch.queries else None
        scores = self.runtime.run(AnswerQueries(arrays, self.scheme, mentions, queries))
        edges = edges_of(scores, self.link_bias)
        if batch.queries:  # each takes its own answers, and the rest is not resolved
            spans = bounds_in(scores.mention_spans)
            return [cluster_of_query(query, edges, spans) for query in scores.queries.tolist()], None
        decoded = decode_edges(edges, len(scores.mention_spans), self.config.cluster_decoder)
        clusters = gather_clusters(decoded, scores.mention_spans, scores.mention_probabilities)
        return self._worth_keeping(clusters, singletons), None
