"""Resolves a text of any length part by part, with a memory of a fixed size."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from ..batch import DocumentBatch
from ..entities import Cluster
from ..layers.links import Links
from .cast import Cast, names_of
from .evidence import Evidence
from .mention_table import MentionTable

_WORDS_PER_REMEMBERED_MENTION, _WORDS_PER_REMEMBERED_NAME = 4, 2  # of a part, so that one field sizes all


class Book:
    """The linker sees the latest mentions before a part's own. Entities that have left those come back by name."""

    def __init__(self, model: Any, scheme: str, with_evidence: bool = False) -> None:
        self.model, self.scheme = model, scheme
        self.cast = Cast(model.config.words_per_part // _WORDS_PER_REMEMBERED_NAME)
        self.clusters: list[Cluster] = []  # by entity, singletons included
        self.evidence: list[Evidence] | None = [] if with_evidence else None  # of each part
        self.recent: MentionTable | None = None
        self.recent_entities: list[int] = []
        self.words = self.sentences = 0  # read so far

    @torch.no_grad()
    def read(self, part: DocumentBatch, mentions: Tensor | None = None) -> None:
        """`mentions` [mentions, 2] count words from the start of the part."""
        tokens = self.model.read(part)
        found, table = self.model.find_mentions(tokens, part, self.scheme, mentions)
        table = replace(table, facts=table.facts.shifted(self.words, self.sentences))
        table = table if self.recent is None else self.recent.followed_by(table)
        known = len(self.recent_entities)
        firsts: dict[int, int] = {}
        settled = [firsts.setdefault(entity, index) for index, entity in enumerate(self.recent_entities)]
        links = self.model.linker(table, known)
        groups, confidences = self.model.decode(links, self.scheme, settled)
        if self.evidence is not None:
            spans = torch.stack([table.facts.starts, table.facts.ends], dim=1)
            link_bias = self.model.config.link_biases.get(self.scheme, 0.0)
            self.evidence.append(Evidence.of(links, link_bias, spans, self.model.tag_words(tokens, part), known))

        names = names_of(found, part).tolist()
        entities = self._entities(self._without_strays(groups, names, links), names)
        columns = (found.starts + self.words, found.ends + self.words, found.probabilities)
        for index, (start, end, probability) in enumerate(
            zip(*(each.tolist() for each in columns), strict=True), known
        ):
            score = probability if groups[index] == index else confidences[index]
            self.clusters[entities[index - known]].append((start, end, score))

        kept = slice(-self.model.config.words_per_part // _WORDS_PER_REMEMBERED_MENTION, None)
        self.recent, self.recent_entities = table[kept], (self.recent_entities + entities)[kept]
        self.words, self.sentences = self.words + len(part.sentences), self.sentences + int(part.sentences[-1])
        self.cast.trim()

    def _without_strays(self, groups: list[int], names: list[int], links: Links) -> list[int]:
        """The new mentions' groups. One who returns may be linked to a stranger, as the linker has forgotten them.

        So a name that an absent entity bears starts a group, and the mentions that lean on it most go along.
        """
        known, present = len(self.recent_entities), set(self.recent_entities)
        moved, returned = list(groups), dict[int, int]()
        best = links.candidates.gather(1, links.scores.argmax(1, keepdim=True))[:, 0].tolist() if groups else []
        for index, name in enumerate(names, known):
            if (entity := self.cast.recall([name])) is not None and entity not in present:
                moved[index] = returned.setdefault(entity, len(groups) + index)
            elif entity is None and best[index] < index and groups[best[index]] == groups[index]:
                moved[index] = moved[best[index]]
        return moved[known:]

    def _entities(self, groups: list[int], names: list[int]) -> list[int]:
        """The entity of each new mention. A name outweighs a link, which also heals an entity that was split."""
        members = defaultdict(list)
        for group, name in zip(groups, names, strict=True):
            members[group].append(name)
        entities = {}
        for group, own in members.items():
            named, goes_on = list(filter(None, own)), group < len(self.recent_entities)
            entity = self.cast.recall(named)
            if entity is None and goes_on:
                entity = self.recent_entities[group]
            if entity is None:
                entity = len(self.clusters)
                self.clusters.append([])
            if len(own) + len(self.clusters[entity]) > 1:
                self.cast.add(entity, named)
            entities[group] = entity
        return [entities[group] for group in groups]
