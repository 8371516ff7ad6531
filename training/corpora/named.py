"""The public corpora that go by a name: where their files lie, and whom to credit."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import read_text

_NON_COMMERCIAL_GENRES = frozenset({"essay", "fiction", "letter", "podcast", "whow"})
_LITBANK_FOLD = "data/litbank_tenfold_splits/0"


class Terms(NamedTuple):
    """What a model card says of a public corpus."""

    licence: str
    credit: str


NO_TERMS = Terms("", "")  # those of a user's own data


class Download(NamedTuple):
    """Where to get a corpus, and whom to credit."""

    address: str
    licence: str
    authors: str

    @property
    def terms(self) -> Terms:
        return Terms(self.licence, f"{self.authors}, {self.address}")


def data_root(data_dir: str | Path | None) -> Path:
    return Path(data_dir or os.environ.get("ANAPHOR_DATA_DIR") or "corpora").expanduser()


def find_files(data_dir: str | Path | None, folder: str, pattern: str, address: str) -> list[Path]:
    """The files of a corpus that comes as a download."""
    place = data_root(data_dir) / folder
    if found := sorted(place.rglob(pattern)):
        return found
    raise AnaphorError(
        f"{place} holds no {pattern}; get it from {address}, "
        f"or name the folder that holds {folder}/ with --data-dir or ANAPHOR_DATA_DIR"
    )


@dataclass(frozen=True)
class NamedCorpus:
    title: str
    scheme: str  # whose idea of a mention its labels follow
    singletons: bool
    raw_text: bool  # whether evaluation gives the model only the text, not the corpus's words
    licence: str
    credit: str
    repository: str
    documents: str  # the folder of documents, within the repository
    list_files: Callable[[Path, str], list[str]]  # a clone and a split give the names of its files

    @property
    def terms(self) -> Terms:
        return Terms(self.licence, self.credit)

    def files(self, split: str, data_dir: str | Path | None = None) -> list[Path]:
        """The files of a split. `data_dir` holds the clone, or is the clone."""
        root = data_root(data_dir)
        expected = root / self.repository.rpartition("/")[2]
        for clone in expected, root:
            if (clone / self.documents).is_dir():
                if names := self.list_files(clone, split):
                    return [clone / self.documents / name for name in names]
                raise AnaphorError(f"{clone}: no document is listed for the {split} split")
        raise AnaphorError(
            f"{expected / self.documents}: no such folder; run `git clone {self.repository} {expected}`, "
            "or name the folder that holds the clone with --data-dir or ANAPHOR_DATA_DIR"
        )


def _litbank_files(clone: Path, split: str) -> list[str]:
    listing = clone / _LITBANK_FOLD / f"{split}.ids"
    if not listing.is_file():
        raise AnaphorError(
            f"{listing}: no such file; copy data/litbank_tenfold_splits "
            f"from https://github.com/dbamman/lrec2020-coref into {clone / 'data'}"
        )
    return [f"{Path(name).stem}.conll" for name in read_text(listing).split()]


def _gum_files(clone: Path, split: str) -> list[str]:
    sections = re.split(r"^## *(\w+)", read_text(clone / "splits.md"), flags=re.MULTILINE)
    listing = dict(zip(sections[1::2], sections[2::2], strict=True)).get(split, "")
    # The repository lists Reddit's documents, but may not publish their words.
    left_out = {"reddit"} | (_NON_COMMERCIAL_GENRES if split == "train" else frozenset())
    return [f"{name}.conllu" for name, genre in re.findall(r"(GUM_([a-z]+)_\S+)", listing) if genre not in left_out]


_gum_corpus = partial(
    NamedCorpus,
    raw_text=True,
    licence="annotations CC BY 4.0; texts under their sources' licences (CC BY, CC BY-SA and others; "
    "five genres of dev and test are non-commercial)",
    repository="https://github.com/amir-zeldes/gum",
    list_files=_gum_files,
)
_GUM_CREDIT = "Amir Zeldes and the GUM annotators at Georgetown University, https://github.com/amir-zeldes/gum"

CORPORA: dict[str, NamedCorpus] = {
    "litbank": NamedCorpus(
        title="LitBank",
        scheme="litbank",
        singletons=True,
        raw_text=False,
        licence="CC BY 4.0",
        credit="David Bamman, Olivia Lewke and Anya Mansoor, https://github.com/dbamman/litbank",
        repository="https://github.com/dbamman/litbank",
        documents="coref/conll",
        list_files=_litbank_files,
    ),
    "gum": _gum_corpus(title="GUM", scheme="gum", singletons=True, credit=_GUM_CREDIT, documents="dep"),
    "ontogum": _gum_corpus(
        title="OntoGUM",
        scheme="ontonotes",
        singletons=False,
        credit=f"{_GUM_CREDIT}; OntoNotes scheme by Yilun Zhu, Sameer Pradhan and Amir Zeldes",
        documents="coref/ontogum/conllu",
    ),
}
