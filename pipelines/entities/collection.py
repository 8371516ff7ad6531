"""Runs an event model over documents, topic by topic, so that memory does not grow with their number."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from tqdm import tqdm

from ...modeling.batch import GoldMentions, WordBounds
from ..features.events import EventFeaturizer, Excerpt
from ..runtimes.interface import Runtime
from ..runtimes.steps.events import LinkTopic, TopicScores
from ..text.document import Document
from ..text.requests import Request
from ..text.spans import Span
from .clusters import bounds_array, bounds_in
from .results import Prediction
from .topics import find_topics, terms_of

if TYPE_CHECKING:
    from ...configuration.events import EventCorefConfig

Kind = Literal["trigger", "entity"]
Given = list[list[Span]] | None  # a document's clusters so far, if its mentions are not to be detected


@dataclass
class _LinkedMention:
    span: Span
    cluster: Hashable  # in the whole collection
    score: float
    details: dict[str, Any] = field(default_factory=dict)


class CollectionLinker:
    def __init__(
        self, config: "EventCorefConfig", featurizer: EventFeaturizer, runtime: Runtime, roles: Sequence[str]
    ) -> None:
        self.config = config
        self.featurizer = featurizer
        self.runtime = runtime
        self.roles = roles  # the names of an argument's roles

    def topics(self, documents: Sequence[Document]) -> list[list[int]]:
        terms = [terms_of(document) for document in documents]
        sizes = [len(document.words) for document in documents]
        return find_topics(terms, sizes, self.config.topic_threshold, self.config.max_topic_words)

    def link(
        self, kind: Kind, documents: Sequence[Document], given: Sequence[Given], together: bool, singletons: bool
    ) -> list[Prediction]:
        """Unless they are linked `together`, each document stands alone."""
        # One order for any order of the input, down to the rounding.
        order = sorted(range(len(documents)), key=lambda at: (documents[at].text, documents[at].words, given[at] or []))
        topics = self.topics([documents[at] for at in order]) if together else [[at] for at in range(len(order))]
        linked: list[list[_LinkedMention]] = [[] for _ in documents]
        for topic in tqdm(topics, unit="topic", leave=False, delay=2, disable=None if together else True):
            members = [order[at] for at in topic]
            found = self._link_topic(kind, [documents[at] for at in members], [given[at] for at in members])
            for member, mention in found:
                mention.cluster = topic[0], mention.cluster
                linked[members[member]].append(mention)
        if together:
            return _predictions(linked, singletons)
        return [_predictions([mentions], singletons)[0] for mentions in linked]

    def _link_topic(
        self, kind: Kind, documents: list[Document], given: list[Given]
    ) -> Iterator[tuple[int, _LinkedMention]]:
        if kind == "entity" and len(documents) == 1:  # there is nothing to merge
            yield from (
                (0, _LinkedMention(span, number, 1.0)) for number, each in enumerate(given[0] or []) for span in each
            )
            return
        spans = [None if clusters is None else [span for each in clusters for span in each] for clusters in given]
        proses = [Request(each, mentions=own).prose for each, own in zip(documents, spans, strict=True)]
        read = [prose.in_place for prose in proses]
        excerpts = list(map(self.featurizer.encode, read, spans))
        parts = [excerpts]
        if len(excerpts) == 1:
            cuts = excerpts[0].words.cut(self.config.max_topic_words, count_words=True)
            parts = [[excerpts[0][start:end]] for start, end in cuts]
        for number, part in enumerate(parts):
            for member, mention in self._link_part(kind, read, part, given) if any(part) else []:
                if given[member] is None and not proses[member].may_be_mention(read[member].word_range(mention.span)):
                    continue
                for argument in mention.details.get("arguments", []):
                    argument["text"] = documents[member].text[argument["start"] : argument["end"]]
                mention.cluster = number, mention.cluster
                yield member, mention

    def _link_part(
        self, kind: Kind, documents: list[Document], excerpts: list[Excerpt], given: list[Given]
    ) -> Iterator[tuple[int, _LinkedMention]]:
        words = _ExcerptWords(documents, excerpts)
        batch = self.featurizer.collate(excerpts)
        mentions, given_spans = _given_mentions(documents, excerpts, given)
        if kind == "trigger":
            scores = self.runtime.run(LinkTopic(batch, triggers=mentions))
            columns = (scores.trigger_spans, scores.trigger_clusters, scores.trigger_scores)
            details = self._trigger_details(scores, words)
        else:
            scores = self.runtime.run(LinkTopic(batch, entities=mentions))
            columns = (scores.entity_spans, scores.entity_clusters, scores.entity_scores)
            details = [{} for _ in scores.entity_spans]
        spans, clusters, confidences = columns
        rows = zip(bounds_in(spans), clusters.tolist(), confidences.tolist(), details, strict=True)
        for bounds, cluster, confidence, own_details in rows:
            for span in given_spans.get(bounds) or [words.in_characters(bounds)]:
                yield words.document_of(bounds), _LinkedMention(span, cluster, confidence, own_details)

    def _trigger_details(self, scores: TopicScores, words: "_ExcerptWords") -> list[dict[str, Any]]:
        """Each trigger's type and arguments."""
        types = [self.config.types[row] for row in scores.trigger_attributes[:, 0].tolist()]
        details: list[dict[str, Any]] = [{"type": name, "arguments": []} for name in types]
        entities = bounds_in(scores.entity_spans)
        for trigger, entity, role in scores.arguments.tolist():
            start, end = words.in_characters(entities[entity])
            details[trigger]["arguments"].append({"role": self.roles[role], "start": start, "end": end})
        return details


class _ExcerptWords:
    """Where the words of a batch of excerpts are in their documents."""

    def __init__(self, documents: list[Document], excerpts: list[Excerpt]) -> None:
        self.documents = documents
        self.members = [member for member, excerpt in enumerate(excerpts) for _ in range(len(excerpt))]
        self.places = [place for excerpt in excerpts for place in excerpt.places.tolist()]

    def document_of(self, words: WordBounds) -> int:
        return self.members[words.first]

    def in_characters(self, words: WordBounds) -> Span:
        in_document = WordBounds(self.places[words.first], self.places[words.last])
        return self.documents[self.document_of(words)].character_span(in_document.as_range())


def _given_mentions(
    documents: list[Document], excerpts: list[Excerpt], given: list[Given]
) -> tuple[GoldMentions[np.ndarray], dict[WordBounds, list[Span]]]:
    """Also, by their words in the batch, the offsets that they were given with."""
    given_spans = defaultdict(list)
    cluster_numbers = {}
    first_word = 0
    for document, excerpt, clusters in zip(documents, excerpts, given, strict=True):
        for number, cluster in enumerate(clusters or [], 1):
            for span in cluster:
                if found := excerpt.find(document.word_range(span)):
                    words = found.shifted(first_word)
                    given_spans[words].append(span)
                    cluster_numbers[words] = number
        first_word += len(excerpt)
    in_order = sorted(cluster_numbers)
    mentions = GoldMentions(
        spans=bounds_array(in_order),
        clusters=np.array([cluster_numbers[words] for words in in_order], dtype=np.int64),
        labelled=np.array([clusters is not None for clusters in given]),
    )
    return mentions, given_spans


def _predictions(linked: list[list[_LinkedMention]], singletons: bool) -> list[Prediction]:
    """Clusters are numbered by their first mention in the collection."""
    sizes: dict[Hashable, int] = defaultdict(int)
    for mentions in linked:
        for mention in sorted(mentions, key=lambda mention: mention.span):
            sizes[mention.cluster] += 1
    ids = {cluster: number for number, cluster in enumerate(each for each in sizes if singletons or sizes[each] > 1)}
    predictions = []
    for mentions in linked:
        clusters = defaultdict(list)
        for mention in mentions:
            if mention.cluster in ids:
                clusters[ids[mention.cluster]].append((*mention.span, mention.score))
        predictions.append(Prediction(list(clusters.values()), list(clusters), {m.span: m.details for m in mentions}))
    return predictions
