"""Turns texts with entities into the pairs that a model of relations scores.

A model that was trained on single articles relates any two entities that it is shown together. So a text is cut into
stories that fit a window, and only the entities of one story are paired.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..text.document import Document
from ..text.spans import Span, WordRange
from ..text.stories import Sentence, find_stories
from .passages import EntityFeaturizer, Passage


class EntityMention(NamedTuple):
    span: Span
    entity: int
    is_name: bool  # else it counts only in an excerpt that has no name of its entity
    spelling: str | None = None  # a name that the model reads in its place


class PlacedMention(NamedTuple):
    span: Span  # in its excerpt's text
    sentence: Span  # in the document's
    is_name: bool


@dataclass(frozen=True)
class Excerpt:
    """Sentences that the model reads together."""

    passage: Passage
    entities: list[int]  # the document's number for each of its own; two or more
    mentions: list[list[PlacedMention]]  # of each

    @property
    def names(self) -> list[list[Span]]:
        """What each entity's vector is made of. A dozen pronouns would drown its one name."""
        return [[each.span for each in own if each.is_name] or [each.span for each in own] for own in self.mentions]

    @property
    def pairs(self) -> np.ndarray:
        """[pairs, 2] of its own entities, by head and then tail."""
        return np.argwhere(~np.eye(len(self.entities), dtype=bool))


def given_mentions(document: Document, featurizer: EntityFeaturizer) -> list[EntityMention]:
    """Those of its clusters, if it has a pair. Refuses an entity that cannot be read."""
    if len(document.clusters) < 2:
        return []
    featurizer.with_entities(document.text, document.clusters)
    return [
        EntityMention(span, entity, is_name=not document.language.is_pronoun(document.text[slice(*span)]))
        for entity, spans in enumerate(document.clusters)
        for span in spans
    ]


class ExcerptCutter:
    """Cuts one document, and gives only the excerpts that have a pair."""

    def __init__(self, document: Document, mentions: Sequence[EntityMention], featurizer: EntityFeaturizer) -> None:
        self.document = document
        self.featurizer = featurizer
        self.whole = featurizer.passage(document.text)
        readable = [mention for mention in mentions if self._tokens(mention.span) <= featurizer.text_tokens]
        self.sentences = self._cut_sentences(readable) if readable else []
        self.spans = list(map(document.character_span, self.sentences))
        self.mentions: list[list[EntityMention]] = [[] for _ in self.sentences]
        for mention in sorted(readable, key=lambda mention: mention.span):
            first_word, _ = document.word_range(mention.span)
            self.mentions[bisect_right(self.sentences, first_word, key=lambda words: words[0]) - 1].append(mention)
        self.runs = self._find_stories()

    def drop_far_references(self) -> None:
        """Those to an entity that their story does not name: one wrong link would give it a stranger's facts."""
        for run in self.runs:
            named = {mention.entity for index in run for mention in self.mentions[index] if mention.is_name}
            for index in run:
                self.mentions[index] = [mention for mention in self.mentions[index] if mention.entity in named]

    def stories(self) -> Iterator[Excerpt]:
        return filter(None, map(self._excerpt, self.runs))

    def single_sentences(self) -> Iterator[Excerpt]:
        return filter(None, (self._excerpt(range(index, index + 1)) for index in range(len(self.sentences))))

    def _find_stories(self) -> list[range]:
        sentences = []
        for words, span, mentions in zip(self.sentences, self.spans, self.mentions, strict=True):
            names = [mention for mention in mentions if mention.is_name]  # a wrong link must not join two stories
            first_name = self.document.word_range(names[0].span)[0] if names else None
            sentences.append(Sentence(words, self._tokens(span), frozenset(name.entity for name in names), first_name))
        return find_stories(self.document, sentences, self.featurizer.text_tokens)

    def _tokens(self, span: Span) -> int:
        return len(self.whole.tokens_of(span))

    def _cut_sentences(self, mentions: Sequence[EntityMention]) -> list[WordRange]:
        """One that is too long for a window is cut, and none ends within a mention."""
        document = self.document
        ranges = (document.word_range(mention.span) for mention in mentions)
        inner_words = {word for first, end in ranges for word in range(first + 1, end)}
        sentence_starts = set(document.sentence_starts)
        sentences = []
        first = 0
        for word in range(1, len(document.words)):
            is_full = self._tokens(document.character_span((first, word + 1))) > self.featurizer.text_tokens
            if word not in inner_words and (word in sentence_starts or is_full):
                sentences.append((first, word))
                first = word
        return [*sentences, (first, len(document.words))]

    def _excerpt(self, sentences: range) -> Excerpt | None:
        text = self.document.text
        pieces = []
        done = self.spans[sentences[0]][0]
        shift = -done  # from the document's offsets to the excerpt's
        placed: dict[int, list[PlacedMention]] = defaultdict(list)
        for index in sentences:
            for (start, end), entity, is_name, spelling in self.mentions[index]:
                new_start = start + shift
                if spelling:
                    pieces += [text[done:start], spelling]
                    shift += len(spelling) - (end - start)
                    done = end
                span = (new_start, end + shift)
                placed[entity].append(PlacedMention(span, self.spans[index], is_name or bool(spelling)))
        passage = self.featurizer.passage("".join(pieces) + text[done : self.spans[sentences[-1]][1]])
        readable = {entity: [each for each in own if passage.places(each.span)] for entity, own in placed.items()}
        entities = sorted(entity for entity, own in readable.items() if own)
        return Excerpt(passage, entities, [readable[entity] for entity in entities]) if len(entities) > 1 else None


def collate_excerpts(excerpts: Sequence[Excerpt], featurizer: EntityFeaturizer) -> dict[str, np.ndarray]:
    """Pairs come by excerpt, then head, then tail."""
    passages = []
    pairs = []
    distances = []
    first_entity = 0
    for excerpt in excerpts:
        names = excerpt.names
        heads, tails = excerpt.pairs.T
        passages.append((excerpt.passage, excerpt.passage.mentions(names)))
        pairs.append(excerpt.pairs + first_entity)
        distances.append(excerpt.passage.distances(names)[heads, tails])
        first_entity += len(names)
    return featurizer.collate(passages) | {"pairs": np.concatenate(pairs), "distances": np.concatenate(distances)}
