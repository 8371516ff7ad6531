"""How often `resolve=True` puts the right name in the place of a pronoun."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from ...pipelines.entities.naming import UseReader, use_to_repeat
from ...pipelines.text.document import Document
from ...pipelines.text.prose import Prose
from ...pipelines.text.spans import Span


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
        reader = UseReader(Prose.of(Document.from_text(key.text, key.language)))
        names = {cluster["id"]: _places_of_name(cluster["mentions"], reader) for cluster in result["clusters"]}
        for replacement in result["replacements"]:
            starts, ends = names[replacement["cluster"]]
            # It may take in the word before its pronoun, as *qu'il* does.
            last_word = key.words[key.word_range((replacement["start"], replacement["end"]))[1] - 1]
            mentions = gold.get((replacement["start"], replacement["end"])) or gold.get(last_word, [])
            right += any(start in starts or end in ends for start, end in mentions)
        replacements += len(result["replacements"])
        pronouns += sum(_named_pronouns(key, cluster) for cluster in key.clusters)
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


def _places_of_name(mentions: Sequence[Mapping[str, Any]], reader: UseReader) -> tuple[set[int], set[int]]:
    """Where the mentions with the repeated words start, and where they end."""
    uses = reader.uses((mention["start"], mention["end"]) for mention in mentions)
    phrase = use_to_repeat(uses, reader.language).phrase
    spans = [use.span for use in uses if use.phrase == phrase]
    return {start for start, _ in spans}, {end for _, end in spans}


def _named_pronouns(key: Document, cluster: list[Span]) -> int:
    phrases = [key.text[start:end] for start, end in cluster]
    if all(map(key.language.is_pronoun, phrases)):
        return 0
    pronouns = (key.language.pronouns.get(phrase.lower()) for phrase in phrases)
    return sum(pronoun.is_replaceable for pronoun in pronouns if pronoun)
