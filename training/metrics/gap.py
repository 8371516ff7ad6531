"""GAP's scores: F1 over pairs of a pronoun and a name, overall and by the pronoun's gender."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...pipelines.text.spans import Span
from ..corpora.gap import GapDocument
from .scores import Score, score_of
from .table import format_table

_GENDERS = ("masculine", "feminine")


def score_gap(documents: Sequence[GapDocument], clusters: Sequence[Sequence[Span]]) -> dict[str, Any]:
    """`clusters` has the pronoun's for each document. `bias` is feminine F1 over masculine, or None without both."""
    pairs = [
        (
            document.gender,
            is_meant,
            any(_matches_name(mention, name) for mention in cluster if mention != document.pronoun),
        )
        for document, cluster in zip(documents, clusters, strict=True)
        for name, is_meant in document.names
    ]

    def score(*genders: str) -> Score:
        outcomes = [(is_meant, is_chosen) for gender, is_meant, is_chosen in pairs if gender in genders]
        right = outcomes.count((True, True))
        meant = right + outcomes.count((True, False))
        chosen = right + outcomes.count((False, True))
        return score_of(right / max(meant, 1), right / max(chosen, 1))

    scores = {"overall": score(*_GENDERS)} | {gender: score(gender) for gender in _GENDERS}
    masculine = scores["masculine"]["f1"]
    feminine = scores["feminine"]["f1"]
    return {**scores, "bias": feminine / masculine if masculine and feminine else None}


def _matches_name(mention: Span, name: Span) -> bool:
    """GAP's names leave out titles and appositions, so one span need only hold the other."""
    return (min(mention[0], name[0]), max(mention[1], name[1])) in (tuple(mention), name)


def format_gap_scores(scores: Mapping[str, Any]) -> str:
    rows = {name.capitalize(): scores[name] for name in ("overall", *_GENDERS)}
    return format_table(rows, "Bias F/M", "none" if scores["bias"] is None else f"{scores['bias']:.2f}")
