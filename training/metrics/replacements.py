"""How often `resolve=True` puts the right name in the place of a pronoun."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from ...pipelines.entities.results import representative
from ...pipelines.entities.rewriting.slots import THIRD_PERSON
from ...pipelines.languages.lexicon import is_pronoun
from ...pipelines.text.document import Document


class ReplacementScores(TypedDict):
    right: float  # of the replacements
    covered: float  # of the pronouns that have a name, by a right replacement
    replacements: int
    pronouns: int


def score_replacements(keys: Sequence[Document], results: Sequence[Mapping[str, Any]]) -> ReplacementScores:
    """A replacement is right if the pronoun's gold cluster has a mention that starts or ends where its name does."""
    right = 0
    replacements = 0
    pronouns = 0
    for key, result in zip(keys, results, strict=True):
        gold = {span: cluster for cluster in key.clusters for span in cluster}
        names = {cluster["id"]: _places_of_name(cluster["mentions"]) for cluster in result["clusters"]}
        for replacement in result["replacements"]:
            starts, ends = names[replacement["cluster"]]
            mentions = gold.get((replacement["start"], replacement["end"]), [])
            right += any(start in starts or end in ends for start, end in mentions)
        replacements += len(result["replacements"])
        pronouns += sum(_named_pronouns([key.text[start:end] for start, end in cluster]) for cluster in key.clusters)
    return ReplacementScores(
        right=right / max(1, replacements),
        covered=right / max(1, pronouns),
        replacements=replacements,
        pronouns=pronouns,
    )


def format_replacement_scores(scores: ReplacementScores) -> str:
    return (
        f"Replacements: {100 * scores['right']:.1f}% of {scores['replacements']:,} are right, "
        f"and cover {100 * scores['covered']:.1f}% of {scores['pronouns']:,} pronouns"
    )


def _places_of_name(mentions: Sequence[Mapping[str, Any]]) -> tuple[set[int], set[int]]:
    """Where the mentions that are the representative start, and where they end."""
    name = representative([mention["text"] for mention in mentions])
    named = [mention for mention in mentions if mention["text"] == name]
    return {mention["start"] for mention in named}, {mention["end"] for mention in named}


def _named_pronouns(phrases: list[str]) -> int:
    return 0 if all(map(is_pronoun, phrases)) else sum(phrase.lower() in THIRD_PERSON for phrase in phrases)
