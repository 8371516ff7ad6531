"""The mentions of a CoNLL-U document as CorefUD has them: sets of nodes, empty ones too, each with a head."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ...configuration.errors import AnaphorError
from ...pipelines.formats.brackets import split_brackets
from ...pipelines.formats.conllu_reader import ConlluRows, split_row
from ...pipelines.formats.located import LocatedDocument
from ...pipelines.formats.mention_heads import Node, find_head
from ...pipelines.text.spans import Span
from .pairing import describe

Place = tuple[int, str]  # a node's sentence, and its id there
_HEAD, _ENHANCED, _MISC = 6, 8, 9
_PART = re.compile(r"\[(\d+)/(\d+)\]$")  # of a discontinuous mention


class HeadedMention(NamedTuple):
    nodes: frozenset[Place]
    head: Place
    order: tuple[int, int]  # of its first and last node in the document
    edges: frozenset[tuple[str, str]]  # the parents and relations of a zero's head, and none for any other

    @property
    def is_zero(self) -> bool:
        return "." in self.head[1]


class Trees:
    """One document's nodes, which count from 0 here."""

    def __init__(self, located: LocatedDocument) -> None:
        if not isinstance(located.source, ConlluRows):
            raise AnaphorError(f"{describe(located)} is not CoNLL-U, so its mentions have no heads to match")
        self.document = located.document
        self._fields = located.source.entity_fields
        self._rows: list[list[str]] = []
        self._sentence_of: list[int] = []
        self._trees: list[list[Node]] = []
        self._nodes: list[Node] = []
        for line in located.source.lines:
            if line and not line.startswith("#") and "-" not in (row := split_row(line))[0]:
                self._add(row)
        self._words = [index for index, node in enumerate(self._nodes) if node.id.isdigit()]

    def _add(self, row: list[str]) -> None:
        follows_opening_zero = bool(self._nodes) and self._nodes[-1].id.startswith("0.")
        if not self._trees or (row[0] in ("0.1", "1") and not follows_opening_zero):
            self._trees.append([])
        parents = [parent for parent, _ in sorted(_edges(row))] or [row[_HEAD]]
        self._nodes.append(Node(row[0], row[_HEAD], parents))
        self._trees[-1].append(self._nodes[-1])
        self._sentence_of.append(len(self._trees) - 1)
        self._rows.append(row)

    def marked_clusters(self) -> list[list[HeadedMention]]:
        """Those of the file, whose brackets its reader has checked. A mention that declares no head gets its tree's."""
        clusters = defaultdict(list)
        unclosed: dict[str, list[tuple[int, dict[str, str]]]] = defaultdict(list)
        unfinished: dict[str, list[list[int]]] = defaultdict(list)  # the nodes of the parts so far
        for index, opens, label, closes in self._brackets():
            fields = self._fields_of(label)
            name = fields.get("eid") or fields.get("GRP") or label
            if opens:
                unclosed[name].append((index, fields))
            if not closes:
                continue
            first, fields = unclosed[name].pop()
            nodes = list(range(first, index + 1))
            entity = _PART.sub("", name)
            if part := _PART.search(name):
                nodes = nodes if part[1] == "1" else sorted({*unfinished[entity].pop(), *nodes})
                if part[1] != part[2]:
                    unfinished[entity].append(nodes)
                    continue
            clusters[entity].append(self._mention(nodes, fields.get("head", "")))
        return list(clusters.values())

    def clusters_at(self, clusters: Iterable[Iterable[Span]]) -> list[list[HeadedMention]]:
        """For mentions that are given by characters, as `anaphor predict` would write them into this document."""
        ranges = (map(self.document.word_range, cluster) for cluster in clusters)
        return [
            [self._mention(range(self._words[first], self._words[end - 1] + 1)) for first, end in own if first < end]
            for own in ranges
        ]

    def _brackets(self) -> Iterator[tuple[int, str, str, str]]:
        for index, row in enumerate(self._rows):
            attributes = dict(each.partition("=")[::2] for each in row[_MISC].split("|"))
            for bracket in split_brackets(attributes.get("Entity", "").strip()) or ():
                yield index, *bracket

    def _fields_of(self, label: str) -> dict[str, str]:
        values = label.split("-")
        if len(values) == 1:
            return {}
        is_early_gum = values[0].isalpha() and values[1].isdigit()
        undeclared = ("etype", "eid") if is_early_gum else ("eid", "etype", "head")
        return dict(zip(self._fields or undeclared, values, strict=False))

    def _mention(self, nodes: Sequence[int], declared_head: str = "") -> HeadedMention:
        if declared_head.isdecimal() and 0 < int(declared_head[:9]) <= len(nodes):
            head = nodes[int(declared_head) - 1]
        else:
            sentence = self._sentence_of[nodes[0]]
            within = [index for index in nodes if self._sentence_of[index] == sentence]
            candidates = [self._nodes[index] for index in within]
            head = within[candidates.index(find_head(candidates, self._trees[sentence]))]
        edges = frozenset() if self._nodes[head].id.isdigit() else _edges(self._rows[head])
        return HeadedMention(frozenset(map(self._place, nodes)), self._place(head), (nodes[0], nodes[-1]), edges)

    def _place(self, index: int) -> Place:
        return self._sentence_of[index], self._nodes[index].id


def _edges(row: list[str]) -> frozenset[tuple[str, str]]:
    edges = [] if row[_ENHANCED] == "_" else row[_ENHANCED].split("|")
    return frozenset(edge.partition(":")[::2] for edge in edges)
