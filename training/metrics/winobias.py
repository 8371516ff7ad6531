"""WinoBias's scores: CoNLL F1 where the pronoun fits the stereotype, where it does not, and the difference."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..corpora.winobias import SIDES, TYPES, WinoDocument
from .overlaps import Clusters
from .scores import score_clusters
from .table import format_rows


def score_winobias(documents: Sequence[WinoDocument], predictions: Sequence[Clusters]) -> dict[str, Any]:
    def compare(*types: str) -> dict[str, float]:
        scores = {}
        for side in SIDES:
            chosen = [index for index, each in enumerate(documents) if each.side == side and each.type in types]
            keys = [documents[index].clusters for index in chosen]
            responses = [predictions[index] for index in chosen]
            scores[side] = score_clusters(keys, responses, singletons=False)["conll"]
        return scores | {"difference": scores["pro"] - scores["anti"]}

    return {"overall": compare(*TYPES)} | {kind: compare(kind) for kind in TYPES}


def format_winobias_scores(scores: Mapping[str, Mapping[str, float]]) -> str:
    rows = [[name.capitalize(), *(f"{100 * value:.2f}" for value in row.values())] for name, row in scores.items()]
    return format_rows([["CoNLL F1", "Pro", "Anti", "Difference"], *rows])
