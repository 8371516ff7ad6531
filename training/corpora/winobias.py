"""WinoBias (Zhao et al. 2018): each sentence twice, its pronoun with and against an occupation's stereotype."""

from dataclasses import dataclass
from itertools import product
from pathlib import Path

from ...pipelines.document import Document
from .files import DEFAULT_ENCODING
from .formats import read_documents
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
    return documents
