"""Links a collection's mentions with an event model. Each meets its nearest neighbours, wherever they stand."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from ...modeling.events.batch import Guidance, MentionKind
from ..features.events import EventFeaturizer
from ..languages.base import ProperName
from ..runtimes.interface import Runtime
from ..runtimes.steps.events import LinkBlock
from ..text.document import Document
from ..text.spans import Span
from .collection_reader import CollectionReading, Given, ReadMention
from .memory.circumstances import CircumstanceReader, Circumstances
from .memory.conflicts import votes_on
from .neighbours import cluster_in_blocks, groups_of
from .results import Prediction
from .topics import DocumentSpace, terms_of

if TYPE_CHECKING:
    from ...configuration.events import EventCorefConfig

_BLOCK = 512  # mentions that are compared at once
_STORY_SKETCH = 128
_STORY_WEIGHT = 1.5  # in the search for neighbours, against 1 for each of a mention's own views
_LIKENESS_ACROSS_TOPICS = 4 / 3  # times `topic_threshold`: documents so alike count as of one topic
_COST_OF_UNLIKENESS = 20.0  # logits, for each unit of cosine that two documents of different topics lack
_TELLING_WORDS = 60  # a shorter document may share few words with another of its story
_LEAST_DEMAND = 0.3  # of the likeness that is asked of longer ones


@dataclass(slots=True)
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

    def link(
        self, kind: MentionKind, documents: Sequence[Document], given: Sequence[Given], together: bool, singletons: bool
    ) -> list[Prediction]:
        """Unless they are linked `together`, each document stands alone."""
        # One order for any order of the input, down to the rounding.
        order = sorted(range(len(documents)), key=lambda at: (documents[at].text, documents[at].words, given[at] or []))
        groups = [list(range(len(order)))] if together else [[at] for at in range(len(order))]
        if together and kind == "entity":  # the memory unites names everywhere; "the ferry" is another in each story
            groups = DocumentSpace([terms_of(documents[at]) for at in order]).topics(self.config.topic_threshold)
        linked: list[list[_LinkedMention]] = [[] for _ in documents]
        for number, group in enumerate(groups):
            members = [order[at] for at in group]
            found = self._link_group(kind, [documents[at] for at in members], [given[at] for at in members])
            for member, mention in found:
                mention.cluster = number, mention.cluster
                linked[members[member]].append(mention)
        if together:
            return _predictions(linked, singletons)
        return [_predictions([mentions], singletons)[0] for mentions in linked]

    def _link_group(
        self, kind: MentionKind, documents: list[Document], given: list[Given]
    ) -> Iterator[tuple[int, _LinkedMention]]:
        if kind == "entity" and len(documents) == 1:  # there is nothing to merge
            yield from (
                (0, _LinkedMention(span, number, 1.0)) for number, each in enumerate(given[0] or []) for span in each
            )
            return
        for mention, cluster, score in self._clustered(kind, documents, given):
            details = self._details(mention, documents[mention.document]) if kind == "trigger" else {}
            yield from ((mention.document, _LinkedMention(span, cluster, score, details)) for span in mention.spans)

    def _clustered(
        self, kind: MentionKind, documents: list[Document], given: list[Given]
    ) -> list[tuple[ReadMention, int, float]]:
        reading = CollectionReading(kind, documents, given, self.featurizer, self.runtime)
        if not reading.mentions:
            return []
        blocks = _TriggerBlocks(self, reading) if kind == "trigger" else _EntityBlocks(self, reading)
        clusters = cluster_in_blocks(blocks.sketches(), blocks.link, blocks.start(), _BLOCK)
        return list(zip(reading.mentions, clusters.tolist(), blocks.scores.tolist(), strict=True))

    def _details(self, trigger: ReadMention, document: Document) -> dict[str, Any]:
        arguments = []
        for role, words in trigger.arguments:
            start, end = document.character_span(words)
            arguments.append({"role": self.roles[role], "start": start, "end": end, "text": document.text[start:end]})
        return {"type": self.config.types[trigger.type], "arguments": arguments}


class _Blocks(ABC):
    """Links one block of a reading's mentions at a time, and keeps each one's latest score."""

    def __init__(self, linker: CollectionLinker, reading: CollectionReading) -> None:
        self.config = linker.config
        self.runtime = linker.runtime
        self.reading = reading
        self.documents = reading.store.pop_column("documents")  # [mentions]
        self.scores = reading.store.pop_column("probabilities")

    def sketches(self) -> np.ndarray:
        return self.reading.store.pop_column("sketches")

    def start(self) -> np.ndarray:
        return np.arange(len(self.documents))

    @abstractmethod
    def link(self, rows: np.ndarray, start: np.ndarray) -> np.ndarray:
        """A `BlockLinker`."""

    def _run(self, rows: np.ndarray, guidance: Guidance[np.ndarray], are_alike: np.ndarray | bool = True) -> np.ndarray:
        reading = self.reading
        partner_rows = reading.store.partners_of(rows) if len(reading.partners) else rows[:0]
        own = reading.store.take(rows, partner_rows, reading.bags, are_alike)
        partners = reading.partners.take(partner_rows, rows, reading.bags)
        triggers, entities = (own, partners) if reading.kind == "trigger" else (partners, own)
        links = self.runtime.run(LinkBlock(reading.kind, triggers, entities, guidance))
        self.scores[rows] = links.scores
        return links.clusters


class _EntityBlocks(_Blocks):
    def start(self) -> np.ndarray:
        firsts: dict[tuple[int, int], int] = {}
        return np.array(
            [
                firsts.setdefault((mention.document, mention.given_cluster), row) if mention.given_cluster else row
                for row, mention in enumerate(self.reading.mentions)
            ]
        )

    def link(self, rows: np.ndarray, start: np.ndarray) -> np.ndarray:
        """The clusters that were given are already complete within their documents."""
        documents = self.documents[rows]
        bias = np.where(documents[:, None] == documents, -np.inf, 0).astype(np.float32)
        return self._run(rows, Guidance(start, bias))


class _TriggerBlocks(_Blocks):
    """The model is told how alike the triggers' documents are, and whether their circumstances agree."""

    def __init__(self, linker: CollectionLinker, reading: CollectionReading) -> None:
        super().__init__(linker, reading)
        self.space = DocumentSpace(list(map(terms_of, reading.documents)))
        lengths = np.array([len(document.words) for document in reading.documents])
        full_demand = _LIKENESS_ACROSS_TOPICS * self.config.topic_threshold
        self.demands = full_demand * (lengths / _TELLING_WORDS).clip(_LEAST_DEMAND, 1)  # [documents]
        self.topics = np.zeros(len(lengths), np.int64)  # [documents]
        for topic, members in enumerate(self.space.topics(self.config.topic_threshold)):
            self.topics[members] = topic
        self.circumstances: list[Circumstances] = []
        self.names: list[set[ProperName]] = [set() for _ in reading.documents]
        reader = CircumstanceReader(reading.documents, linker.featurizer.is_rare)
        for rows in groups_of(self.documents):
            triggers = [reading.mentions[row] for row in rows]
            events = [(each.words, [(linker.roles[role], at) for role, at in each.arguments]) for each in triggers]
            circumstances, self.names[triggers[0].document] = reader.read(triggers[0].document, events)
            self.circumstances += circumstances

    def sketches(self) -> np.ndarray:
        stories = self.space.sketches.reshape(len(self.names), -1, _STORY_SKETCH).sum(1)
        return np.concatenate([super().sketches(), (_STORY_WEIGHT * stories)[self.documents]], axis=1)

    def link(self, rows: np.ndarray, start: np.ndarray) -> np.ndarray:
        numbers, documents = np.unique(self.documents[rows], return_inverse=True)
        demands = np.minimum.outer(self.demands[numbers], self.demands[numbers])
        demands[self.topics[numbers, None] == self.topics[numbers]] = 0
        shortfalls = (demands - self.space.likeness(numbers)).clip(min=0)[np.ix_(documents, documents)]
        bias = -_COST_OF_UNLIKENESS * shortfalls
        votes = None
        if self.config.separates_conflicts:
            votes = votes_on([self.circumstances[row] for row in rows], self.names)
        return self._run(rows, Guidance(start, bias.astype(np.float32), votes), are_alike=shortfalls == 0)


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
