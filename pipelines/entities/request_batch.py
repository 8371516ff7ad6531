"""Between a caller's characters and a model's words."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ...modeling.batch import WordBounds
from ..text.requests import Request
from ..text.spans import Span
from .clusters import Cluster
from .evidence import Evidence
from .results import Prediction, ScoredSpan


class RequestBatch:
    """Requests that are read together, with their words counted over all. All or none give mentions, or a query."""

    def __init__(self, requests: Sequence[Request]) -> None:
        self.requests = requests
        self.documents = [request.document_for_model() for request in requests]
        self.first_words = list(accumulate((len(document.words) for document in self.documents), initial=0))
        # Given mentions come back with the offsets that they were given, white space and all.
        self.given_spans: dict[WordBounds, list[Span]] = defaultdict(list)
        self.queries: list[WordBounds] = []
        for request, document, first_word in zip(requests, self.documents, self.first_words, strict=False):
            for span in request.given_spans:
                words = WordBounds.of_range(document.word_range(span)).shifted(first_word)
                self.given_spans[words].append(span)
                if span == request.query:
                    self.queries.append(words)
        self.mentions = None if requests[0].mentions is None else sorted(self.given_spans)

    @property
    def has_words(self) -> bool:
        return self.first_words[-1] > 0

    def predictions(self, clusters: list[Cluster], evidence: Evidence | None, singletons: bool) -> list[Prediction]:
        """One for each request, in its own characters."""
        by_document: list[list[list[ScoredSpan]]] = [[] for _ in self.requests]
        for cluster in clusters:
            index = bisect_right(self.first_words, cluster[0].words.first) - 1
            kept = [mention for mention in cluster if self._may_stay(mention.words, index)]
            if len(kept) > 1 or (kept and singletons):
                by_document[index].append(
                    [(*span, mention.score) for mention in kept for span in self._spans(mention.words, index)]
                )
        return [
            Prediction(own, evidence=None if evidence is None else evidence.within(*words))
            for own, words in zip(by_document, pairwise(self.first_words), strict=True)
        ]

    def _may_stay(self, words: WordBounds, index: int) -> bool:
        prose = self.requests[index].prose
        if not (prose.code or prose.added) or words in self.given_spans:
            return True
        return prose.may_be_mention(words.shifted(-self.first_words[index]).as_range())

    def _spans(self, words: WordBounds, index: int) -> list[Span]:
        if words in self.given_spans:
            return self.given_spans[words]
        return [self.documents[index].character_span(words.shifted(-self.first_words[index]).as_range())]
