"""MASC (Ide et al. 2010): American texts of many genres. In some, pronouns and names are linked to base chunks."""

import re
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from scipy.cluster.hierarchy import DisjointSet

from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .holding_out import train_or_dev
from .named import Download, find_files
from .splits import split_without_test
from .xml_files import read_annotated_text, read_xml, span_in

MASC = "masc"
MASC_DOWNLOAD = Download("https://github.com/oanc/masc", "free for any use, as anc.org states", "Ide et al. 2010")
_SUFFIX = "-coRef.xml"
# The first file is empty, and the offsets of the others are not those of their texts.
_DAMAGED = frozenset({"117CWL009", "110CYL069", "chZ", "sw2025-ms98-a-trans"})
_SPEAKERS = frozenset({"i", "me", "my", "we", "us", "our", "you", "your"})


def read_masc(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    split = split_without_test(source, split)
    documents = []
    for name, path in labelled_works(split, data_dir):
        text = read_annotated_text(path.parents[1] / "txtfiles" / f"{name}.txt", encoding)
        documents.append(replace(Document.from_text(text), clusters=_chains(path, text, encoding), id=name))
    return documents


def labelled_works(split: str, data_dir: str | Path | None) -> list[tuple[str, Path]]:
    """The name and the labels' file of each. Every tenth is dev."""
    paths = find_files(data_dir, MASC, f"coRef-R2/*{_SUFFIX}", MASC_DOWNLOAD.address)
    works = {path.name.removesuffix(_SUFFIX): path for path in paths}
    return train_or_dev([(name, works[name]) for name in sorted(works.keys() - _DAMAGED)], split)


def _chains(path: Path, text: str, encoding: str) -> list[list[Span]]:
    """The closure of `matches`. A chunk without a link is no sure singleton, so none is kept."""
    spans_by_id: dict[str, set[Span]] = defaultdict(set)
    matches: list[tuple[Span, str]] = []
    for struct in read_xml(path, encoding):
        features = {each.get("name"): each.get("value", "") for each in struct}
        span = span_in(text, struct.get("from"), struct.get("to"), path)
        phrase = text[slice(*span)].lower()
        if features.get("string", phrase).lower() == phrase:  # a few pronouns are misplaced
            spans_by_id[features.get("id", "")].add(span)
            matches += [(span, other) for other in re.findall(r"\w+", features.get("matches", ""))]
    chains = DisjointSet()
    for span, other in matches:
        if len(spans_by_id[other]) == 1:  # many ids lead nowhere, and some to two places
            (target,) = spans_by_id[other]
            if _joins_speaker_to_kin(text[slice(*span)], text[slice(*target)]):
                continue
            chains.add(span)
            chains.add(target)
            chains.merge(span, target)
    return sorted(chain for chain in map(_outermost, chains.subsets()) if len(chain) > 1)


def _joins_speaker_to_kin(*phrases: str) -> bool:
    """As *I* or *we* with *my mother*. The closure of one such slip would make two people one."""
    lowered = [phrase.lower() for phrase in phrases]
    return not _SPEAKERS.isdisjoint(lowered) and any(phrase.startswith("my ") for phrase in lowered)


def _outermost(spans: set[Span]) -> list[Span]:
    """A name and the chunk that ends with it are one mention."""
    starts = {end: start for start, end in sorted(spans, reverse=True)}
    return sorted((start, end) for end, start in starts.items())
