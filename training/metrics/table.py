"""Scores as a table for a terminal."""

from collections.abc import Mapping
from typing import Any

from .scores import PARTS

_LABELS = {
    "mentions": "Mentions",
    "muc": "MUC",
    "b_cubed": "B-cubed",
    "ceaf_m": "CEAF-m",
    "ceaf_e": "CEAF-e",
    "blanc": "BLANC",
    "lea": "LEA",
}


def format_scores(scores: Mapping[str, Any]) -> str:
    """The result of `score_clusters` in percent, one metric a line."""
    rows = [["", "Recall", "Precision", "F1"]]
    for name, label in _LABELS.items():
        rows.append([label, *(f"{100 * scores[name][part]:.2f}" for part in PARTS)])
    rows.append(["CoNLL", "", "", f"{100 * scores['conll']:.2f}"])
    return "\n".join("{:<8}{:>8}{:>11}{:>8}".format(*row) for row in rows)
