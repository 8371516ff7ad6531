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
from ...metrics.arguments import score_arguments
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

    def found_across(self, link: Callable[..., list[Result]], inputs: Sequence[object]) -> ClusterByMention:
        """What a pipeline finds across documents, given each of the corpus's collections alone."""
        collections = defaultdict(list)
        for index, document in enumerate(self.documents):
            collections[document.collection].append(index)
        results: dict[int, Result] = {}
        for members in collections.values():
            own = link([inputs[index] for index in members], cross_document=True, singletons=True)
            results.update(zip(members, own, strict=True))
        found = self.found([results[index] for index in range(len(inputs))])
        return {mention: (self.documents[mention[0]].collection, cluster) for mention, cluster in found.items()}

    def argument_scores(self, events: Callable[..., list[Result]]) -> Iterator[Score]:
        """Of the roles that the corpus marks. A gold argument outside its trigger's sentence counts as missed."""
        marked = [(index, event) for index, each in enumerate(self.documents) for event in each.events]
        roles = {role for _, event in marked for role, _ in event.arguments or []}
        if not roles:
            return
        found = {
            (index, (mention["start"], mention["end"])): [
                (each["role"], (each["start"], each["end"])) for each in mention["arguments"] if each["role"] in roles
            ]
            for index, result in enumerate(events(self.with_gold_mentions("events"), singletons=True))
            for cluster in result["clusters"]
            for mention in cluster["mentions"]
        }
        triggers = [
            (event.arguments, found.get((index, event.span), []))
            for index, event in marked
            if event.arguments is not None and self._is_annotated(index, event.span)
        ]
        conditions = "gold triggers, overlapping spans"
        for name, value in zip(("precision", "recall", "F1"), score_arguments(triggers), strict=True):
            yield Score(self.name, self.split, conditions, f"argument {name}", value)
        in_any_role = score_arguments(triggers, needs_role=False)
        yield Score(self.name, self.split, f"{conditions}, any role", "argument F1", in_any_role.f1)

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
        from_raw = self.found_across(events, raw)
        yield Score(self.name, self.split, "raw text, exact spans", "trigger F1", mention_f1(gold, from_raw))
        yield from self.argument_scores(events)
        if self.links("events"):
            given = self.with_gold_mentions("events")
            found = self.found_across(events, given)
            yield from self.conll("cross-document events", "gold mentions", gold, found)
            yield from self.conll("cross-document events", "raw text", gold, from_raw)
            for conditions, inputs in [("gold mentions", given), ("raw text", raw)]:
                found = self.found(events(inputs, singletons=True))
                yield from self.conll("within-document events", conditions, within(gold), within(found))
        if self.links("entities"):
            found = self.found_across(entities, self.with_gold_mentions("entities"))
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
