"""Lays out a graph of facts, so that a page needs no script to draw it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .facts import Fact

_MOST_NODES = 40  # more could not be read
_ROUNDS = 200
_LONGEST_LABEL = 24  # characters
# In pixels.
_STEP = np.array([230, 125])  # across and down; labels are wide
_CHARACTER = 7.5
_HEIGHT = 24
_MARGIN = np.array([110, 24])


class Box(NamedTuple):
    cluster: int
    label: str
    centre: list[float]
    size: list[float]


class Arrow(NamedTuple):
    """All the facts between two nodes. It is named for the surest, and points as that does."""

    start: list[float]
    end: list[float]
    label: str
    facts: list[Fact]


class Drawing(NamedTuple):
    size: list[float]
    boxes: list[Box]
    arrows: list[Arrow]
    is_partial: bool


def draw(facts: Sequence[Fact]) -> Drawing:
    """Of one fact or more, and only between the nodes that have the most."""
    counts = Counter(end["id"] for fact in facts for end in (fact.head, fact.tail))
    labels = {end["id"]: _shortened(end["representative"]) for fact in facts for end in (fact.head, fact.tail)}
    rows = {cluster: row for row, (cluster, _) in enumerate(counts.most_common(_MOST_NODES))}
    by_pair = defaultdict(list)
    for fact in sorted(facts, key=lambda fact: -fact.score):
        if fact.head["id"] in rows and fact.tail["id"] in rows:
            by_pair[frozenset([rows[fact.head["id"]], rows[fact.tail["id"]]])].append(fact)
    centres = _STEP * _layout(len(rows), list(by_pair)) + _MARGIN
    sizes = np.array([[_CHARACTER * (len(labels[cluster]) + 2), _HEIGHT] for cluster in rows])
    arrows = []
    for own in by_pair.values():
        head = rows[own[0].head["id"]]
        tail = rows[own[0].tail["id"]]
        start = _border(centres[head], sizes[head], centres[tail])
        end = _border(centres[tail], sizes[tail], centres[head])
        more = f" +{len(own) - 1}" if len(own) > 1 else ""
        arrows.append(Arrow(_pixels(start), _pixels(end), _shortened(own[0].label) + more, own))
    boxes = [Box(cluster, labels[cluster], _pixels(centres[row]), _pixels(sizes[row])) for cluster, row in rows.items()]
    return Drawing(_pixels(centres.max(0) + _MARGIN), boxes, arrows, len(rows) < len(counts))


def _layout(count: int, pairs: Sequence[frozenset[int]]) -> np.ndarray:
    """[nodes, 2] from 0, about as far apart as their paths are long: stress majorisation."""
    paths = np.where(np.eye(count), 0, np.inf)
    for first, second in pairs:
        paths[first, second] = paths[second, first] = 1
    for middle in range(count):
        paths = np.minimum(paths, paths[:, middle, None] + paths[middle])
    paths[np.isinf(paths)] = paths[np.isfinite(paths)].max() / 2 + 1.5
    weights = np.divide(1, paths**2, out=np.zeros_like(paths), where=paths > 0)
    places = np.random.default_rng(0).normal(size=(count, 2))
    for _ in range(_ROUNDS):
        gaps = places[:, None] - places  # [nodes, others, 2]
        directions = gaps / np.linalg.norm(gaps, axis=2, keepdims=True).clip(1e-9)
        wanted = places + paths[..., None] * directions
        places = (places + (weights[..., None] * wanted).sum(1) / weights.sum(1, keepdims=True)) / 2
    places -= places.mean(0)
    upright = places @ np.linalg.eigh(places.T @ places).eigenvectors  # a page has more room downwards
    return upright - upright.min(0)


def _border(centre: np.ndarray, size: np.ndarray, towards: np.ndarray) -> np.ndarray:
    """Where a line from a box's centre leaves it."""
    direction = towards - centre
    return centre + direction / max(2, *(np.abs(direction) / (size / 2 + 2)))


def _shortened(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _pixels(point: np.ndarray) -> list[float]:
    return point.round().tolist()
