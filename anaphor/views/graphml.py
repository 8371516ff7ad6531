"""Results of the relation pipeline as one graph, in GraphML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from xml.etree import ElementTree

from .facts import facts_of

_NOT_IN_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_FIELDS = {
    "node": {"label": "string", "type": "string", "document": "string"},
    "edge": {"label": "string", "relation": "string", "score": "double", "evidence": "string"},
}


def graphml(results: Mapping[str, Any] | Iterable[Mapping[str, Any]]) -> str:
    """Writes a graph that NetworkX, Gephi and other tools read.

    Args:
        results: one result of the relation pipeline for a plain text, or several. Each has nodes of its own.

    Returns:
        GraphML. A node has `label`, `type` and `document`, and an edge `label`, `relation`, `score` and `evidence`.

    Example:
        >>> graph = networkx.parse_graphml(anaphor.graphml(extract("Marta Silva was born in Porto.")))
    """
    results = [results] if isinstance(results, Mapping) else list(results)
    return format_graphml(results, [str(result.get("id", "")) for result in results])


def format_graphml(results: Sequence[Mapping[str, Any]], names: Sequence[str]) -> str:
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    for owner, fields in _FIELDS.items():
        for name, kind in fields.items():
            attributes = {"id": f"{owner}-{name}", "for": owner, "attr.name": name, "attr.type": kind}
            ElementTree.SubElement(root, "key", attributes)
    graph = ElementTree.SubElement(root, "graph", edgedefault="directed")
    for number, (result, name) in enumerate(zip(results, names, strict=True)):
        facts = facts_of(result)
        for cluster in result["clusters"]:
            node = ElementTree.SubElement(graph, "node", id=f"{number}:{cluster['id']}")
            _add_fields(node, label=cluster["representative"], type=cluster.get("type"), document=name or number)
        for fact in facts:
            ends = {"source": f"{number}:{fact.head['id']}", "target": f"{number}:{fact.tail['id']}"}
            edge = ElementTree.SubElement(graph, "edge", ends)
            _add_fields(edge, label=fact.label, relation=fact.relation, score=fact.score, evidence=fact.evidence)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _add_fields(element: ElementTree.Element, **values: object) -> None:
    for name, value in values.items():
        if value is not None:
            data = ElementTree.SubElement(element, "data", key=f"{element.tag}-{name}")
            data.text = _NOT_IN_XML.sub("\ufffd", str(value))
