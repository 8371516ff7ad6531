"""Between a caller's characters and a model's words."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, pairwise

from ...modeling.batch import WordBounds
from ..text.requests import Request
from ..text.spans import Span, WordRange
from .clusters import Cluster, ScoredMention, type_of
from .evidence import Evidence
from .results import Prediction, ScoredSpan

_SCORE_OF_A_LONE_SPEAKER = 0.5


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
        # For each document's turns and quotations, a mention of the speaker. Both count its own words.
        self.speakers: list[dict[WordRange, WordBounds]] = [{} for _ in requests]

    @property
    def has_words(self) -> bool:
        return self.first_words[-1] > 0

    def predictions(
        self, clusters: list[Cluster], evidence: Evidence | None, singletons: bool, entity_types: Sequence[str] = ()
    ) -> list[Prediction]:
        """One for each request, in its own characters."""
        by_document: list[list[list[ScoredSpan]]] = [[] for _ in self.requests]
        types: list[list[str | None]] = [[] for _ in self.requests]
        for cluster in clusters:
            index = bisect_right(self.first_words, cluster[0].words.first) - 1
            kept = [mention for mention in cluster if self._may_stay(mention.words, index)]
            if len(kept) > 1 or (kept and singletons):
                by_document[index].append(
                    [(*span, mention.score) for mention in kept for span in self._spans(mention.words, index)]
                )
                types[index].append(type_of(kept, entity_types))
        clusters_of = {mention.words: cluster for cluster in clusters for mention in cluster}
        return [
            Prediction(
                own,
                evidence=evidence and evidence.within(*words),
                types=types[index],
                speakers=self._speakers(index, clusters_of),
            )
            for index, (own, words) in enumerate(zip(by_document, pairwise(self.first_words), strict=True))
        ]

    def _speakers(self, index: int, clusters_of: dict[WordBounds, Cluster]) -> dict[WordRange, ScoredSpan]:
        """Each by the first of its mentions that may stay."""
        speakers = {}
        for spoken, words in self.speakers[index].items():
            words = words.shifted(self.first_words[index])
            cluster = clusters_of.get(words, [ScoredMention(words, _SCORE_OF_A_LONE_SPEAKER)])
            if mention := next((each for each in cluster if self._may_stay(each.words, index)), None):
                speakers[spoken] = (*self._spans(mention.words, index)[0], mention.score)
        return speakers

    def _may_stay(self, words: WordBounds, index: int) -> bool:
        if self.mentions is not None and words not in self.given_spans:  # the name that opens a turn
            return False
        prose = self.requests[index].prose
        if not (prose.code or prose.added) or words in self.given_spans:
            return True
        return prose.may_be_mention(words.shifted(-self.first_words[index]).as_range())

    def _spans(self, words: WordBounds, index: int) -> list[Span]:
        if words in self.given_spans:
            return self.given_spans[words]
        return [self.documents[index].character_span(words.shifted(-self.first_words[index]).as_range())]
