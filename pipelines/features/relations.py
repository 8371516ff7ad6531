"""Turns texts with entities into the pairs that a model of relations scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...configuration.errors import AnaphorError
from ..text.document import Document
from .passages import EntityFeaturizer, Passage

MAX_ENTITIES = 500  # every ordered pair is scored


@dataclass(frozen=True)
class RelationRequest:
    document: Document  # its clusters are the entities
    passage: tuple[Passage, np.ndarray] | None = None  # None without a pair to score
    distances: np.ndarray | None = None  # [heads, tails]
    id: object = None  # the caller's, for the result


def relation_request(document: Document, featurizer: EntityFeaturizer) -> RelationRequest:
    if len(document.clusters) > MAX_ENTITIES:
        raise AnaphorError(f"it has {len(document.clusters):,} entities, and the limit is {MAX_ENTITIES}; split it")
    if len(document.clusters) < 2:
        return RelationRequest(document)
    # Relation corpora mark no pronouns, and a dozen of them would drown an entity's one name.
    entities = [
        [span for span in spans if not document.language.is_pronoun(document.text[slice(*span)])] or spans
        for spans in document.clusters
    ]
    passage, mentions = featurizer.with_entities(document.text, entities)
    return RelationRequest(document, (passage, mentions), passage.distances(entities))


def collate_requests(requests: Sequence[RelationRequest], featurizer: EntityFeaturizer) -> dict[str, np.ndarray]:
    """At least one has a passage. Pairs come by document, then head, then tail."""
    passages = []
    pairs = []
    distances = []
    first_entity = 0
    for request in requests:
        if request.passage is None or request.distances is None:
            continue
        is_pair = ~np.eye(len(request.distances), dtype=bool)  # [heads, tails]
        passages.append(request.passage)
        pairs.append(np.argwhere(is_pair) + first_entity)
        distances.append(request.distances[is_pair])
        first_entity += len(is_pair)
    return featurizer.collate(passages) | {"pairs": np.concatenate(pairs), "distances": np.concatenate(distances)}
