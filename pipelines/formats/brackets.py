"""The notation that CoNLL and CoNLL-U share: `(7` opens a mention of cluster 7, and `7)` closes it."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from ..text.document import Document
from ..text.spans import Span, WordRange
from .alignment import unwritable
from .files import error_at

_BRACKET = re.compile(r"(\(?)([^()|]+)(\)?)\|?")
_PART = re.compile(r"(.+)\[(\d{1,4})/(\d{1,4})\]")  # e7[1/2]: the first of a mention's two parts


def split_brackets(column: str) -> list[tuple[str, str, str]] | None:
    """Each bracket as its `(`, label and `)`, either of which may be empty. None if this is not brackets."""
    brackets = _BRACKET.findall(column)
    complete = "".join(map("".join, brackets)) == column.replace("|", "")
    return brackets if complete and all(opens or closes for opens, _, closes in brackets) else None


class BracketReader:
    """Pairs the brackets of one document into clusters of word ranges."""

    def __init__(self, path: Path, cluster_of: Callable[[str, bool], str] = lambda label, opens: label) -> None:
        """`cluster_of` takes a bracket's label and whether it opens a mention, and gives the cluster's name."""
        self._path = path
        self._cluster_of = cluster_of
        self._clusters: dict[str, list[WordRange]] = {}
        self._open: dict[str, list[tuple[int, int]]] = defaultdict(list)  # label -> first word and line
        self._unfinished: dict[str, list[tuple[int, int]]] = defaultdict(list)  # the same, awaiting parts

    def read(self, column: str, words: WordRange, line: int) -> None:
        """Takes the brackets of a row that covers `words`: one word, or none if it is an empty node."""
        brackets = split_brackets(column)
        if brackets is None:
            raise error_at(self._path, line, f"expected brackets such as (1, 1) or (1), found {column!r}")
        for opens, written, closes in brackets:
            label = self._cluster_of(written, bool(opens))
            if not label:
                raise error_at(self._path, line, f"the bracket {opens + written + closes!r} names no entity")
            part = _PART.fullmatch(label)
            cluster = self._clusters.setdefault(part[1] if part else label, [])
            if opens:
                self._open[label].append((words[0], line))
            if not closes:
                continue
            if not self._open[label]:
                raise error_at(self._path, line, f"'{label})' closes a mention that was never opened")
            opening = self._open[label].pop()
            start = self._join_parts(part, opening) if part else opening[0]
            if start is not None and start < words[1]:
                cluster.append((start, words[1]))

    def _join_parts(self, part: re.Match[str], opening: tuple[int, int]) -> int | None:
        """The first word of a discontinuous mention, once its last part has closed."""
        unfinished = self._unfinished[part[1]]
        if part[2] == "1":
            unfinished.append(opening)
        elif not unfinished:
            raise error_at(self._path, opening[1], f"{part[0]!r} continues a mention that has no first part")
        return unfinished.pop()[0] if part[2] == part[3] else None

    def clusters(self) -> list[list[WordRange]]:
        """The clusters in order of first appearance, each in text order."""
        for pending, problem in (self._open, "is never closed"), (self._unfinished, "lacks its last part"):
            if left := [(line, label) for label, openings in pending.items() for _, line in openings]:
                line, label = min(left)
                raise error_at(self._path, line, f"the mention opened by '({label}' {problem}")
        return [sorted(spans) for spans in self._clusters.values() if spans]


def write_brackets(
    document: Document, prefix: str = "", attributes_of: Callable[[WordRange], str] = lambda words: ""
) -> list[list[str]]:
    """The brackets of each word of an aligned document. A mention's attributes follow the label where it opens."""
    opening: list[list[str]] = [[] for _ in document.words]
    closing: list[list[str]] = [[] for _ in document.words]
    single: list[list[str]] = [[] for _ in document.words]
    mentions = [(span, number) for number, spans in enumerate(document.clusters) for span in spans]
    enclosing: dict[int, list[Span]] = defaultdict(list)
    for span, number in sorted(mentions, key=lambda mention: (mention[0][0], -mention[0][1])):
        outer = enclosing[number]
        while outer and outer[-1][1] <= span[0]:
            outer.pop()
        if outer and outer[-1][1] < span[1]:
            cause = f"mentions {list(outer[-1])} and {list(span)} of one cluster cross"
            raise unwritable(document, f"{cause}, which brackets cannot express; use jsonl")
        outer.append(span)
        start, end = document.word_range(span)
        attributes = attributes_of((start, end))
        if end - start == 1:
            single[start].append(f"({prefix}{number}{attributes})")
        else:
            opening[start].append(f"({prefix}{number}{attributes}")
            closing[end - 1].insert(0, f"{prefix}{number})")
    # CorefUD's order: with nothing between brackets, `(1` must not run into `2)`.
    return [
        closes + opens + singles if opens else singles + closes
        for opens, singles, closes in zip(opening, single, closing, strict=True)
    ]
