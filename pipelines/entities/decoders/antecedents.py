"""Follows links from left to right: each mention joins the cluster of an antecedent, or opens one."""

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from ...runtimes.steps.links import LinkScores
from ..clusters import Decoded

# Takes the probability of no antecedent, and of each candidate with its cluster; None opens a cluster.
ClusterChoice = Callable[[float, list[float], list[int]], int | None]


def best_antecedent(unlinked: float, probabilities: list[float], clusters: list[int]) -> int | None:
    """Follows the single best link. A tie goes to having none."""
    best = max(probabilities, default=0.0)
    return clusters[probabilities.index(best)] if best > unlinked else None


def cluster_sum(unlinked: float, probabilities: list[float], clusters: list[int]) -> int | None:
    """Joins the most probable cluster, so that several antecedents of one entity do not split their vote."""
    totals: dict[int, float] = defaultdict(float)
    for probability, cluster in zip(probabilities, clusters, strict=True):
        totals[cluster] += probability
    return best_antecedent(unlinked, list(totals.values()), list(totals))


CLUSTER_CHOICES: dict[str, ClusterChoice] = {"best_antecedent": best_antecedent, "cluster_sum": cluster_sum}


def follow_links(links: LinkScores, settled: Sequence[int] = (), *, choose: ClusterChoice) -> Decoded:
    """`settled` has the clusters of the first so many mentions, whose links then do not count."""
    table = links.probabilities()  # [mentions, 1 + candidates]
    clusters = [*settled, *range(len(settled), len(table))]
    confidences = [1.0] * len(table)
    # The others are more likely unlinked than linked to anything at all.
    in_doubt = np.flatnonzero(table[:, 0] < 0.51)
    for mention in in_doubt[in_doubt >= len(settled)].tolist():
        unlinked, *probabilities = table[mention].tolist()
        offered = [clusters[candidate] for candidate in links.candidates[mention].tolist()]
        chosen = choose(unlinked, probabilities, offered)
        if chosen is not None:
            clusters[mention] = chosen
            shares = zip(probabilities, offered, strict=True)
            confidences[mention] = min(1.0, sum(share for share, cluster in shares if cluster == chosen))
    return Decoded(clusters, confidences)
