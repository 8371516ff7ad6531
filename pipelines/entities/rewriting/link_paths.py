"""How likely a mention is to be joined to a name, over every path of links between the two."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from ...text.spans import Span
from ..evidence import Evidence

Antecedents = Mapping[Span, Sequence[tuple[Span, float]]]  # by range of words, with each link's probability


def antecedents_in(evidence: Evidence) -> Antecedents:
    antecedents = defaultdict(list)
    links = zip(evidence.links.tolist(), evidence.link_probabilities.tolist(), strict=True)
    for (first, last, earlier_first, earlier_last), probability in links:
        antecedents[first, last + 1].append(((earlier_first, earlier_last + 1), probability))
    return antecedents


def as_chain(mentions: Sequence[Span], scores: Sequence[float]) -> Antecedents:
    """For a model that does not tell its links: each mention leans on the one before it."""
    return {mentions[at]: [(mentions[at - 1], scores[at])] for at in range(1, len(mentions))}


def path_scores(mentions: Sequence[Span], antecedents: Antecedents, names: Collection[Span]) -> dict[Span, float]:
    """For each of a cluster's mentions, in text order, the chance that its links lead to one of the `names`.

    Links point backwards, so a path also counts if it meets the path that starts from the first name.
    """
    passed = dict.fromkeys(mentions, 0.0)  # the chance that the first name's path passes a mention
    passed[min(names)] = 1.0
    for mention in reversed(mentions):
        for antecedent, probability in antecedents.get(mention, ()) if passed[mention] else ():
            if antecedent in passed:
                passed[antecedent] += passed[mention] * probability
    scores: dict[Span, float] = {}
    for mention in mentions:
        here = 1.0 if mention in names else min(1.0, passed[mention])
        further = sum(probability * scores.get(earlier, 0.0) for earlier, probability in antecedents.get(mention, ()))
        scores[mention] = min(1.0, here + (1 - here) * further)
    return scores
