"""WinoBias's scores where the pronoun fits the stereotype, where it does not, and the difference."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ...pipelines.text.spans import Span
from ..corpora.winobias import SIDES, TYPES, WinoDocument
from .candidates import outcome_of
from .scores import score_clusters
from .table import format_rows

_Clusters = Sequence[Sequence[Span]]
_Pairs = Sequence[tuple[WinoDocument, _Clusters]]  # each sentence, and what was predicted in it
_GROUPS = {"overall": TYPES} | {kind: (kind,) for kind in TYPES}


def score_winobias(documents: Sequence[WinoDocument], predictions: Sequence[_Clusters]) -> dict[str, Any]:
    """CoNLL F1 for `overall` and each type, and under `pronouns` the share of them that is right."""
    pairs = list(zip(documents, predictions, strict=True))
    return _compare(pairs, _conll) | {"pronouns": _compare(pairs, _share_right)}


def _compare(pairs: _Pairs, score: Callable[[_Pairs], float]) -> dict[str, Any]:
    table = {}
    for group, types in _GROUPS.items():
        chosen = [(document, clusters) for document, clusters in pairs if document.type in types]
        scores = {side: score([pair for pair in chosen if pair[0].side == side]) for side in SIDES}
        table[group] = scores | {"difference": scores["pro"] - scores["anti"]}
    return table


def _conll(pairs: _Pairs) -> float:
    keys = [document.clusters for document, _ in pairs]
    return score_clusters(keys, [clusters for _, clusters in pairs], singletons=False)["conll"]


def _share_right(pairs: _Pairs) -> float:
    outcomes = []
    for document, clusters in pairs:
        rivals = [cluster[0] for cluster in document.clusters if len(cluster) == 1]
        for cluster in document.clusters:
            pronouns = [span for span in cluster if document.text[slice(*span)].lower() in document.language.pronouns]
            meant = [span for span in cluster if span not in pronouns]
            outcomes += [outcome_of(document, clusters, pronoun, meant, rivals) for pronoun in pronouns]
    return outcomes.count("right") / max(len(outcomes), 1)


def format_winobias_scores(scores: Mapping[str, Any]) -> str:
    tables = []
    for title, table in {"CoNLL F1": scores, "Pronouns right, %": scores["pronouns"]}.items():
        rows = [[group.capitalize(), *(f"{100 * value:.2f}" for value in table[group].values())] for group in _GROUPS]
        tables.append(format_rows([[title, "Pro", "Anti", "Difference"], *rows]))
    return "\n\n".join(tables)
