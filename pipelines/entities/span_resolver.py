"""The entities that a span model finds: its mentions, their links, and a decoder over those."""

from typing import TYPE_CHECKING

from ..runtimes.steps.span import FindMentions, ScoreLinks
from ..text.requests import Request
from .books import BookReader
from .clusters import Cluster, bounds_array, clusters_holding, gather_clusters
from .decoders.table import link_decoder
from .evidence import Evidence
from .request_batch import RequestBatch
from .resolver import Resolver

if TYPE_CHECKING:
    from ...configuration.span import SpanCorefConfig


class SpanResolver(Resolver):
    config: "SpanCorefConfig"

    def _is_read_alone(self, request: Request) -> bool:
        """A book is."""
        return len(request.document_for_model().words) > self.config.words_per_part

    def _find_clusters(self, batch: RequestBatch, singletons: bool) -> tuple[list[Cluster], Evidence | None]:
        read = self._read_book if self._is_read_alone(batch.requests[0]) else self._read_at_once
        clusters, evidence = read(batch)
        if batch.queries:
            return clusters_holding(batch.queries, self._worth_keeping(clusters, singletons=False)), evidence
        return self._worth_keeping(clusters, singletons), evidence

    def _read_at_once(self, batch: RequestBatch) -> tuple[list[Cluster], Evidence | None]:
        given = None if batch.mentions is None else bounds_array(batch.mentions)
        found = self.runtime.run(FindMentions(self._arrays(batch), self.scheme, given, self.with_evidence))
        links = self.runtime.run(ScoreLinks(found.columns)).biased(self.link_bias)
        decode = link_decoder(self.config)
        clusters = gather_clusters(decode(links, []), found.spans, found.probabilities)
        return clusters, Evidence.of(links, found.spans, found.word_tags) if self.with_evidence else None

    def _read_book(self, batch: RequestBatch) -> tuple[list[Cluster], Evidence | None]:
        decoder = link_decoder(self.config)
        words_per_part = self.config.words_per_part
        reader = BookReader(self.runtime, decoder, self.scheme, self.link_bias, words_per_part, self.with_evidence)
        return reader.read(self.featurizer.encode(batch.documents[0]), self.featurizer, batch.mentions)
