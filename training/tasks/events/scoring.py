"""Scores the pipelines on a corpus of events, the same way during training and in `anaphor evaluate`."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import accumulate
from typing import Self

from ....configuration.errors import AnaphorError
from ....model_cards.card import Score
from ....pipelines.text.requests import Request
from ....pipelines.text.spans import Span
from ...corpora.corpus import Corpus, name_and_terms
from ...corpora.event_records import EventDocument
from ...corpora.events import EVENT_CORPORA, read_events
from ...evaluation import Result
from ...metrics import score_clusters
from ...recipe import Source
from .examples import cluster_keys

ClusterByMention = dict[tuple[int, Span], Hashable]  # the cluster of each mention, by its document and span
_DOWNLOADS = {name: each.download for name, each in EVENT_CORPORA.items()}


class EventCorpus(Corpus[EventDocument]):
    @classmethod
    def read(cls, source: Source, split: str, data_dir: str | None, encoding: str) -> Self:
        split = source.split or split
        documents = read_events(source.corpus, split, data_dir, encoding)[: source.documents]
        if not any(document.events for document in documents):
            raise AnaphorError(f"{source.corpus}: the {split} data marks no event")
        name, terms = name_and_terms(source.corpus, _DOWNLOADS)
        return cls(name, split, documents, terms=terms)

    def gold(self, kind: str) -> ClusterByMention:
        """Of "events" or "entities"."""
        keys = zip(self.documents, cluster_keys(self.documents, kind), strict=True)
        return {
            (index, mark.span): key
            for index, (document, own) in enumerate(keys)
            for mark, key in zip(getattr(document, kind) or [], own, strict=True)
            if self._is_annotated(index, mark.span)
        }

    def links(self, kind: str) -> bool:
        return any(self.gold(kind).values())

    def with_gold_mentions(self, kind: str) -> list[Request]:
        spans = defaultdict(list)
        for index, span in sorted(self.gold(kind)):
            spans[index].append(span)
        return [Request(each.document, mentions=spans[index]) for index, each in enumerate(self.documents)]

    def found(self, results: Sequence[Result]) -> ClusterByMention:
        """Only in the annotated text can a prediction be judged."""
        return {
            (index, span): cluster["id"]
            for index, result in enumerate(results)
            for cluster in result["clusters"]
            for mention in cluster["mentions"]
            if self._is_annotated(index, span := (mention["start"], mention["end"]))
        }

    def trigger_f1(self, events: Callable[..., Result]) -> float:
        """Quickly: the pipeline reads only the annotated text, as one document."""
        stretches = [
            (index, start, each.text[start:end])
            for index, each in enumerate(self.documents)
            for start, end in ([(0, len(each.text))] if each.annotated is None else each.annotated)
        ]
        starts = accumulate((len(text) + 2 for *_, text in stretches), initial=0)
        places = {
            first + offset: (index, start + offset)
            for first, (index, start, text) in zip(starts, stretches, strict=False)
            for offset in range(len(text))
        }
        result = events("\n\n".join(text for *_, text in stretches), singletons=True, max_characters=2**62)
        found: ClusterByMention = {}
        for mention in (mention for cluster in result["clusters"] for mention in cluster["mentions"]):
            index, start = places[mention["start"]]
            found[index, (start, start + len(mention["text"]))] = None
        return mention_f1(self.gold("events"), found)

    def all_scores(self, events: Callable[..., list[Result]], entities: Callable[..., list[Result]]) -> Iterator[Score]:
        """`events` and `entities` are pipelines, or stand in for them."""
        raw = self.texts
        gold = self.gold("events")
        from_raw = self.found(events(raw, cross_document=True, singletons=True))
        yield Score(self.name, self.split, "raw text, exact spans", "trigger F1", mention_f1(gold, from_raw))
        if self.links("events"):
            given = self.with_gold_mentions("events")
            found = self.found(events(given, cross_document=True, singletons=True))
            yield from self.conll("cross-document events", "gold mentions", gold, found)
            yield from self.conll("cross-document events", "raw text", gold, from_raw)
            for conditions, inputs in [("gold mentions", given), ("raw text", raw)]:
                found = self.found(events(inputs, singletons=True))
                yield from self.conll("within-document events", conditions, within(gold), within(found))
        if self.links("entities"):
            found = self.found(entities(self.with_gold_mentions("entities"), cross_document=True, singletons=True))
            yield from self.conll("cross-document entities", "gold mentions", self.gold("entities"), found)

    def conll(self, job: str, conditions: str, gold: ClusterByMention, found: ClusterByMention) -> Iterator[Score]:
        """With singletons, and without. The corpus is scored as one document."""
        for kept in (True, False):
            value = score_clusters([_clusters(gold)], [_clusters(found)], singletons=kept)["conll"]
            rule = f"{conditions}, singletons {'kept' if kept else 'dropped'}"
            yield Score(self.name, self.split, rule, f"CoNLL F1, {job}", value)

    def _is_annotated(self, index: int, span: Span) -> bool:
        stretches = self.documents[index].annotated
        return stretches is None or any(start <= span[0] < end for start, end in stretches)


def within(labelled: ClusterByMention) -> ClusterByMention:
    return {mention: (mention[0], cluster) for mention, cluster in labelled.items()}


def mention_f1(gold: ClusterByMention, found: ClusterByMention) -> float:
    return 2 * len(gold.keys() & found.keys()) / max(len(gold) + len(found), 1)


def _clusters(labelled: ClusterByMention) -> list[list[Hashable]]:
    clusters: dict[Hashable, list[Hashable]] = defaultdict(list)
    for mention, cluster in labelled.items():
        clusters[cluster].append(mention)
    return list(clusters.values())
