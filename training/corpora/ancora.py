"""AnCora-ES (Recasens and Martí 2010): Spanish news, with chains on the constituents of its trees."""

import re
from collections import defaultdict
from pathlib import Path
from xml.etree.ElementTree import Element

from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span, WordRange
from .holding_out import split_by_work
from .named import Download, find_files
from .splits import required_split
from .tokenised import joined, raw_document
from .xml_files import read_xml

ANCORA = Download("http://clic.ub.edu/corpus/ancora", "ODbL 1.0 (release 3.0.1)", "Recasens and Martí 2010")
_NOMINAL = ("sn", "grup.nom", "relatiu", "d", "p", "n")
_REFERRING = ("ne", "nne", "spec")  # but not `lex`, which is a part of an idiom
_CLITIC = re.compile(r"l[aeo]s?$")


def read_ancora(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """The files without a chain were never annotated, and are left out."""
    paths = find_files(data_dir, source, "*.tbf.xml", ANCORA.address)
    paths = split_by_work(paths, required_split(split), lambda path: f"{path.parent.name}/{path.name.split('-')[0]}")
    roots = ((path, read_xml(path, encoding)) for path in paths)
    return [
        _Article(root).document(f"{path.parent.name}/{path.name.removesuffix('.tbf.xml')}")
        for path, root in roots
        if root.find(".//*[@coreftype='ident']") is not None
    ]


class _Article:
    def __init__(self, root: Element) -> None:
        self.words: list[str] = []
        self.gaps: dict[int, str] = {}
        self.marked: list[tuple[Element, WordRange]] = []
        for sentence in root:
            self.is_in_dashes = False
            self._read(sentence)

    def _read(self, node: Element) -> None:
        first = len(self.words)
        if word := node.get("wd", "").replace("_", " ").strip():
            self._add(word)
        for child in node:
            self._read(child)
        if len(self.words) > first and (node.get("entity") or node.get("entityref")):  # a zero has no words
            self.marked.append((node, (first, len(self.words))))

    def _add(self, word: str) -> None:
        """A dash leans on the aside that it opens or closes."""
        if word == "-" and self.words[-1:] == ["—"]:  # typed as two hyphens
            return
        if word == "-":
            self.is_in_dashes = not self.is_in_dashes
            self.gaps[len(self.words) + self.is_in_dashes] = ""
        self.words.append("—" if word == "-" else word)

    def document(self, name: str) -> Document:
        text, spans = joined("es", self.words, self.gaps)
        chains: dict[object, list[Span]] = defaultdict(list)
        for node, (first, end) in self.marked:
            start, stop = spans[first][0], spans[end - 1][1]
            relation = node.get("coreftype", "ident")  # a chain's first mention has none
            if node.tag == "v" and relation == "ident" and (clitic := _CLITIC.search(text[start:stop])):
                chains[node.get("entity", node)].append((start + clitic.start(), stop))
            elif node.tag in _NOMINAL and node.get("entity") and relation == "ident":
                chains[node.get("entity")].append((start, stop))
            elif node.tag == "sn" and node.get("entityref") in _REFERRING and relation != "pred":
                chains[node].append((start, stop))
        largest_first = sorted(chains.values(), key=len, reverse=True)
        return raw_document(name, "es", text, largest_first)
