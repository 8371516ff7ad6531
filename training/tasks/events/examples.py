"""A marked document as the tensors of training."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch

from ....configuration.events import ROLES
from ....modeling.batch import GoldMentions, WordBounds
from ....modeling.events.batch import UNKNOWN, EventLabels
from ....pipelines.features.events import EventFeaturizer, Excerpt, sentences_touching
from ....pipelines.text.spans import Span
from ...corpora.event_records import Entity, Event, EventDocument
from ..labels import LabelCount, fitted_to, with_sentences_joined

_PART_WORDS = 1500


@dataclass(frozen=True)
class EventExample:
    excerpt: Excerpt
    triggers: np.ndarray  # [triggers, 3 + attributes] first word, last word, cluster and each value
    entities: np.ndarray  # [entities, 3]
    arguments: np.ndarray  # [arguments, 3] trigger, entity and role
    marks_entities: bool
    marks_arguments: bool
    corpus: str = ""  # its name in `repeats`

    @property
    def tokens(self) -> int:
        return sum(map(len, self.excerpt.words.tokens))


@dataclass(frozen=True)
class ExampleGroup:
    """Examples that a step must read together."""

    examples: list[EventExample]

    @property
    def tokens(self) -> int:
        return sum(example.tokens for example in self.examples)


def cluster_keys(documents: Sequence[EventDocument], kind: str) -> list[list[Hashable]]:
    """For each of a corpus's "events" or "entities". One without a name is alone; if none has one, all are `None`."""
    marks: list[list[Event | Entity]] = [getattr(document, kind) or [] for document in documents]
    is_linked = any(mark.cluster for each in marks for mark in each)
    return [
        [(mark.cluster or (index, mark.span)) if is_linked else None for mark in each]
        for index, each in enumerate(marks)
    ]


def number_clusters(keys: Iterable[Hashable]) -> tuple[dict[Hashable, int], int]:
    """From 1, with the singletons last, and how many are not singletons."""
    sizes = Counter(keys)
    numbers = {key: number for number, (key, _) in enumerate(sizes.most_common(), 1)}
    return numbers, sum(size > 1 for size in sizes.values())


def fitted(marked: EventDocument, count: LabelCount) -> EventDocument:
    """With words and sentences that fit its marks, which are counted."""
    given = marked.document
    triggers = [event.span for event in marked.events]
    entities = [entity.span for entity in marked.entities or []]
    fillers = _fillers(marked)
    spans = {*triggers, *entities, *fillers}
    if marked.parse:  # other words would shift it, so a mark takes the whole words that it touches
        document = with_sentences_joined(given, spans, count.max_width)
    else:
        document = fitted_to(given, spans, count.max_width)
    read = {word for sentence in sentences_touching(document, marked.annotated) for word in range(*sentence)}
    outside = {span for span in spans if marked.annotated is not None and document.word_range(span)[0] not in read}
    for start, end in sorted(outside):
        count.add_one(given.text[start:end], "left out (outside the annotated text)")
    for kind in (triggers, dict.fromkeys(entities + fillers)):
        count.add(given, document, ([span] for span in kind if span not in outside))
    return replace(marked, document=document)


def in_parts(marked: EventDocument) -> list[EventDocument]:
    """Runs of its annotated sentences, as a step scores every pair of its mentions."""
    document = marked.document
    words = 0
    parts: dict[int, list[Span]] = {}
    for start, end in sentences_touching(document, marked.annotated):
        parts.setdefault(words // _PART_WORDS, []).append(document.character_span((start, end)))
        words += end - start
    return [replace(marked, annotated=part) for part in parts.values()]


def example_of(
    marked: EventDocument, event_clusters: list[int], entity_clusters: list[int], featurizer: EventFeaturizer
) -> EventExample:
    """A mark outside the annotated text is left out."""
    entities = marked.entities or []
    fillers = _fillers(marked)
    document = marked.document
    excerpt = featurizer.encode(document, marked.annotated, marked.parse)

    def words_of(span: Span) -> WordBounds | None:
        first, end = document.word_range(span)
        return excerpt.find((first, end)) if first < end else None

    named = dict.fromkeys(map(words_of, fillers), 0)
    named |= {words_of(entity.span): cluster for entity, cluster in zip(entities, entity_clusters, strict=True)}
    entity_rows = {words: row for row, words in enumerate(sorted(filter(None, named)))}
    events = {
        words_of(event.span): (event, cluster) for event, cluster in zip(marked.events, event_clusters, strict=True)
    }
    triggers = []
    arguments = []
    attributes = featurizer.config.trigger_labels
    for row, words in enumerate(sorted(filter(None, events))):
        event, cluster = events[words]
        values = [_value_number(event.attributes.get(name), known) for name, known in attributes.items()]
        triggers.append([*words, cluster, *values])
        filled = ((words_of(span), ROLES.index(role)) for role, span in event.arguments or [])
        arguments += [[row, entity_rows[filler], role] for filler, role in filled if filler]
    return EventExample(
        excerpt,
        np.array(triggers, np.int64).reshape(-1, 3 + len(attributes)),
        np.array([[*words, named[words]] for words in entity_rows], np.int64).reshape(-1, 3),
        np.array(arguments, np.int64).reshape(-1, 3),
        marks_entities=marked.entities is not None or bool(fillers),
        marks_arguments=any(event.arguments is not None for event in marked.events),
    )


def _value_number(value: str | None, known: list[str]) -> int:
    if value in known:
        return known.index(value)
    return 0 if len(known) == 1 else UNKNOWN


def _fillers(marked: EventDocument) -> list[Span]:
    return [span for event in marked.events for _, span in event.arguments or []]


def labels_of(examples: Sequence[EventExample]) -> EventLabels:
    def joined(tables: list[np.ndarray], *sizes: list[int]) -> torch.Tensor:
        """The first two columns count over the batch, in items of which each example has so many."""
        shifts = np.cumsum([[0, 0], *zip(*sizes, strict=True)], axis=0)
        moved = [each + np.pad(shift, (0, each.shape[1] - 2)) for each, shift in zip(tables, shifts, strict=False)]
        return torch.from_numpy(np.concatenate(moved))

    words = [len(each.excerpt) for each in examples]
    triggers = [each.triggers for each in examples]
    entities = [each.entities for each in examples]
    events = joined(triggers, words, words)
    named = joined(entities, words, words)
    return EventLabels(
        triggers=GoldMentions(events[:, :2], events[:, 2], torch.ones(len(examples), dtype=torch.bool)),
        entities=GoldMentions(named[:, :2], named[:, 2], torch.tensor([each.marks_entities for each in examples])),
        attributes=events[:, 3:],
        arguments=joined([each.arguments for each in examples], list(map(len, triggers)), list(map(len, entities))),
        has_arguments=torch.tensor([each.marks_arguments for each in examples]),
    )
