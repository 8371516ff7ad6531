"""Whether a pronoun was linked to a candidate just where it means that one."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from ...pipelines.text.spans import Span
from ..corpora.cluewsc import Claim
from .table import format_rows


def is_linked(claim: Claim, clusters: Sequence[Sequence[Span]]) -> bool:
    """A mention matches a phrase if both end in one place, as a Chinese phrase ends in its head.

    The candidate's own words match it elsewhere in the text too.
    """
    candidate = claim.text[slice(*claim.candidate)]
    for cluster in clusters:
        others = [span for span in cluster if span != claim.pronoun]
        if len(others) < len(cluster):
            return any(end == claim.candidate[1] or claim.text[start:end] == candidate for start, end in others)
    return False


def score_claims(claims: Sequence[Claim], predictions: Sequence[Sequence[Sequence[Span]]]) -> dict[str, float]:
    """The share that is right of the `true` and of the `false` claims, and their mean, the `balanced_accuracy`."""
    outcomes: dict[str, list[bool]] = {"true": [], "false": []}
    for claim, clusters in zip(claims, predictions, strict=True):
        outcomes["true" if claim.is_true else "false"].append(is_linked(claim, clusters) == claim.is_true)
    shares = {label: fmean(own) for label, own in outcomes.items() if own}
    return {"balanced_accuracy": fmean(shares.values()), **shares}


def format_claim_scores(scores: Mapping[str, float]) -> str:
    names = {"true": "Linked, if meant", "false": "Not linked, if not meant", "balanced_accuracy": "Balanced accuracy"}
    return format_rows(
        [["Candidate", "%"], *([name, f"{100 * scores[key]:.2f}"] for key, name in names.items() if key in scores)]
    )
