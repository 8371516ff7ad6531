"""Builds the plain dict that a pipeline returns."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..languages.base import Language
from ..text.requests import Request
from ..text.spans import Span
from .evidence import Evidence

ScoredSpan = tuple[int, int, float]
_CLEAR_LEAD = 2  # uses


@dataclass(frozen=True)
class Prediction:
    """One document's clusters, in characters."""

    clusters: list[list[ScoredSpan]]
    ids: list[int] | None = None  # by default they count from 0, by first mention
    details: dict[Span, dict[str, Any]] = field(default_factory=dict)  # more fields for a mention
    evidence: Evidence | None = None  # by the words of the request's prose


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
    ordered = [[mention(*span) for span in clusters[index]] for index in order]
    return {
        "text": document.text,
        "language": language,
        "clusters": [
            {
                "id": index,
                "representative": representative(
                    [request.prose.phrase((each["start"], each["end"])) for each in mentions], document.language
                ),
                "mentions": mentions,
            }
            for index, mentions in zip(ids, ordered, strict=True)
        ],
    }


def spans_of(result: dict[str, Any]) -> list[list[Span]]:
    """A result's clusters, as character spans."""
    return [[(mention["start"], mention["end"]) for mention in cluster["mentions"]] for cluster in result["clusters"]]


def scores_of(result: dict[str, Any]) -> list[list[float]]:
    return [[mention["score"] for mention in cluster["mentions"]] for cluster in result["clusters"]]


def representative(phrases: list[str], language: Language) -> str:
    """The first name, else the first noun phrase, else the most frequent pronoun.

    One wrong link may put a stranger first, so a name or a noun phrase that is used clearly more often wins.
    """
    nouns = [phrase for phrase in phrases if not language.is_pronoun(phrase)]
    if not nouns:
        return Counter(phrases).most_common(1)[0][0]
    # "Ravi's" names Ravi less well than any plain form does.
    plain = [phrase for phrase in nouns if language.without_possessive(phrase) == phrase]
    names = list(filter(language.looks_like_name, plain)) or list(filter(language.looks_like_name, nouns))
    candidates = names or plain or nouns
    uses = Counter(phrase.lower() for phrase in candidates)
    most_used = max(candidates, key=lambda phrase: uses[phrase.lower()])
    return most_used if uses[most_used.lower()] >= uses[candidates[0].lower()] + _CLEAR_LEAD else candidates[0]
