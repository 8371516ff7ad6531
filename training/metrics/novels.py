"""Whether a novel's characters are kept apart: by their names, and by the *I* of what they say."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from statistics import fmean
from typing import Any

from ...pipelines.text.spans import Span
from ..corpora.pdnc import Novel
from .scores import score_of
from .table import format_rows

_LABELS = {"names_b_cubed": "Names B-cubed", "quoted_i": "Quoted I"}
Clusters = Sequence[Sequence[Span]]


def score_novels(novels: Sequence[Novel], predictions: Sequence[Clusters]) -> dict[str, Any]:
    """The means, and under `novels` the scores of each."""
    each = {novel.id: _score(novel, clusters) for novel, clusters in zip(novels, predictions, strict=True)}
    return {name: fmean(scores[name] for scores in each.values()) for name in _LABELS} | {"novels": each}


def format_novel_scores(scores: Mapping[str, Any]) -> str:
    named = [*scores["novels"].items(), ("Mean", scores)]
    rows = [[title, *(f"{100 * own[name]:.2f}" for name in _LABELS)] for title, own in named]
    return format_rows([["", *_LABELS.values()], *rows])


def _score(novel: Novel, clusters: Clusters) -> dict[str, float]:
    by_span = {span: number for number, cluster in enumerate(clusters) for span in cluster}
    by_end = {end: by_span[start, end] for start, end in sorted(by_span)}  # the shortest comes last
    # A use without a mention is alone.
    pairs: Counter[tuple[str, Hashable]] = Counter(
        (character, by_span.get(span, by_end.get(span[1], span))) for span, character in novel.name_uses.items()
    )
    stands_for = {cluster: character for (character, cluster), _ in reversed(pairs.most_common())}
    right = sum(stands_for.get(by_span.get(span)) == speaker for span, speaker in novel.quoted_selves.items())
    return {"names_b_cubed": _b_cubed(pairs), "quoted_i": right / max(1, len(novel.quoted_selves))}


def _b_cubed(pairs: Counter[tuple[str, Hashable]]) -> float:
    """From the number of uses for each character and cluster."""
    characters = Counter(character for character, _ in pairs.elements())
    clusters = Counter(cluster for _, cluster in pairs.elements())
    recall = sum(uses * uses / characters[character] for (character, _), uses in pairs.items())
    precision = sum(uses * uses / clusters[cluster] for (_, cluster), uses in pairs.items())
    total = max(1, pairs.total())
    return score_of(recall / total, precision / total)["f1"]
