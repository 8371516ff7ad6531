"""Finds a mention's head in a dependency tree. The CorefUD scorer matches mentions by their heads."""

from collections.abc import Iterable
from typing import NamedTuple

_HEAD_COLUMN = 6
_ENHANCED_COLUMN = 8


class Node(NamedTuple):
    """A word or an empty node."""

    id: str
    parent: str  # "0" for the root, and "_" for an empty node or without a parse
    enhanced_parents: list[str]


def read_trees(rows: Iterable[list[str]]) -> list[list[Node]]:
    """The nodes of each sentence, from CoNLL-U rows. An empty node before a sentence's first word is left out."""
    trees: list[list[Node]] = []
    for columns in rows:
        row_id = columns[0]
        if "-" in row_id or row_id.startswith("0."):
            continue
        if row_id == "1" or not trees:
            trees.append([])
        parent = columns[_HEAD_COLUMN]
        edges = columns[_ENHANCED_COLUMN]
        enhanced_parents = [parent] if edges == "_" else [edge.partition(":")[0] for edge in edges.split("|")]
        trees[-1].append(Node(row_id, parent, enhanced_parents))
    return trees


def find_head(mention: list[Node], tree: list[Node]) -> Node:
    """The node that hangs from outside the mention. Among several, the choice is that of CorefUD's own keys."""
    inside = {node.id for node in mention}
    roots = [node for node in mention if node.parent not in inside] or mention
    candidates = (
        [node for node in roots if inside.isdisjoint(node.enhanced_parents)]
        or [node for node in roots if not inside.issuperset(node.enhanced_parents)]
        or roots
    )
    if len(candidates) == 1:
        return candidates[0]
    # One of them may govern the others through words outside the mention.
    parents = {node.id: node.parent if node.id.isdigit() else node.enhanced_parents[0] for node in tree}
    above_all = set.intersection(*(_path_to_root(node.id, parents) for node in candidates))
    return next((node for node in candidates if node.id in above_all), candidates[0])


def _path_to_root(node_id: str, parents: dict[str, str]) -> set[str]:
    path: set[str] = set()
    while node_id in parents and node_id not in path:  # a damaged tree may have a cycle
        path.add(node_id)
        node_id = parents[node_id]
    return path
