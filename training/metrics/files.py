"""Scores a response file against a key file."""

import warnings
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from ...configuration.errors import AnaphorError
from ...pipelines.document import Document
from ...pipelines.segmentation import Span
from ..corpora.files import DEFAULT_ENCODING
from .pairing import describe, place, read_pairs
from .scores import score_clusters


class _Units(NamedTuple):
    """A document as words or characters, with its mentions as ranges of them."""

    forms: Sequence[str]
    clusters: list[list[Span]]


def score_files(
    key_path: str | Path,
    response_path: str | Path,
    *,
    singletons: bool = True,
    encoding: str = DEFAULT_ENCODING,
) -> dict[str, Any]:
    """The result of `score_clusters` for two files of the same documents, each in any format that we read."""
    keys, responses, differences = [], [], []
    for key, response in read_pairs(key_path, response_path, encoding):
        by_words = key.has_words and response.has_words
        unit, to_units = ("word", _words) if by_words else ("non-space character", _non_space_characters)
        expected, found = to_units(key.document), to_units(response.document)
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
    if differences:
        extent = f"the text differs in {len(differences)} of {len(keys)} documents"
        warnings.warn(f"{differences[0]}; {extent}", stacklevel=2)
    return score_clusters(keys, responses, singletons=singletons)


def _words(document: Document) -> _Units:
    """A mention that cuts a word gets its character offsets, negated so that they match no range of words."""

    def locate(span: Span) -> Span:
        first, end = document.word_range(span)
        fits = first < end and document.character_span((first, end)) == span
        return (first, end) if fits else (-span[0], -span[1])

    return _Units(document.forms, [list(map(locate, cluster)) for cluster in document.clusters])


def _non_space_characters(document: Document) -> _Units:
    """Without spaces, `do n't` and `don't` give the same positions, and no mention is moved to fit a word."""
    position = list(accumulate((not character.isspace() for character in document.text), initial=0))
    clusters = [[(position[start], position[end]) for start, end in cluster] for cluster in document.clusters]
    return _Units("".join(document.text.split()), clusters)
