"""Scores as a table for a terminal."""

from collections.abc import Mapping, Sequence
from typing import Any
from unicodedata import east_asian_width

from .scores import PARTS, Score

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
    """The table that `anaphor score` prints: in percent, one metric a line.

    Args:
        scores: a result of `score_clusters` or `score_files`.

    Example:
        >>> print(format_scores(score_files("dev.conll", "predicted.jsonl")))
    """
    rows = {label: scores[name] for name, label in _LABELS.items()}
    return format_table(rows, "CoNLL", f"{100 * scores['conll']:.2f}")


def format_table(scores: Mapping[str, Score], last_label: str, last_value: str) -> str:
    rows = [["", "Recall", "Precision", "F1"]]
    rows += [[label, *(f"{100 * score[part]:.2f}" for part in PARTS)] for label, score in scores.items()]
    rows.append([last_label, "", "", last_value])
    return format_rows(rows)


def format_rows(rows: Sequence[Sequence[str]]) -> str:
    """The first column is set to the left, and the others to the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        label
        + _padding(label, widths[0])
        + "".join(_padding(cell, width + 2) + cell for cell, width in zip(cells, widths[1:], strict=True))
        for label, *cells in rows
    )


def _width(cell: str) -> int:
    """On a terminal, where a Chinese character takes two columns."""
    return len(cell) + sum(east_asian_width(character) in "WF" for character in cell)


def _padding(cell: str, width: int) -> str:
    return " " * (width - _width(cell))


def format_named_scores(scores: Mapping[str, float]) -> str:
    return "\n".join(f"{name}: {100 * value:.2f}" for name, value in scores.items())
