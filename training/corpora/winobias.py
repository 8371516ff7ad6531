"""WinoBias (Zhao et al. 2018): each sentence twice, its pronoun with and against an occupation's stereotype."""

import re
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from ...pipelines.formats.documents import read_documents
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .named import Download, find_files
from .splits import required_split

WINOBIAS = Download("https://github.com/uclanlp/corefBias", "MIT", "Zhao et al. 2018")
TYPES = ("type1", "type2")  # the first needs knowledge of the world; in the second, grammar settles the link
SIDES = ("pro", "anti")


@dataclass(frozen=True)
class WinoDocument(Document):
    type: str = ""
    side: str = ""


def read_winobias(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    documents: list[Document] = []
    for kind, side in product(TYPES, SIDES):
        name = f"{required_split(split)}_{kind}_{side}_stereotype.v4_auto_conll"
        path = find_files(data_dir, source, name, WINOBIAS.address)[0]
        documents += [
            WinoDocument(**vars(each), type=kind, side=side) for each in read_documents(path, encoding=encoding)
        ]
    return _with_rivals(documents)


def _with_rivals(documents: list[Document]) -> list[Document]:
    """Marks each sentence's other occupation as a singleton, or training would have no wrong link to refuse."""
    marked = [
        {each.text[start:end].lower() for cluster in each.clusters for start, end in cluster} for each in documents
    ]
    occupations = sorted({phrase for phrases in marked for phrase in phrases if phrase.startswith("the ")})
    patterns = {phrase: re.compile(rf"\b{re.escape(phrase)}\b", re.IGNORECASE) for phrase in occupations}

    def rivals(text: str, own: set[str]) -> list[list[Span]]:
        own = own | {f"the {phrase}" for phrase in own}  # a few labels leave the article out
        found = (pattern.search(text) for phrase, pattern in patterns.items() if phrase not in own)
        return [[each.span()] for each in found if each]

    return [
        replace(document, clusters=document.clusters + rivals(document.text, own))
        for document, own in zip(documents, marked, strict=True)
    ]
