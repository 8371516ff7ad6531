"""Where a model goes wrong: scores by genre, kind of mention and distance, and each kind of error with examples."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .scores import PARTS, Score, score_clusters, score_of
from .table import format_rows

Clusters = Sequence[Sequence[Span]]
_Judge = Callable[[Document, Clusters, Clusters], Iterator[tuple[str, bool]]]  # each case's group, and if it is shared
_ErrorFinder = Callable[[Document, Clusters, Clusters], Iterator[str]]
_KINDS = ("name", "noun phrase", "pronoun")
_DISTANCES = {"0": 0, "1": 1, "2-3": 2, "4-9": 4, "10+": 10}  # the least, in sentences
_GENRE = re.compile(r"GUM_([a-z]+)_|([a-z]{2})/")  # in the ids of GUM and of OntoNotes
_EXAMPLES = 5
_CONTEXT = 30  # characters on each side


class _Comparison(NamedTuple):
    """One side's clusters, held against the other's. With the key as `own` that gives recall, else precision."""

    document: Document
    own: Clusters
    other: Clusters


def analyse_errors(documents: Sequence[Document], predictions: Sequence[Clusters], singletons: bool) -> dict[str, Any]:
    of_keys = [
        _Comparison(document, _as_scored(document.clusters, singletons), _as_scored(clusters, singletons))
        for document, clusters in zip(documents, predictions, strict=True)
    ]
    of_responses = [_Comparison(document, response, key) for document, key, response in of_keys]

    def scores_by(groups: Sequence[str], judge: _Judge) -> dict[str, Score]:
        recall = Counter(verdict for each in of_keys for verdict in judge(*each))
        precision = Counter(verdict for each in of_responses for verdict in judge(*each))
        present = [group for group in groups if any(name == group for name, _ in recall + precision)]
        return {group: score_of(_share(recall, group), _share(precision, group)) for group in present}

    return {
        "genres": _conll_by_genre(of_keys),
        "mentions_by_kind": scores_by(_KINDS, _mentions_by_kind),
        "links_by_kind": scores_by(_KINDS, _links_by_kind),
        "links_by_sentences": scores_by(list(_DISTANCES), _links_by_distance),
        "errors": {
            "missed_mentions": _count_and_examples(_unmatched, of_keys),
            "spurious_mentions": _count_and_examples(_unmatched, of_responses),
            "split_entities": _count_and_examples(_divided, of_keys),
            "merged_entities": _count_and_examples(_divided, of_responses),
        },
    }


def _conll_by_genre(of_keys: list[_Comparison]) -> dict[str, float]:
    keys = defaultdict(list)
    responses = defaultdict(list)
    for document, key, response in of_keys:
        if found := _GENRE.match(document.id):
            genre = found[1] or found[2]
            keys[genre].append(key)
            responses[genre].append(response)
    return {genre: score_clusters(keys[genre], responses[genre])["conll"] for genre in sorted(keys)}


def _count_and_examples(find: _ErrorFinder, comparisons: list[_Comparison]) -> dict[str, Any]:
    found = [f"{each.document.id}: {example}".removeprefix(": ") for each in comparisons for example in find(*each)]
    step = max(1, len(found) // _EXAMPLES)
    return {"count": len(found), "examples": found[::step][:_EXAMPLES]}


def format_errors(analysis: Mapping[str, Any]) -> str:
    genres = [[name, f"{100 * value:.2f}"] for name, value in analysis["genres"].items()]
    blocks = [format_rows([["Genre", "CoNLL F1"], *genres])] if genres else []
    for name in ("mentions_by_kind", "links_by_kind", "links_by_sentences"):
        rows = [[group, *(f"{100 * score[part]:.2f}" for part in PARTS)] for group, score in analysis[name].items()]
        blocks.append(format_rows([[_title(name), "Recall", "Precision", "F1"], *rows]))
    for name, found in analysis["errors"].items():
        blocks.append("\n  ".join([f"{_title(name)}: {found['count']:,}", *found["examples"]]))
    return "\n\n".join(blocks)


def _title(name: str) -> str:
    return name.replace("_", " ").capitalize()


def _as_scored(clusters: Clusters, singletons: bool) -> Clusters:
    """As the scorer sees them: a repeated mention stays in its first cluster."""
    owners = {span: number for number, cluster in reversed(list(enumerate(clusters))) for span in cluster}
    own = (sorted({span for span in cluster if owners[span] == number}) for number, cluster in enumerate(clusters))
    return [cluster for cluster in own if len(cluster) > (0 if singletons else 1)]


def _owners(clusters: Clusters) -> dict[Span, int]:
    return {span: number for number, cluster in enumerate(clusters) for span in cluster}


def _share(verdicts: Counter[tuple[str, bool]], group: str) -> float:
    return verdicts[group, True] / max(verdicts[group, True] + verdicts[group, False], 1)


def _kind(document: Document, span: Span) -> str:
    phrase = document.text[slice(*span)]
    if document.language.is_pronoun(phrase):
        return "pronoun"
    return "name" if document.language.looks_like_name(phrase) else "noun phrase"


def _mentions_by_kind(document: Document, own: Clusters, other: Clusters) -> Iterator[tuple[str, bool]]:
    theirs = _owners(other)
    return ((_kind(document, span), span in theirs) for cluster in own for span in cluster)


def _links(own: Clusters, other: Clusters) -> Iterator[tuple[Span, Span, bool]]:
    """Each mention after its nearest antecedent, and whether the other side has the two together."""
    theirs = _owners(other)
    for earlier, later in (pair for cluster in own for pair in pairwise(cluster)):
        yield earlier, later, earlier in theirs and theirs[earlier] == theirs.get(later)


def _links_by_kind(document: Document, own: Clusters, other: Clusters) -> Iterator[tuple[str, bool]]:
    return ((_kind(document, later), shared) for _, later, shared in _links(own, other))


def _links_by_distance(document: Document, own: Clusters, other: Clusters) -> Iterator[tuple[str, bool]]:
    openings = [document.words[first][0] for first in document.sentence_starts]
    for earlier, later, shared in _links(own, other):
        distance = bisect_right(openings, later[0]) - bisect_right(openings, earlier[0])
        yield next(name for name, least in reversed(_DISTANCES.items()) if distance >= least), shared


def _unmatched(document: Document, own: Clusters, other: Clusters) -> Iterator[str]:
    return (_in_context(document.text, span) for span in sorted(_owners(own).keys() - _owners(other).keys()))


def _divided(document: Document, own: Clusters, other: Clusters) -> Iterator[str]:
    """The clusters that the other side has in several, by the first mention of two of those."""
    theirs = _owners(other)
    for cluster in own:
        firsts = sorted({theirs[span]: span for span in reversed(cluster) if span in theirs}.values())
        if len(firsts) > 1:
            yield "  |  ".join(_in_context(document.text, span) for span in firsts[:2])


def _in_context(text: str, span: Span) -> str:
    start, end = span
    return " ".join(f"{text[max(0, start - _CONTEXT) : start]}[{text[start:end]}]{text[end : end + _CONTEXT]}".split())
