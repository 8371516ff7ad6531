"""The entities that a span model finds: its mentions, their links, and a decoder over those."""

from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from ..runtimes.steps.links import LinkScores
from ..runtimes.steps.span import FindMentions, FoundMentions, MentionColumns, ScoreLinks
from ..text.document import Document
from ..text.requests import Request
from .books import BookReader
from .clusters import Cluster, bounds_array, bounds_in, clusters_holding, gather_clusters
from .decoders.table import link_decoder
from .evidence import Evidence
from .memory.guesses import guesses_of
from .memory.memory import EntityMemory
from .request_batch import RequestBatch
from .resolver import Resolver

if TYPE_CHECKING:
    from ...configuration.span import SpanCorefConfig

# Of a part, so that one field of the config sizes all.
_WORDS_PER_RECENT_MENTION = 4
_WORDS_PER_NAME_WORD = 2


class SpanResolver(Resolver):
    config: "SpanCorefConfig"

    @property
    def entity_types(self) -> list[str]:
        return self.config.entity_types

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
        reading = FindMentions(self._arrays(batch), self.scheme, given, self.with_evidence)
        found = self.runtime.run(reading)
        links = self._links(reading, found.columns)
        if self.config.decodes_by_memory:
            clusters = list(self._remembered(batch, found, links))
        else:
            clusters = gather_clusters(
                link_decoder(self.config)(links, []), found.spans, found.probabilities, found.types
            )
        return clusters, Evidence.of(links, found.spans, found.word_tags) if self.with_evidence else None

    def _links(self, reading: FindMentions, columns: MentionColumns, settled: int = 0) -> LinkScores:
        return self.runtime.run(ScoreLinks(columns, settled)).biased(self.link_bias)

    def _remembered(self, batch: RequestBatch, found: FoundMentions, links: LinkScores) -> Iterator[Cluster]:
        """Each document has a memory of its own."""
        first_rows = np.searchsorted(found.spans[:, 0], batch.first_words).tolist()
        guesses = guesses_of(found, self.entity_types)
        for index, rows in enumerate(pairwise(first_rows)):
            first_word = batch.first_words[index]
            own = slice(*rows)
            memory = self._memory(batch.documents[index], batch)
            own_links = LinkScores(links.candidates[own] - own.start, links.scores[own])
            memory.read(
                bounds_in(found.spans[own] - first_word), found.probabilities[own].tolist(), own_links, guesses[own]
            )
            memory.end_work(len(memory.document.words))
            batch.speakers[index] = memory.speakers()
            for cluster in memory.clusters():
                yield [mention._replace(words=mention.words.shifted(first_word)) for mention in cluster]

    def _read_book(self, batch: RequestBatch) -> tuple[list[Cluster], Evidence | None]:
        (document,) = batch.documents
        decoder = None if self.config.decodes_by_memory else link_decoder(self.config)
        settings = (self.scheme, self._links, self.config.words_per_part, self.entity_types, self.with_evidence)
        reader = BookReader(self.runtime, self._memory(document, batch), decoder, *settings)
        found = reader.read(self.featurizer.encode(document), self.featurizer, batch.mentions)
        batch.speakers[0] = reader.memory.speakers()
        return found

    def _memory(self, document: Document, batch: RequestBatch) -> EntityMemory:
        size = self.config.words_per_part
        memory = EntityMemory(document, size // _WORDS_PER_RECENT_MENTION, size // _WORDS_PER_NAME_WORD)
        memory.has_given_mentions = bool(batch.given_spans)
        if self.known:
            memory.seed(self.known)
        return memory
