"""Runs an event model over documents, topic by topic, so that memory does not grow with their number."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import torch
from tqdm import tqdm

from ...configuration.events import ROLES
from ...modeling.batch import GoldMentions
from ..features.events import EventFeaturizer, Excerpt
from ..runtimes.tensors import as_tensors
from ..text.document import Document
from ..text.requests import Request
from ..text.spans import Span
from .results import Prediction
from .topics import find_topics, terms_of

Kind = Literal["trigger", "entity"]
Given = list[list[Span]] | None  # a document's clusters so far, if its mentions are not to be detected


@dataclass
class _Linked:
    span: Span
    cluster: Hashable  # in the whole collection
    score: float
    details: dict[str, Any] = field(default_factory=dict)


class CollectionLinker:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.featurizer = model, EventFeaturizer(tokenizer, model.config)

    def topics(self, documents: Sequence[Document]) -> list[list[int]]:
        config = self.model.config
        terms, sizes = [terms_of(each) for each in documents], [len(each.words) for each in documents]
        return find_topics(terms, sizes, config.topic_threshold, config.max_topic_words)

    @torch.no_grad()
    def link(
        self, kind: Kind, documents: Sequence[Document], given: Sequence[Given], together: bool, singletons: bool
    ) -> list[Prediction]:
        """Unless they are linked `together`, each document stands alone."""
        # One order for any order of the input, down to the rounding.
        order = sorted(range(len(documents)), key=lambda at: (documents[at].text, documents[at].words, given[at] or []))
        topics = self.topics([documents[at] for at in order]) if together else [[at] for at in range(len(order))]
        linked: list[list[_Linked]] = [[] for _ in documents]
        for topic in tqdm(topics, unit="topic", leave=False, delay=2, disable=None if together else True):
            members = [order[at] for at in topic]
            found = self._link_topic(kind, [documents[at] for at in members], [given[at] for at in members])
            for member, mention in found:
                mention.cluster = topic[0], mention.cluster
                linked[members[member]].append(mention)
        if together:
            return _predictions(linked, singletons)
        return [_predictions([mentions], singletons)[0] for mentions in linked]

    def _link_topic(self, kind: Kind, documents: list[Document], given: list[Given]) -> Iterator[tuple[int, _Linked]]:
        if kind == "entity" and len(documents) == 1:  # there is nothing to merge
            yield from ((0, _Linked(span, number, 1.0)) for number, each in enumerate(given[0] or []) for span in each)
            return
        spans = [None if clusters is None else [span for each in clusters for span in each] for clusters in given]
        proses = [Request(each, mentions=own).prose for each, own in zip(documents, spans, strict=True)]
        read = [prose.in_place for prose in proses]
        excerpts = list(map(self.featurizer.encode, read, spans))
        parts = [excerpts]
        if len(excerpts) == 1:
            cuts = excerpts[0].words.cut(self.model.config.max_topic_words, count_words=True)
            parts = [[excerpts[0][start:end]] for start, end in cuts]
        for number, part in enumerate(parts):
            for member, mention in self._link_part(kind, read, part, given) if any(part) else []:
                if given[member] is None and proses[member].is_only_code(mention.span):
                    continue
                for argument in mention.details.get("arguments", []):
                    argument["text"] = documents[member].text[argument["start"] : argument["end"]]
                mention.cluster = number, mention.cluster
                yield member, mention

    def _link_part(
        self, kind: Kind, documents: list[Document], excerpts: list[Excerpt], given: list[Given]
    ) -> Iterator[tuple[int, _Linked]]:
        model = self.model
        places = [(member, place) for member, excerpt in enumerate(excerpts) for place in excerpt.places.tolist()]

        def in_characters(words: Sequence[int]) -> Span:
            (member, start), (_, end) = places[words[0]], places[words[1]]
            return documents[member].character_span((start, end + 1))

        mentions, as_given = _given_mentions(documents, excerpts, given)
        arguments = {"triggers" if kind == "trigger" else "entities": mentions.to(model.device)}
        output = model(as_tensors(self.featurizer.collate(excerpts), model.device), **arguments)
        spans, clusters, scores = (output[f"{kind}_{name}"].tolist() for name in ("spans", "clusters", "scores"))
        details: list[dict[str, Any]] = [{} for _ in spans]
        if kind == "trigger":
            types, entities = model.config.types, output.entity_spans.tolist()
            details = [{"type": types[row], "arguments": []} for row in output.trigger_attributes[:, 0].tolist()]
            for trigger, entity, role in output.arguments.tolist():
                start, end = in_characters(entities[entity])
                details[trigger]["arguments"].append({"role": ROLES[role], "start": start, "end": end})
        for words, cluster, score, more in zip(spans, clusters, scores, details, strict=True):
            for span in as_given.get(tuple(words)) or [in_characters(words)]:
                yield places[words[0]][0], _Linked(span, cluster, score, more)


def _given_mentions(
    documents: list[Document], excerpts: list[Excerpt], given: list[Given]
) -> tuple[GoldMentions, dict[Any, list[Span]]]:
    """Also, by their words in the batch, the offsets that they were given with."""
    as_given, numbers, first = defaultdict(list), {}, 0
    for document, excerpt, clusters in zip(documents, excerpts, given, strict=True):
        for number, cluster in enumerate(clusters or [], 1):
            for span in cluster:
                if found := excerpt.find(document.word_range(span)):
                    as_given[words := (first + found[0], first + found[1])].append(span)
                    numbers[words] = number
        first += len(excerpt)
    rows = torch.tensor([(*words, number) for words, number in sorted(numbers.items())], dtype=torch.long).view(-1, 3)
    return GoldMentions(rows[:, :2], rows[:, 2], torch.tensor([each is not None for each in given])), as_given


def _predictions(linked: list[list[_Linked]], singletons: bool) -> list[Prediction]:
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
