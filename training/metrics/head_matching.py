"""Pairs mentions by their heads, by the rules of the CorefUD scorer in the CRAC shared tasks since 2023."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from collections.abc import Set as AbstractSet

from scipy.optimize import linear_sum_assignment

from .corefud import HeadedMention

Clusters = list[list[HeadedMention]]
_Grouping = Callable[[HeadedMention], Hashable]
_Likeness = Callable[[HeadedMention, HeadedMention], float]
_WEIGHT_OF_RELATIONS = 10  # beside that of the parents alone, for zeros
_WEIGHT_OF_ORDER = 1e-9  # it only parts equals


def matched_by_heads(key: Clusters, response: Clusters) -> tuple[list[list[Hashable]], list[list[Hashable]]]:
    """Both sides without singletons, in a form in which a response mention equals the key mention that it matches.

    Zeros are paired first, by their dependencies; then mentions with the same nodes and head; then the rest by head.
    """
    key = _without_singletons(key)
    response = _without_singletons(response)
    keys_left = {mention for cluster in key for mention in cluster}
    responses_left = {mention for cluster in response for mention in cluster}
    matches: dict[HeadedMention, HeadedMention] = {}
    rounds: list[tuple[_Grouping, _Likeness]] = [
        (lambda mention: mention.head[0], _likeness_of_zeros),
        (lambda mention: (mention.nodes, mention.head), _overlap),
        (lambda mention: mention.head, _overlap),
    ]
    for group_of, likeness in rounds:
        found = _best_pairs(keys_left, responses_left, group_of, likeness)
        matches |= found
        keys_left -= set(found.values())
        responses_left -= set(found)
    renamed = [[matches.get(mention, ("spurious", mention)) for mention in cluster] for cluster in response]
    return [list(cluster) for cluster in key], [list(cluster) for cluster in renamed]


def _without_singletons(clusters: Clusters) -> Clusters:
    distinct = (list(dict.fromkeys(cluster)) for cluster in clusters)
    return [cluster for cluster in distinct if len(cluster) > 1]


def _best_pairs(
    keys: Iterable[HeadedMention],
    responses: Iterable[HeadedMention],
    group_of: _Grouping,
    likeness: _Likeness,
) -> dict[HeadedMention, HeadedMention]:
    """By response mention: each group's one-to-one pairing with the most likeness. Earlier ones win ties."""
    groups: dict[Hashable, tuple[list[HeadedMention], list[HeadedMention]]] = defaultdict(lambda: ([], []))
    for side, mentions in enumerate([keys, responses]):
        for mention in sorted(mentions, key=lambda each: (each.order, len(each.nodes))):
            groups[group_of(mention)][side].append(mention)
    pairs = {}
    for own_keys, own_responses in filter(all, groups.values()):
        table = [[likeness(key, response) for response in own_responses] for key in own_keys]
        for row, column in zip(*linear_sum_assignment(_favouring_earlier(table), maximize=True), strict=True):
            if table[row][column]:
                pairs[own_responses[column]] = own_keys[row]
    return pairs


def _favouring_earlier(table: Sequence[Sequence[float]]) -> list[list[float]]:
    return [
        [value - _WEIGHT_OF_ORDER * (row + column) for column, value in enumerate(values)]
        for row, values in enumerate(table)
    ]


def _overlap(key: HeadedMention, response: HeadedMention) -> float:
    return len(key.nodes & response.nodes) / len(key.nodes)


def _likeness_of_zeros(key: HeadedMention, response: HeadedMention) -> float:
    """Two systems need not put an empty node in the same place."""
    parents = [{parent for parent, _ in mention.edges} for mention in (key, response)]
    return _WEIGHT_OF_RELATIONS * _dice(key.edges, response.edges) + _dice(*parents)


def _dice(one: AbstractSet[Hashable], other: AbstractSet[Hashable]) -> float:
    return 2 * len(one & other) / (len(one) + len(other)) if one and other else 0.0
