"""Whether a pronoun was linked to the candidate that it means, and to no other."""

from collections.abc import Mapping, Sequence
from itertools import takewhile

from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from ..corpora.dpr import Schema
from .table import format_rows

_POSSESSIVE_ENDINGS = ("'s", "’s", "'", "’")
_OUTCOMES = ("right", "wrong", "both", "neither")


def outcome_of(
    document: Document, clusters: Sequence[Sequence[Span]], pronoun: Span, right: Sequence[Span], wrong: Sequence[Span]
) -> str:
    """Which candidates the pronoun's cluster holds: the `right` one, the `wrong` one, `both` or `neither`."""
    heads = [{_head(document, mention) for mention in cluster} for cluster in clusters]
    own: set[tuple[int, bool]] = next((each for each in heads if _head(document, pronoun) in each), set())
    has_right, has_wrong = (any(_head(document, span) in own for span in spans) for spans in (right, wrong))
    if has_right:
        return "both" if has_wrong else "right"
    return "wrong" if has_wrong else "neither"


def _head(document: Document, span: Span) -> tuple[int, bool]:
    """The last word before any preposition, relative word or comma, and whether it closes a list.

    So *the man in the hat* matches *man*, but not *the hat*, and *Ana and Bo* does not match *Bo*.
    """
    language = document.language
    first, end = document.word_range(span)
    forms = [document.text[start:stop].lower() for start, stop in document.words[first + 1 : end]]
    core = list(takewhile(lambda form: form not in language.phrase_breaks, forms))  # after its first word
    if core and core[-1] in _POSSESSIVE_ENDINGS:
        core.pop()
    return first + len(core), not language.conjunctions.isdisjoint(core)


def score_schemas(schemas: Sequence[Schema], predictions: Sequence[Sequence[Sequence[Span]]]) -> dict[str, float]:
    """The `accuracy`, the number of `sentences`, and the number with each outcome."""
    outcomes = [
        outcome_of(schema, clusters, schema.pronoun, [schema.right], [schema.wrong])
        for schema, clusters in zip(schemas, predictions, strict=True)
    ]
    counts = {outcome: outcomes.count(outcome) for outcome in _OUTCOMES}
    return {"accuracy": counts["right"] / len(outcomes), "sentences": len(outcomes), **counts}


def format_schema_scores(scores: Mapping[str, float]) -> str:
    rows = [
        [name.capitalize(), f"{scores[name]:,}", f"{100 * scores[name] / scores['sentences']:.2f}"]
        for name in (*_OUTCOMES, "sentences")
    ]
    rows[-1][0] = "All"
    return format_rows([["Candidate linked", "Sentences", "%"], *rows])
