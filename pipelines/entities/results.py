"""Builds the plain dict that a pipeline returns."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..languages.base import Language
from ..text.requests import Request
from ..text.spans import Span, WordRange
from .evidence import Evidence
from .naming import Naming, Use, UseReader, name_entity

ScoredSpan = tuple[int, int, float]


@dataclass(frozen=True)
class Prediction:
    """One document's clusters, in characters."""

    clusters: list[list[ScoredSpan]]
    ids: list[int] | None = None  # by default they count from 0, by first mention
    details: dict[Span, dict[str, Any]] = field(default_factory=dict)  # more fields for a mention
    evidence: Evidence | None = None  # by the words of the request's prose
    types: list[str | None] | None = None  # of each cluster, from a model that has types
    namings: list[Naming] | None = None  # of each cluster; by default, from its mentions in this document
    speakers: dict[WordRange, ScoredSpan] = field(default_factory=dict)  # a mention, for each turn and quotation


def build_result(request: Request, prediction: Prediction, language: str | None = None) -> dict[str, Any]:
    document = request.document

    def mention(start: int, end: int, score: float) -> dict[str, Any]:
        found = {"start": start, "end": end, "text": document.text[start:end], "score": round(score, 4)}
        if request.has_given_words:
            found["word_start"], found["word_end"] = document.word_range((start, end))
        return found | prediction.details.get((start, end), {})

    clusters = list(map(sorted, prediction.clusters))
    order = sorted(range(len(clusters)), key=clusters.__getitem__)
    ids = range(len(order)) if prediction.ids is None else [prediction.ids[index] for index in order]
    namings = _namings(request, prediction)
    return {
        "text": document.text,
        "language": language,
        "clusters": [
            {
                "id": cluster_id,
                "representative": namings[index].representative,
                "names": list(namings[index].names),
                "type": prediction.types[index] if prediction.types else None,
                "mentions": [mention(*span) for span in clusters[index]],
            }
            for cluster_id, index in zip(ids, order, strict=True)
        ],
    }


def spans_of(result: Mapping[str, Any]) -> list[list[Span]]:
    """A result's clusters, as character spans."""
    return [[(mention["start"], mention["end"]) for mention in cluster["mentions"]] for cluster in result["clusters"]]


def scores_of(result: dict[str, Any]) -> list[list[float]]:
    return [[mention["score"] for mention in cluster["mentions"]] for cluster in result["clusters"]]


def with_shared_names(
    requests: Sequence[Request], predictions: Sequence[Prediction], representatives: Mapping[int, str] | None = None
) -> list[Prediction]:
    """Calls each id the same in all documents, whatever their order. The caller may have given `representatives`."""
    uses: dict[int, list[Use]] = defaultdict(list)
    languages: dict[int, Language] = {}
    for request, prediction in sorted(zip(requests, predictions, strict=True), key=lambda pair: pair[0].document.text):
        reader = UseReader(request.prose)
        for shared_id, cluster in zip(prediction.ids or [], prediction.clusters, strict=True):
            uses[shared_id] += _uses_in(cluster, reader)
            languages[shared_id] = reader.language
    namings = {shared_id: name_entity(own, languages[shared_id]) for shared_id, own in uses.items()}
    for shared_id, given in (representatives or {}).items():
        namings[shared_id] = namings[shared_id]._replace(representative=given)
    return [replace(each, namings=[namings[shared_id] for shared_id in each.ids or []]) for each in predictions]


def _namings(request: Request, prediction: Prediction) -> list[Naming]:
    if prediction.namings is not None or not prediction.clusters:
        return prediction.namings or []
    reader = UseReader(request.prose)
    return [name_entity(_uses_in(cluster, reader), reader.language) for cluster in prediction.clusters]


def _uses_in(cluster: list[ScoredSpan], reader: UseReader) -> list[Use]:
    return reader.uses((start, end) for start, end, _ in sorted(cluster))
