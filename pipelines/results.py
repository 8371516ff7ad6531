"""Builds the plain dict that a pipeline returns."""

from collections import Counter
from typing import Any

from .inputs import Request
from .lexicon import is_pronoun
from .segmentation import Span

ScoredSpan = tuple[int, int, float]
_LONGEST_NAME = 6  # words


def build_result(request: Request, clusters: list[list[ScoredSpan]]) -> dict[str, Any]:
    """`clusters` are in characters."""
    document = request.document

    def mention(start: int, end: int, score: float) -> dict[str, Any]:
        found = {"start": start, "end": end, "text": document.text[start:end], "score": round(score, 4)}
        if request.has_given_words:
            found["word_start"], found["word_end"] = document.word_range((start, end))
        return found

    ordered = [[mention(*span) for span in cluster] for cluster in sorted(map(sorted, clusters))]
    return {
        "text": document.text,
        "clusters": [
            {
                "id": index,
                "representative": representative([each["text"] for each in mentions]),
                "mentions": mentions,
            }
            for index, mentions in enumerate(ordered)
        ],
    }


def spans_of(result: dict[str, Any]) -> list[list[Span]]:
    """A result's clusters, as character spans."""
    return [[(mention["start"], mention["end"]) for mention in cluster["mentions"]] for cluster in result["clusters"]]


def scores_of(result: dict[str, Any]) -> list[list[float]]:
    return [[mention["score"] for mention in cluster["mentions"]] for cluster in result["clusters"]]


def representative(phrases: list[str]) -> str:
    """The first name, else the first noun phrase, else the most frequent pronoun."""
    nouns = [phrase for phrase in phrases if not is_pronoun(phrase)]
    if not nouns:
        return Counter(phrases).most_common(1)[0][0]
    # "Ravi's" names Ravi less well than any plain form does.
    nouns.sort(key=lambda phrase: phrase.endswith(("'s", "’s", "'", "’")))
    return next(filter(looks_like_name, nouns), nouns[0])


def looks_like_name(phrase: str) -> bool:
    words = phrase.split()
    return 0 < len(words) <= _LONGEST_NAME and words[0][0].isupper() and words[-1][0].isupper()
