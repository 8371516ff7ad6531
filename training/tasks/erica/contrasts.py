"""Builds pre-training batches: a query for entity discrimination, and documents that share a relation."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import torch
from torch import Tensor

from ....pipelines.features.passages import EntityFeaturizer
from ...corpora.relation_records import Fact, RelationDocument
from .base import PassageWithMentions

_UNRELATED_PER_DOCUMENT = 32
Query = tuple[RelationDocument, Fact]


@dataclass(frozen=True)
class Contrast:
    """One example. All its random choices follow from `seed`."""

    query: Query | None
    group: list[RelationDocument]
    seed: int


def draw_contrasts(
    for_entities: Sequence[RelationDocument],
    for_relations: Sequence[RelationDocument],
    group_size: int,
    random: np.random.Generator,
) -> Iterator[Contrast]:
    """Each fact `for_entities` is asked, and each document `for_relations` leads a group. One may be empty."""
    having = defaultdict(list)  # the documents with each relation
    for index, document in enumerate(for_relations):
        for relation in dict.fromkeys(fact.relation for fact in document.facts):
            having[relation].append(index)

    def group(index: int) -> list[RelationDocument]:
        facts = for_relations[index].facts
        alike = having[facts[random.integers(len(facts))].relation]
        drawn = random.choice(len(alike), min(group_size, len(alike)), replace=False)
        members = list(dict.fromkeys([index, *(alike[position] for position in drawn)]))
        return [for_relations[member] for member in members[:group_size]]

    def in_turn(size: int) -> Iterator[int]:
        while True:
            yield from random.permutation(size).tolist()

    queries = [(document, fact) for document in for_entities for fact in document.facts]
    asked = in_turn(len(queries))
    leading = in_turn(len(for_relations))
    for seed in random.integers(2**31, size=max(len(queries), len(for_relations))).tolist():
        query = queries[next(asked)] if queries else None
        documents = group(next(leading)) if for_relations else []
        yield Contrast(query, documents, seed)


def read_queries(queries: Sequence[Query], featurizer: EntityFeaturizer) -> list[PassageWithMentions]:
    """Each document follows its relation's name and its head's. Entities are pooled from the document alone."""
    return [
        featurizer.with_entities(document.text, document.clusters, f"{fact.label} {document.names(fact.head)[0]}")
        for document, fact in queries
    ]


def query_labels(queries: Sequence[Query], entities: int, all_tails: bool = False) -> dict[str, Tensor]:
    """For queries that lead a batch of so many `entities`. Other right tails are no rivals, unless `all_tails`."""
    candidates = torch.zeros(len(queries), entities, dtype=torch.bool)
    heads = []
    tails = []
    first = 0  # the number of a document's first entity
    for row, (document, fact) in zip(candidates, queries, strict=True):
        unknown = {each for pair in document.unlabelled if fact.head in pair for each in pair}
        left_out = {fact.head} | unknown | (set() if all_tails else right_tails(document, fact))
        own = [entity for entity in range(len(document.clusters)) if entity == fact.tail or entity not in left_out]
        row[[first + entity for entity in own]] = True
        heads.append(first + fact.head)
        tails.append(first + fact.tail)
        first += len(document.clusters)
    return {"heads": torch.tensor(heads).long(), "tails": torch.tensor(tails).long(), "candidates": candidates}


def right_tails(document: RelationDocument, fact: Fact) -> set[int]:
    return {each.tail for each in document.facts if (each.head, each.relation) == (fact.head, fact.relation)}


def pair_labels(
    documents: Sequence[RelationDocument], first: int, rows: Mapping[str, int], random: np.random.Generator
) -> dict[str, Tensor]:
    """Every pair that has a fact, and some that have none. The documents' entities are numbered from `first`."""
    pairs: list[tuple[int, int]] = []
    holding: list[tuple[int, int]] = []  # a pair and a relation's row
    for document in documents:
        related = {pair: index for index, pair in enumerate(dict.fromkeys(fact[:2] for fact in document.facts))}
        holding += [(len(pairs) + related[fact[:2]], rows[fact.relation]) for fact in document.facts]
        known = {*related, *document.unlabelled, *(pair[::-1] for pair in document.unlabelled)}
        unrelated = [pair for pair in permutations(range(len(document.clusters)), 2) if pair not in known]
        drawn = [unrelated[index] for index in random.permutation(len(unrelated))[:_UNRELATED_PER_DOCUMENT]]
        pairs += [(first + head, first + tail) for head, tail in [*related, *drawn]]
        first += len(document.clusters)
    relations = torch.zeros(len(pairs), len(rows), dtype=torch.bool)
    relations[tuple(torch.tensor(holding).long().view(-1, 2).T)] = True
    return {"pairs": torch.tensor(pairs).long().view(-1, 2), "relations": relations}


def maskable_tokens(passages: Sequence[PassageWithMentions], inputs: Mapping[str, Tensor]) -> Tensor:
    """[windows, length] true for the texts' tokens outside all mentions."""
    maskable = torch.zeros_like(inputs["input_ids"], dtype=torch.bool)
    windows = [(len(passage.opening), len(window)) for passage, _ in passages for window in passage.windows]
    for row, (first, length) in zip(maskable, windows, strict=True):
        row[first : first + length] = True
    for window, first, last, _ in inputs["mentions"].tolist():
        maskable[window, first : last + 1] = False
    return maskable
