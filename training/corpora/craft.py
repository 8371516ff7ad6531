"""CRAFT (Cohen et al. 2017): whole biomedical papers, with chains of noun phrases of all kinds."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING, read_text
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .named import Download, find_files
from .splits import required_split
from .xml_files import read_annotated_text, read_xml, span_in

CRAFT = Download(
    "https://github.com/UCDenver-ccp/CRAFT",
    "annotations CC BY 3.0; the papers of train and dev under CC BY or other open-access terms",
    "Cohen et al. 2017",
)
_ALLOWS_REUSE = re.compile(r"unrestricted\s+use|for\s+any\s+(?:lawful\s+)?purpose")


def read_craft(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """The training split has only the papers whose copyright notice allows reuse."""
    split = required_split(split)
    listing = find_files(data_dir, source, f"articles/ids/craft-ids-{split}.txt", CRAFT.address)[0]
    clone = listing.parents[2]
    documents = []
    for name in read_text(listing, encoding).split():
        paper = clone / "articles" / "txt" / f"{name}.txt"
        if split == "train" and not _ALLOWS_REUSE.search(read_text(paper.with_suffix(".copyright"), encoding)):
            continue
        text = read_annotated_text(paper, encoding)
        chains = _chains(clone / "coreference-annotation" / "knowtator-2" / f"{name}.xml", text, encoding)
        documents.append(replace(Document.from_text(text), clusters=chains, id=name))
    return documents


def _chains(path: Path, text: str, encoding: str) -> list[list[Span]]:
    root = read_xml(path, encoding)
    annotations = {each.get("id"): each for each in root.iter("annotation")}
    vertices = {each.get("id"): annotations.get(each.get("annotation")) for each in root.iter("vertex")}
    chain_of: dict[Span, str | None] = {}  # a phrase that two chains have stays in the first
    for triple in root.iterfind(".//triple[@property='Coreferring strings']"):
        if (annotation := vertices.get(triple.get("object"))) is None:
            raise AnaphorError(f"{path}: the triple {triple.get('id')!r} leads to no annotation")
        if span := _continuous_span(annotation, text, path):
            chain_of.setdefault(span, triple.get("subject"))
    chains = defaultdict(list)
    for span in sorted(chain_of):
        chains[chain_of[span]].append(span)
    return [chain for chain in chains.values() if len(chain) > 1]


def _continuous_span(annotation: Element, text: str, path: Path) -> Span | None:
    """None for *hair … cells* in *hair and skin cells*: the words from its first to its last name something else."""
    parts = []
    for part in annotation.iter("span"):
        start, end = span_in(text, part.get("start"), part.get("end"), path)
        if text[start:end].split() != (part.text or "").split():
            raise AnaphorError(f"{path}: the paper does not have {part.text!r} at offset {start}")
        parts.append((start, end))
    parts.sort()
    if not parts or any(text[end:start].strip() for (_, end), (start, _) in pairwise(parts)):
        return None
    return parts[0][0], parts[-1][1]
