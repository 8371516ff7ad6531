"""Has an event model read documents, a few thousand words at a time, and keeps their mentions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from ...modeling.batch import GoldMentions, WordBounds
from ...modeling.events.batch import MentionKind
from ..features.events import EventFeaturizer, Excerpt
from ..runtimes.interface import Runtime
from ..runtimes.steps.events import ReadMentions
from ..text.document import Document
from ..text.requests import Request
from ..text.spans import Span, WordRange
from .clusters import bounds_array, bounds_in
from .mention_store import MentionStore

Given = list[list[Span]] | None  # a document's clusters so far, if its mentions are not to be detected
_WORDS_AT_ONCE = 3000


@dataclass(slots=True)
class ReadMention:
    document: int
    words: WordRange
    spans: list[Span]  # as they were given; none for one that was found in markup
    given_cluster: int  # from 1 in its document; 0 if it was found
    type: int = 0
    arguments: list[tuple[int, WordRange]] = field(default_factory=list)  # each with the number of its role


class _GivenMention(NamedTuple):
    words: WordRange
    span: Span
    cluster: int


class _Part(NamedTuple):
    document: int
    excerpt: Excerpt
    given: list[_GivenMention]  # those that start in it


class CollectionReading:
    """The mentions of one `kind`, in text order. `store` has a row for each, and `partners` those of the other kind."""

    def __init__(
        self,
        kind: MentionKind,
        documents: Sequence[Document],
        given: Sequence[Given],
        featurizer: EventFeaturizer,
        runtime: Runtime,
    ) -> None:
        self.kind = kind
        self.given = given
        self.featurizer = featurizer
        self.runtime = runtime
        self.given_spans = [None if own is None else [span for each in own for span in each] for own in given]
        requests = (Request(each, mentions=own) for each, own in zip(documents, self.given_spans, strict=True))
        self.proses = [request.prose for request in requests]
        self.documents = [prose.in_place for prose in self.proses]
        self.mentions: list[ReadMention] = []
        self.store = MentionStore()
        self.partners = MentionStore()
        self.bags: list[np.ndarray] = []  # of each document
        self.words_read = 0
        for parts in self._batches():
            self._read(parts)

    def _batches(self) -> Iterator[list[_Part]]:
        """The encoder reads each sentence alone, so a long document loses nothing by being cut."""
        capacity = min(_WORDS_AT_ONCE, self.featurizer.config.max_topic_words)
        parts: list[_Part] = []
        words = 0
        progress = tqdm(self.documents, unit="document", leave=False, delay=2, disable=len(self.documents) == 1 or None)
        for number, document in enumerate(progress):
            excerpt = self.featurizer.encode(document, self.given_spans[number])
            self.bags.append(excerpt.bag.astype(np.float16))
            given = sorted(
                _GivenMention(document.word_range(span), span, cluster)
                for cluster, spans in enumerate(self.given[number] or [], 1)
                for span in spans
            )
            first_words = np.array([mention.words[0] for mention in given])
            for start, end in excerpt.words.cut(capacity, count_words=True):
                if parts and words + end - start > capacity:
                    yield parts
                    parts = []
                    words = 0
                low, high = np.searchsorted(first_words, [excerpt.places[start], excerpt.places[end - 1] + 1])
                parts.append(_Part(number, excerpt[start:end], given[low:high]))
                words += end - start
        if parts:
            yield parts

    def _read(self, parts: list[_Part]) -> None:
        batch = self.featurizer.collate([part.excerpt for part in parts])
        gold, given_spans = self._given_mentions(parts)
        if self.kind == "trigger":
            found = self.runtime.run(ReadMentions(batch, triggers=gold))
            own, others = found.triggers, found.entities
        else:
            found = self.runtime.run(ReadMentions(batch, entities=gold))
            own, others = found.entities, found.triggers

        numbers = [part.document for part in parts]
        places = np.concatenate([part.excerpt.places for part in parts]).tolist()
        given_clusters = dict(zip(bounds_in(gold.spans), gold.clusters.tolist(), strict=True))

        def in_document(bounds: WordBounds) -> WordRange:
            return places[bounds.first], places[bounds.last] + 1

        mentions = []
        for bounds, part in zip(bounds_in(own["spans"]), own["documents"].tolist(), strict=True):
            number = numbers[part]
            words = in_document(bounds)
            spans = given_spans.get(bounds, [])
            if not spans and self.proses[number].may_be_mention(words):
                spans = [self.documents[number].character_span(words)]
            mentions.append(ReadMention(number, words, spans, given_clusters.get(bounds, 0)))
        if self.kind == "trigger":
            types = own["attribute_0"][:, 1:].argmax(1)  # leaving out that of no event
            for mention, row in zip(mentions, types.tolist(), strict=True):
                mention.type = row
            entities = bounds_in(others["spans"])
            for trigger, entity, role in found.arguments.tolist():
                mentions[trigger].arguments.append((role, in_document(entities[entity])))

        if not self.featurizer.config.events_need_entities:  # they would take most of the memory
            others = {name: column[:0] for name, column in others.items()}
        self.store.add(own, numbers, self.words_read, len(self.partners))
        self.partners.add(others, numbers, self.words_read, len(self.mentions))
        self.mentions += mentions
        self.words_read += len(places)

    def _given_mentions(self, parts: list[_Part]) -> tuple[GoldMentions[np.ndarray], dict[WordBounds, list[Span]]]:
        """Also, by their words in the batch, the offsets that they were given with."""
        given_spans = defaultdict(list)
        cluster_numbers = {}
        first_word = 0
        for part in parts:
            for mention in part.given:
                if found := part.excerpt.find(mention.words):
                    words = found.shifted(first_word)
                    given_spans[words].append(mention.span)
                    cluster_numbers[words] = mention.cluster
            first_word += len(part.excerpt)
        in_order = sorted(cluster_numbers)
        mentions = GoldMentions(
            spans=bounds_array(in_order),
            clusters=np.array([cluster_numbers[words] for words in in_order], dtype=np.int64),
            labelled=np.array([self.given[part.document] is not None for part in parts]),
        )
        return mentions, given_spans
