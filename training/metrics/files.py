"""Scores a response file against a key file."""

import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Sequence, Sized
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ...configuration.errors import AnaphorError
from ...pipelines.formats.conllu_reader import ConlluRows
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.located import LocatedDocument
from ...pipelines.formats.singletons import count_singletons, marks_singletons
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .corefud import Trees
from .head_matching import matched_by_heads
from .pairing import describe, place, read_pairs, without_spaces
from .scores import score_clusters

_Clusters = list[list[Span]]
_WHERE_MENTIONS_ARE = "they are in CoNLL's last column, in CoNLL-U's `Entity`, or in JSON's `clusters`"


class _Units(NamedTuple):
    """A document as words or characters, with its mentions as ranges of them."""

    forms: Sequence[str]
    clusters: _Clusters


def score_files(
    key_path: str | Path,
    response_path: str | Path,
    *,
    singletons: bool = True,
    match: Literal["exact", "head"] = "exact",
    encoding: str = DEFAULT_ENCODING,
) -> dict[str, Any]:
    """The result of `score_clusters` for two files of the same documents, as `anaphor score` gives it.

    Args:
        key_path: the right clusters, as CoNLL, CoNLL-U or JSON lines; or a folder of such files.
        response_path: the predicted clusters, in any of those formats.
        singletons: False drops one-mention clusters from both sides.
        match: `"head"` matches mentions as the CorefUD scorer does, and drops singletons. The key must be CoNLL-U.
        encoding: that of both files.

    Raises:
        AnaphorError: if a file is malformed, or the two do not hold the same documents.

    Example:
        >>> score_files("dev.conll", "predicted.jsonl", singletons=False)["conll"]
    """
    if match not in ("exact", "head"):
        raise AnaphorError(f'match must be "exact" or "head", not {match!r}')
    if match == "head":
        return _score_by_heads(key_path, response_path, encoding)
    keys, responses = read_clusters(key_path, response_path, singletons, encoding)
    return score_clusters(keys, responses, singletons=singletons)


def _score_by_heads(key_path: str | Path, response_path: str | Path, encoding: str) -> dict[str, Any]:
    """A response has its own heads if it has the key's words and sentences. Any other gets those of the key's trees."""
    keys = []
    sides = []
    for key, response in read_pairs(key_path, response_path, encoding):
        trees = Trees(key)
        layouts = [(each.document.forms, each.document.sentence_starts) for each in (key, response)]
        if isinstance(response.source, ConlluRows) and layouts[0] == layouts[1]:
            found = Trees(response).marked_clusters()
        else:
            found = trees.clusters_at(_in_text_of(key, response))
        keys.append(trees.marked_clusters())
        sides.append(matched_by_heads(keys[-1], found))
    check_key(keys, key_path, singletons=False)
    return score_clusters([key for key, _ in sides], [response for _, response in sides], singletons=False)


def _in_text_of(key: LocatedDocument, response: LocatedDocument) -> _Clusters:
    """The response's mentions by the key's characters, as the two may be spaced differently."""
    if without_spaces(key) != without_spaces(response):
        raise AnaphorError(f"{describe(response)} has other words than {place(key)}, whose trees give its heads")
    position = _positions(key.document)
    clusters = _non_space_characters(response.document).clusters
    return [[(bisect_right(position, start) - 1, bisect_left(position, end)) for start, end in own] for own in clusters]


def read_clusters(
    key_path: str | Path, response_path: str | Path, singletons: bool, encoding: str
) -> tuple[list[_Clusters], list[_Clusters]]:
    """The key's and the response's clusters for each document, in one unit of position."""
    keys: list[_Clusters] = []
    responses: list[_Clusters] = []
    differences = []
    for key, response in read_pairs(key_path, response_path, encoding):
        # One text is compared by its characters, which do not depend on how each side cut it into words.
        by_words = key.has_words and response.has_words and without_spaces(key) != without_spaces(response)
        unit = "word" if by_words else "non-space character"
        to_units = _words if by_words else _non_space_characters
        expected = to_units(key.document)
        found = to_units(response.document)
        if len(found.forms) != len(expected.forms):
            lengths = f"{len(found.forms)} {unit}s, but {len(expected.forms)}"
            raise AnaphorError(f"{describe(response)} has {lengths} in {place(key)}")
        for number, (key_form, form) in enumerate(zip(expected.forms, found.forms, strict=True), start=1):
            if form != key_form:
                differences.append(
                    f"{describe(response)} has {form!r} as {unit} {number}, but {key_form!r} in {place(key)}"
                )
                break
        keys.append(expected.clusters)
        responses.append(found.clusters)
    check_key(keys, key_path, singletons)
    if differences:
        extent = f"the text differs in {len(differences)} of {len(keys)} documents"
        warnings.warn(f"{differences[0]}; {extent}", stacklevel=2)
    if not any(responses):
        warnings.warn(f"{response_path}: no mention was read, so every score is 0; {_WHERE_MENTIONS_ARE}", stacklevel=2)
    return keys, responses


def check_key(keys: Sequence[Sequence[Sized]], name: str | Path, singletons: bool) -> None:
    """Refuses a key against which every response would score 0."""
    if not any(keys):
        raise AnaphorError(f"{name}: no mention was read, so nothing can be scored; {_WHERE_MENTIONS_ARE}")
    if not singletons and count_singletons(keys) == sum(map(len, keys)):
        raise AnaphorError(f"{name}: every cluster has one mention, so without singletons nothing can be scored")


def singleton_mismatch(keys: list[_Clusters], responses: list[_Clusters]) -> str | None:
    """What to tell the user if only one side marks singletons, since the score then mostly measures that."""
    if not any(responses):
        return None
    if marks_singletons(keys) and not count_singletons(responses):
        cause = f"the response has no singletons, so all {count_singletons(keys):,} of the key's count as missed"
        cause += " (`anaphor predict --singletons` keeps them)"
    elif marks_singletons(responses) and not marks_singletons(keys):
        cause = f"the key marks no singletons, so the response's {count_singletons(responses):,} count as wrong"
    else:
        return None
    without = score_clusters(keys, responses, singletons=False)["conll"]
    return f"{cause}; with --no-singletons, CoNLL F1 is {100 * without:.2f}"


def _words(document: Document) -> _Units:
    """A mention that cuts a word gets its character offsets, negated so that they match no range of words."""

    def locate(span: Span) -> Span:
        first, end = document.word_range(span)
        fits = first < end and document.character_span((first, end)) == span
        return (first, end) if fits else (-span[0], -span[1])

    return _Units(document.forms, [list(map(locate, cluster)) for cluster in document.clusters])


def _non_space_characters(document: Document) -> _Units:
    """Without spaces, `do n't` and `don't` give the same positions, and no mention is moved to fit a word."""
    position = _positions(document)
    clusters = [[(position[start], position[end]) for start, end in cluster] for cluster in document.clusters]
    return _Units("".join(document.text.split()), clusters)


def _positions(document: Document) -> list[int]:
    """For each offset, the number of characters before it that are no spaces."""
    return list(accumulate((not character.isspace() for character in document.text), initial=0))
