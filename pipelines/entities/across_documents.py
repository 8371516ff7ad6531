"""The entities of a collection: found in each document by an entity model, then merged by an event model."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ..batching import batches
from ..text.requests import Request
from ..text.spans import Span
from .resolver import Resolver
from .results import Prediction

if TYPE_CHECKING:
    from .collection import CollectionLinker


def resolve_collection(
    requests: Sequence[Request], resolver: Resolver, linker: "CollectionLinker", singletons: bool
) -> list[Prediction]:
    """The predictions share their clusters' ids."""
    within = _resolve_each(requests, resolver)
    documents = [request.document for request in requests]
    merged = linker.link("entity", documents, list(map(_unscored_clusters, within)), True, singletons)
    return [_with_own_scores(prediction, own) for prediction, own in zip(merged, within, strict=True)]


def _resolve_each(requests: Sequence[Request], resolver: Resolver) -> list[Prediction]:
    # One order for any order of the input.
    order = sorted(range(len(requests)), key=lambda at: (requests[at].document.text, requests[at].given_spans))
    # A mention that is alone in its document may have company elsewhere.
    in_batches = (resolver.resolve(batch, singletons=True) for batch in batches(requests[at] for at in order))
    by_position = dict(zip(order, (each for batch in in_batches for each in batch), strict=True))
    return [by_position[position] for position in range(len(requests))]


def _unscored_clusters(prediction: Prediction) -> list[list[Span]]:
    return [[(start, end) for start, end, _ in cluster] for cluster in prediction.clusters]


def _with_own_scores(merged: Prediction, within: Prediction) -> Prediction:
    """The scores within a document are the calibrated ones."""
    scores = {(start, end): score for cluster in within.clusters for start, end, score in cluster}
    clusters = [[(start, end, scores[start, end]) for start, end, _ in cluster] for cluster in merged.clusters]
    return replace(merged, clusters=clusters, evidence=within.evidence, speakers=within.speakers)
