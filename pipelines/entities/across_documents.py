"""The entities of a collection: found in each document by the model, then united by the memory."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..batching import batches
from ..text.document import Document
from ..text.requests import Request
from ..text.spans import Span
from .memory.collection_memory import CollectionMemory
from .memory.profiles import Profile, ProfileReader
from .resolver import Resolver
from .results import Prediction, ScoredSpan
from .topics import DocumentSpace, terms_of

if TYPE_CHECKING:
    from .collection import CollectionLinker

# Mean cosines of their documents.
_LIKENESS_OF_A_TOPIC = 0.45
_LIKENESS_OF_A_STORY = 0.1


def resolve_collection(
    requests: Sequence[Request], resolver: Resolver, linker: "CollectionLinker | None", singletons: bool
) -> list[Prediction]:
    """The predictions share their clusters' ids. A `linker` proposes further merges."""
    # One order for any order of the input.
    order = sorted(range(len(requests)), key=lambda at: (requests[at].document.text, requests[at].given_spans))
    ordered = [requests[at] for at in order]
    # A mention that is alone in its document may have company elsewhere.
    within = [each for batch in batches(ordered) for each in resolver.resolve(batch, singletons=True)]
    entities = _entities_of(ordered, within, linker)
    places = sorted(range(len(order)), key=order.__getitem__)
    return _with_shared_ids([within[at] for at in places], [entities[at] for at in places], singletons)


def _entities_of(
    requests: Sequence[Request], within: Sequence[Prediction], linker: "CollectionLinker | None"
) -> list[list[Hashable]]:
    """For each cluster of each document, what stands for its entity in the collection."""
    clusters = list(map(_unscored_clusters, within))
    profiles = _profiles_of([request.document_for_model() for request in requests], clusters)
    for prediction, own in zip(within, profiles, strict=True):
        for profile, entity_type in zip(own, prediction.types or [], strict=False):
            profile.type = entity_type
    memory = CollectionMemory([profile for own in profiles for profile in own])
    if linker is not None:
        proposed = linker.link("entity", [request.document for request in requests], clusters, True, True)
        for group in _proposed_groups(proposed, clusters, profiles):
            memory.propose(group)
    return [list(map(memory.entity_of, own)) for own in profiles]


def _unscored_clusters(prediction: Prediction) -> list[list[Span]]:
    return [[(start, end) for start, end, _ in cluster] for cluster in prediction.clusters]


def _profiles_of(documents: Sequence[Document], clusters: Sequence[list[list[Span]]]) -> list[list[Profile]]:
    space = DocumentSpace(list(map(terms_of, documents)))
    topics = space.topics(_LIKENESS_OF_A_TOPIC)
    topic_of = {member: topic for topic, members in enumerate(topics) for member in members}
    profiles: list[list[Profile]] = [[] for _ in documents]
    for story, members in enumerate(space.topics(_LIKENESS_OF_A_STORY)):
        reader = ProfileReader((documents[member] for member in members), story)
        for member in members:
            profiles[member] = reader.profiles(documents[member], clusters[member], member, topic_of[member])
    return profiles


def _proposed_groups(
    proposed: Sequence[Prediction], clusters: Sequence[list[list[Span]]], profiles: Sequence[list[Profile]]
) -> list[list[Profile]]:
    groups = defaultdict(list)
    for prediction, own_clusters, own_profiles in zip(proposed, clusters, profiles, strict=True):
        numbered = zip(prediction.ids or [], _unscored_clusters(prediction), strict=True)
        ids = {span: number for number, cluster in numbered for span in cluster}
        for cluster, profile in zip(own_clusters, own_profiles, strict=True):
            if cluster[0] in ids:
                groups[ids[cluster[0]]].append(profile)
    return list(groups.values())


def _with_shared_ids(
    within: Sequence[Prediction], entities: Sequence[list[Hashable]], singletons: bool
) -> list[Prediction]:
    """Entities are numbered by their first mention in the collection."""
    sizes: Counter[Hashable] = Counter()
    for prediction, own in zip(within, entities, strict=True):
        for cluster, entity in sorted(zip(prediction.clusters, own, strict=True), key=lambda pair: min(pair[0])):
            sizes[entity] += len(cluster)
    ids = {entity: number for number, entity in enumerate(each for each in sizes if singletons or sizes[each] > 1)}
    types = _types_of(within, entities)
    predictions = []
    for prediction, own in zip(within, entities, strict=True):
        merged: dict[Hashable, list[ScoredSpan]] = defaultdict(list)
        for cluster, entity in zip(prediction.clusters, own, strict=True):
            if entity in ids:
                merged[entity] += cluster
        own_ids = [ids[entity] for entity in merged]
        own_types = list(map(types.get, merged))
        predictions.append(replace(prediction, clusters=list(merged.values()), ids=own_ids, types=own_types))
    return predictions


def _types_of(within: Sequence[Prediction], entities: Sequence[list[Hashable]]) -> dict[Hashable, str]:
    """An entity has one type in all documents: that of most of its mentions, whatever their order."""
    votes: dict[Hashable, Counter[str]] = defaultdict(Counter)
    for prediction, own in zip(within, entities, strict=True):
        for cluster, entity, entity_type in zip(prediction.clusters, own, prediction.types or [], strict=False):
            if entity_type is not None:
                votes[entity][entity_type] += len(cluster)
    return {entity: max(sorted(own), key=own.__getitem__) for entity, own in votes.items()}
